"""This package holds short rules for the big platforms, and for common forum and documentation engines.

To add one, write a module with an `ArticleRule` or a `ThreadRule`, as `csdn.py` and `v2ex.py` do, and give it a
line in `RULES`. If CSS selectors are not enough, write a function as `weibo.py` does.
"""

from kbtray.capture.extraction.sites.rule import SiteContent, SitePage
from kbtray.core.loading import load

# Each line is "module:function", for a function from a SitePage to a SiteContent or None. They are tried in order.
RULES = (
    # These platforms are known by their addresses.
    "wechat:read",
    "xiaohongshu:read",
    "xiaohongshu:read_drawn",
    "weibo:read",
    "x:ARTICLE.read",
    "x:read",
    "media:read",
    "zhihu:ARTICLE.read",
    "zhihu:THREAD.read",
    "csdn:ARTICLE.read",
    "juejin:ARTICLE.read",
    "cnblogs:ARTICLE.read",
    "github:THREAD.read",
    "github:FILE.read",
    "v2ex:THREAD.read",
    "tieba:THREAD.read",
    "hackernews:THREAD.read",
    "reddit:THREAD.read",
    # These are drawn only for a user who has signed in, and are also known by their markup.
    "chats:CHATGPT.read",
    "chats:CLAUDE.read",
    "chats:DEEPSEEK.read",
    "chats:GEMINI.read",
    "chats:KIMI.read",
    "confluence:ARTICLE.read",
    # These forum engines run on many sites, and are known by their markup.
    "bbpress:THREAD.read",
    "discourse:THREAD.read",
    "discuz:THREAD.read",
    "flarum:THREAD.read",
    "invision:THREAD.read",
    "mybb:THREAD.read",
    "phpbb:THREAD.read",
    "smf:THREAD.read",
    "stackexchange:THREAD.read",
    "vanilla:THREAD.read",
    "vbulletin:THREAD.read",
    "xenforo:THREAD.read",
    # These documentation engines are also known by their markup.
    "docusaurus:ARTICLE.read",
    "mediawiki:ARTICLE.read",
    "mkdocs:ARTICLE.read",
    "sphinx:ARTICLE.read",
    "vitepress:ARTICLE.read",
)


def read(page: SitePage) -> SiteContent | None:
    """Return what the first rule to fit the page finds. A rule that returns None must leave the page unchanged."""
    results = (load(f"{__package__}.{rule}")(page) for rule in RULES)
    return next(filter(None, results), None)
