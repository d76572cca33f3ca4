"""Short rules for the big platforms and for common forum and documentation engines."""

from collections.abc import Callable

from kbtray.capture.extraction.sites import (
    bbpress,
    cnblogs,
    csdn,
    discourse,
    discuz,
    docusaurus,
    flarum,
    github,
    hackernews,
    invision,
    juejin,
    media,
    mediawiki,
    mkdocs,
    mybb,
    phpbb,
    reddit,
    smf,
    sphinx,
    stackexchange,
    tieba,
    v2ex,
    vanilla,
    vbulletin,
    vitepress,
    wechat,
    weibo,
    xenforo,
    xiaohongshu,
    zhihu,
)
from kbtray.capture.extraction.sites.rule import SiteContent, SitePage

_PLATFORMS = (
    zhihu.ARTICLE,
    zhihu.THREAD,
    csdn.ARTICLE,
    juejin.ARTICLE,
    cnblogs.ARTICLE,
    github.THREAD,
    github.FILE,
    v2ex.THREAD,
    tieba.THREAD,
    hackernews.THREAD,
    reddit.THREAD,
)
_FORUMS = (
    bbpress.THREAD,
    discourse.THREAD,
    discuz.THREAD,
    flarum.THREAD,
    invision.THREAD,
    mybb.THREAD,
    phpbb.THREAD,
    smf.THREAD,
    stackexchange.THREAD,
    vanilla.THREAD,
    vbulletin.THREAD,
    xenforo.THREAD,
)
_DOCUMENTATION = (docusaurus.ARTICLE, mediawiki.ARTICLE, mkdocs.ARTICLE, sphinx.ARTICLE, vitepress.ARTICLE)
_RULES: tuple[Callable[[SitePage], SiteContent | None], ...] = (
    wechat.read,
    xiaohongshu.read,
    weibo.read,
    media.read,
    *(layout.read for layout in (*_PLATFORMS, *_FORUMS, *_DOCUMENTATION)),
)


def read(page: SitePage) -> SiteContent | None:
    """The first rule's finding. A rule that finds nothing leaves the page as it was, for the general path."""
    return next(filter(None, (rule(page) for rule in _RULES)), None)
