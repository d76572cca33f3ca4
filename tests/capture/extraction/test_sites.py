import pytest

from kbtray.capture.extraction import extract
from kbtray.capture.extraction.article import ChallengeError, PageGoneError

WECHAT = "https://mp.weixin.qq.com/s/abc"
NOISE = "<div><p>This long paragraph belongs to the site, and not to the post. It must not be kept, ever.</p></div>"


def read(html, url="https://example.com/1"):
    return extract(html.encode(), url)


def wechat_data(kind, title, content, pictures=""):
    return f"""<script>window.cgiDataNew = {{
        base_resp: {{ title: JsDecode('not this') }}, nick_name: JsDecode('茶报'), title: JsDecode('{title}'),
        content_noencode: JsDecode('{content}'), ori_create_time: '1767225600' * 1, item_show_type: '{kind}' * 1,
        picture_page_info_list: [{pictures}],
    }};</script>"""


def test_wechat_article():
    body = """<div class="original_primary_tips"><p>编者荐语</p></div>
        <div id="js_content" class="rich_media_content" style="visibility: hidden;">
        <p>点击上方蓝字关注我们</p><section><h2>杀青</h2><p>先<strong>加热。</strong>再揉捻</p>
        <img data-src="https://mmbiz.qpic.cn/a/640?wx_fmt=png"></section><p>长按识别二维码关注我们</p></div>"""
    article = read(body + wechat_data(0, "绿茶", ""), WECHAT)
    assert (article.title, article.author, article.published) == ("绿茶", "茶报", "2026-01-01T08:00:00+08:00")
    assert (
        article.markdown
        == "> 编者荐语\n\n## 杀青\n\n先**加热**。再揉捻\n\n![](https://mmbiz.qpic.cn/a/640?wx_fmt=png)"
    )
    assert not article.short_by_nature


@pytest.mark.parametrize("url", [WECHAT, ""])
def test_wechat_picture_post(url):
    picture = (
        "{ cdn_url: JsDecode('https://q.cn/1?a\\x26amp;b'), watermark_info: { cdn_url: 'https://q.cn/w' } }"
    )
    article = read(wechat_data(8, "新茶", r"到了 {\x26lt;3}\x0a\x0a很香", picture), url)
    assert article.markdown == "到了 {<3}\n\n很香\n\n![](https://q.cn/1?a&b)"
    assert article.short_by_nature


def test_wechat_text_post_without_a_title():
    article = read(wechat_data(10, r"新茶到了。很香\x0a快来", ""), WECHAT)
    assert (article.title, article.markdown) == ("新茶到了", "新茶到了。很香  \n快来")


@pytest.mark.parametrize(
    ("notice", "error"),
    [
        ("该内容已被发布者删除", PageGoneError),
        ("此内容因违规无法查看", PageGoneError),
        ("环境异常", ChallengeError),
    ],
)
def test_wechat_notices(notice, error):
    with pytest.raises(error):
        read(f'<div class="weui-msg"><h2>{notice}</h2></div>{NOISE * 30}', WECHAT)


@pytest.mark.parametrize(
    ("url", "html"),
    [
        ("https://zhuanlan.zhihu.com/p/1", '<div class="RichText Post-RichText">{}</div>'),
        ("https://blog.csdn.net/a/article/details/1", '<div id="content_views">{}</div>'),
        ("https://juejin.cn/post/1", '<div class="article-viewer">{}</div>'),
        ("https://www.cnblogs.com/a/p/1", '<div id="cnblogs_post_body">{}</div>'),
        ("https://github.com/a/b", '<article class="markdown-body">{}</article>'),
        ("https://weibo.com/1/a", '<article><div class="detail_wbtext_4CRf9">{}</div></article>'),
        ("", '<div class="body" role="main">{}<a class="headerlink" href="#a">¶</a></div>'),
        ("", '<article class="md-content__inner">{}</article>'),
        ("", '<div class="theme-doc-markdown">{}</div>'),
        ("", '<main><div class="vp-doc">{}</div></main>'),
        ("", '<div id="mw-content-text">{}<div class="navbox">More</div></div>'),
    ],
)
def test_rule_takes_the_body_and_nothing_else(url, html):
    assert read(NOISE + html.format("<p>Short.</p>"), url).markdown == "Short."


# Each is one post, given its author and its text.
POSTS = {
    "https://www.zhihu.com/question/1": '<div class="AnswerItem"><div class="AuthorInfo-name">'
    '<a class="UserLink-link">{}</a></div><div class="RichContent-inner"><span class="RichText">{}</span></div></div>',
    "https://github.com/a/b/issues/1": '<div class="timeline-comment"><a class="author">{}</a>'
    '<div class="comment-body">{}</div></div>',
    "https://www.v2ex.com/t/1": '<div class="cell" id="r_1"><strong><a class="dark">{}</a></strong>'
    '<div class="reply_content">{}</div></div>',
    "https://tieba.baidu.com/p/1": '<div class="l_post"><a class="p_author_name">{}</a>'
    '<div class="d_post_content">{}</div></div>',
    "https://news.ycombinator.com/item?id=1": '<table><tr class="comtr"><td><a class="hnuser">{}</a>'
    '<div class="commtext">{}</div></td></tr></table>',
    "https://old.reddit.com/r/a/comments/1/": '<div class="thing"><div class="entry"><a class="author">{}</a>'
    '<div class="usertext-body">{}</div></div></div>',
    "bbpress": '<div class="bbp-body"><div class="type-reply"><a class="bbp-author-name">{}</a>'
    '<div class="bbp-reply-content">{}</div></div></div>',
    "discourse": '<div class="crawler-post"><span class="creator"><span itemprop="name">{}</span></span>'
    '<div class="post">{}</div></div>',
    "discuz": '<div id="postlist"><div id="post_1"><div class="authi"><a class="xw1">{}</a></div>'
    '<div class="pcb"><div id="postmessage_1">{}</div></div></div></div>',
    "flarum": '<article class="CommentPost"><h3 class="PostUser"><span class="username">{}</span></h3>'
    '<div class="Post-body">{}</div></article>',
    "invision": '<article class="cPost ipsLayout"><h3 class="cAuthorPane_author">{}</h3>'
    '<div data-role="commentContent">{}</div></article>',
    "mybb": '<div id="posts"><div class="post"><div class="author_information"><span class="largetext">{}</span>'
    '</div><div class="post_body">{}</div></div></div>',
    "phpbb": '<div class="post"><div class="postbody"><p class="author"><strong>{}</strong></p>'
    '<div class="content">{}</div></div></div>',
    "smf": '<div class="post_wrapper"><div class="poster"><h4><a>{}</a></h4></div>'
    '<div class="post"><div class="inner">{}</div></div></div>',
    "stackexchange": '<div class="answer postcell"><div class="user-details" itemprop="author"><a>{}</a></div>'
    '<div class="js-post-body">{}</div></div>',
    "vanilla": '<div class="ItemDiscussion"><a class="Username">{}</a><div class="Message">{}</div></div>',
    "vbulletin": '<li class="b-post"><a class="username">{}</a><div class="js-post__content-text">{}</div></li>',
    "xenforo": '<article class="message"><h4 class="message-name">{}</h4><div class="bbWrapper">{}</div></article>',
}


@pytest.mark.parametrize("place", POSTS)
def test_thread_keeps_each_reply_under_its_author(place):
    html = POSTS[place].format("asker", "Why?") + NOISE + POSTS[place].format("replier", "Because.")
    article = read(html, place if "://" in place else "")
    assert (article.author, article.markdown) == ("asker", "Why?\n\n---\n\n**replier**\n\nBecause.")


def test_github_keeps_the_comments_on_lines_of_code():
    remark = '<div class="review-comment js-comment"><a class="author">{}</a><div class="comment-body">{}</div></div>'
    url = "https://github.com/a/b/issues/1"
    html = (
        POSTS[url].format("asker", "Why?")
        + f"<details>{remark.format('one', 'Rename it.')}{remark.format('two', 'Done.')}</details>"
    )
    markdown = read(html, "https://github.com/a/b/pull/2").markdown
    assert markdown == "Why?\n\n---\n\n**one**\n\nRename it.\n\n---\n\n**two**\n\nDone."


def test_forum_engine_that_only_runs_the_comments_does_not_replace_the_article():
    story = "".join(
        f"<p>Part {n} of the story. {'It goes on, and on, for a while. ' * 6}</p>" for n in range(12)
    )
    assert (
        "Part 7" in read(f"<article>{story}</article>" + POSTS["xenforo"].format("reader", "Nice.")).markdown
    )


def test_changed_markup_falls_back_to_the_general_path():
    assert "belongs to the site" in read(NOISE, "https://blog.csdn.net/a/article/details/1").markdown


def test_xiaohongshu_post():
    state = """{"user":undefined,"note":{"noteDetailMap":{"1":{"note":{"title":"新茶","desc":"很香\\n快来",
        "user":{"nickname":"茶铺"},"time":1767225600000,"imageList":[{"urlDefault":"https://x.cn/1"}]}}}}}"""
    article = read(
        f"<script>window.__INITIAL_STATE__={state}</script>", "https://www.xiaohongshu.com/explore/1"
    )
    assert (article.title, article.author, article.published[:10]) == ("新茶", "茶铺", "2026-01-01")
    assert article.markdown == "很香  \n快来\n\n![](https://x.cn/1)"
    assert article.short_by_nature


@pytest.mark.parametrize(
    ("url", "kind"),
    [("https://www.bilibili.com/video/BV1", "website"), ("https://example.com/1", "video.other")],
)
def test_video_is_complete_with_its_description_and_cover(url, kind):
    tags = {
        "og:type": kind,
        "og:title": "Tea",
        "og:description": "How to brew.",
        "og:image": "https://x.cn/c.jpg",
    }
    article = read(
        "".join(f'<meta property="{name}" content="{value}">' for name, value in tags.items()), url
    )
    assert (article.title, article.markdown) == ("Tea", "![](https://x.cn/c.jpg)\n\nHow to brew.")
    assert article.short_by_nature


def test_empty_shell_of_a_social_post_is_not_complete():
    assert not read("<title>X</title><div id='app'></div>", "https://x.com/a/status/1").short_by_nature
