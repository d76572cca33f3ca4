from concurrent.futures import ThreadPoolExecutor

import pytest

from kbtray.capture.extraction import extract
from kbtray.capture.extraction.article import ChallengeError, PageGoneError, SignInError
from kbtray.core.errors import KbtrayError

URL = "https://example.com/2026/tea"
PROSE = "Green tea is steamed or fired soon after picking, which keeps the leaf from browning. Lot {} was no exception."
CHINESE = (
    "绿茶采摘之后要尽快杀青，这样叶片才不会变色。朱镕基路的第{}批茶叶也是这样做出来的，香气很足，回甘也好。"
)
MENU = "<nav>" + "".join(f'<a href="/{number}">Section {number}</a>' for number in range(8)) + "</nav>"
FOOTER = (
    "<footer><p>Copyright 2026 The Daily Leaf. All rights reserved. "
    + "Read our terms, and enjoy. " * 8
    + "</footer>"
)


def paragraphs(count=4, text=PROSE):
    return "".join(f"<p>{text.format(number)}</p>" for number in range(count))


def page(body, head="<title>Making tea - The Daily Leaf</title>"):
    return f"<html><head>{head}</head><body>{MENU}{body}{FOOTER}</body></html>"


def read(html, url=URL, **options):
    return extract(html.encode(), url, **options)


ARTICLE = page(
    f"""<article><h1>Making tea</h1>{paragraphs()}
    <figure><img data-src="/leaf.jpg"><figcaption>A leaf</figcaption></figure>
    <h2>Steps</h2><ul><li>Pick</li><li>Steam</li></ul><pre class="language-sh">boil\n  pour</pre>
    <table><tr><th>Tea</th><th>Heat</th></tr><tr><td>Green</td><td>80</td></tr></table>
    <p>That is all there is to it, and it takes five minutes.<sup><a href="#fn1">1</a></sup></p><p>Enjoy.</p>
    <div class="share-buttons"><a href="/s">Share on Weibo</a></div></article>
    <div class="footnotes"><ol><li id="fn1">Or six.</li></ol></div>
    <aside class="sidebar"><h3>Popular</h3><a href="/c"><img src="/coffee.jpg">Ten facts about coffee</a></aside>"""
)


def test_article_keeps_its_parts_and_loses_the_page_around_it():
    article = read(ARTICLE)
    assert article.title == "Making tea"
    assert article.markdown.startswith(PROSE.format(0))
    for part in (
        *(
            "(https://example.com/leaf.jpg)",
            "A leaf",
            "## Steps\n\n- Pick\n- Steam",
            "```sh\nboil\n  pour\n```",
        ),
        *("| Green | 80 |", "minutes.[^1]", "Enjoy.", "[^1]: Or six."),
    ):
        assert part in article.markdown
    for clutter in ("Section", "Share", "coffee", "Copyright"):
        assert clutter not in article.markdown


def test_whole_page_keeps_everything():
    markdown = read(ARTICLE, whole_page=True).markdown
    assert all(part in markdown for part in ("Section 3", PROSE.format(1), "coffee", "Copyright"))


def test_teasers_for_other_stories_are_dropped_though_they_outweigh_the_story():
    teasers = "".join(
        f'<li><h3><a href="/{number}">Another long headline about coffee {number}</a></h3>'
        f"<p>Coffee is roasted, ground and brewed, and story {number} tells of it. It goes on, and on, and on.</p></li>"
        for number in range(12)
    )
    markdown = read(page(f"<div><h1>Making tea</h1>{paragraphs(2)}</div><ul>{teasers}</ul>")).markdown
    assert markdown == f"{PROSE.format(0)}\n\n{PROSE.format(1)}"


def test_comments_under_an_article_are_dropped_though_they_outweigh_it():
    comment = (
        '<li class="comment"><b>reader</b><p>I prefer coffee, and have said so {} times. '
        + "It is, I think, better. " * 9
    )
    comments = "".join(comment.format(number) + "</p></li>" for number in range(20))
    html = page(f'<article><h1>Making tea</h1>{paragraphs(2)}</article><ol id="comments">{comments}</ol>')
    assert read(html).markdown == f"{PROSE.format(0)}\n\n{PROSE.format(1)}"


def test_thread_of_an_unknown_engine_keeps_its_replies():
    replies = "".join(
        f'<div class="reply"><div class="reply-content">Me too {n}</div></div>' for n in range(3)
    )
    markdown = read(
        page(f"<h1>Making tea</h1><div>{paragraphs(2)}</div>{replies}"), "https://a.org/topic/1"
    ).markdown
    assert all(f"Me too {number}" in markdown for number in range(3))


@pytest.mark.parametrize(
    "html", ["", "<!-- -->", page('<div id="app"></div><noscript>Enable JavaScript.</noscript>')]
)
def test_empty_page_is_a_short_article_and_no_error(html):
    assert read(html).content_length == 0


def test_content_length_counts_readable_characters():
    assert read('<p>ab <b>中文</b> <a href="/long/address">c</a></p>').content_length == 5


def test_body_hidden_until_a_script_runs_is_kept():
    assert PROSE.format(5) in read(page(f"<div hidden>{paragraphs(8)}</div>")).markdown


@pytest.mark.parametrize(
    ("head", "content_type", "codec"),
    [
        ('<meta charset="gb2312">', "", "gb18030"),
        ("", "text/html; charset=gbk", "gb18030"),
        ('<meta charset="gbk">', "", "utf-8-sig"),
        ("", "", "utf-16"),
    ],
)
def test_encodings(head, content_type, codec):
    html = page(paragraphs(text=CHINESE), head)
    assert CHINESE.format(2) in extract(html.encode(codec), "", content_type).markdown


def test_metadata_from_linked_data():
    head = """<title>Making tea | Leaf</title><link rel="canonical" href="/tea"><script type="application/ld+json">
        {"@graph": [{"@type": "NewsArticle", "author": [{"name": "Leaf ui"}],
        "datePublished": "2026-03-04T05:06:07Z"}]}
        </script><script type="application/ld+json">{broken</script>"""
    article = read(page(paragraphs(), head))
    assert (article.title, article.author) == ("Making tea", "Leaf ui")
    assert (article.published, article.canonical_url) == (
        "2026-03-04T05:06:07+00:00",
        "https://example.com/tea",
    )


def test_metadata_from_a_chinese_byline():
    body = f"<h1>绿茶是怎样做成的</h1><div>2026年3月4日 作者：茶叶组</div>{paragraphs(text=CHINESE)}"
    article = read(page(body, "<title>绿茶是怎样做成的_生活频道_茶网</title>"))
    assert (article.title, article.author, article.published) == ("绿茶是怎样做成的", "茶叶组", "2026-03-04")


@pytest.mark.parametrize(
    ("html", "error"),
    [
        (page("<h1>404</h1><p>Try the search.</p>", "<title>Page not found | Leaf</title>"), PageGoneError),
        (page("<p>抱歉，该文章已被作者删除。</p>"), PageGoneError),
        ("<title>Just a moment...</title><script>window._cf_chl_opt={}</script>", ChallengeError),
        ("<title>茶网</title><p>请完成安全验证</p>", ChallengeError),
        (page('<form><input type="password"></form>', "<title>Sign in · Leaf</title>"), SignInError),
        ('<title>Members</title><form>Password <input type="password"></form>', SignInError),
        (page("<h1>绿茶</h1><p>登录后查看全文</p>"), SignInError),
    ],
)
def test_notices_are_refused(html, error):
    with pytest.raises(error):
        read(html)


@pytest.mark.parametrize(
    "title", ["How to fix 404 Not Found", "登录功能的设计", "Just a moment of calm", "404: a history"]
)
def test_short_articles_about_notices_are_kept(title):
    body = f'<form><input type="password"></form><h1>{title}</h1>{paragraphs(3)}'
    assert PROSE.format(1) in read(page(body, f"<title>{title}</title>")).markdown


def test_deep_nesting_is_read_up_to_the_limit_and_refused_past_it():
    assert PROSE in read("<blockquote><div>" * 450 + PROSE).markdown
    with pytest.raises(KbtrayError, match="1000 deep"):
        read("<div>" * 100_000 + PROSE)


def test_threads_do_not_disturb_each_other():
    pages = [ARTICLE.replace("Lot", f"Lot{number}") for number in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read, pages)) == list(map(read, pages))


def test_a_block_of_code_that_is_sent_twice_in_a_row_is_kept_once():
    code = "<div><pre>make\nmake install</pre></div>"
    markdown = read(page(f"{paragraphs()}{code}{code}{paragraphs()}{code}{paragraphs()}")).markdown
    assert markdown.count("make install") == 2


@pytest.mark.parametrize(
    "layout",
    [
        "<table><tr><th>Input</th><th>Output</th></tr><tr><td>{0}</td><td>{0}</td></tr></table>",
        "<ol><li>{0}</li><li>{0}</li></ol>",
        '{0}<img src="/result.png" width="600" height="400">{0}',
    ],
)
def test_the_same_code_in_another_cell_or_step_is_kept(layout):
    both = layout.format("<pre>make\nmake install</pre>")
    assert read(page(f"{paragraphs()}{both}{paragraphs()}")).markdown.count("install") == 2


@pytest.mark.parametrize(("name", "is_kept"), [("answer-box", True), ("promo", False)])
def test_prose_in_the_middle_of_an_article_is_kept_unless_it_is_a_promotion(name, is_kept):
    doubtful = (
        "Yes, it keeps for a week in the fridge, and for three months in the freezer, if you wrap it well."
    )
    body = f"{paragraphs(8)}<div class={name}><div><i>{doubtful}</i></div></div>{paragraphs(8, CHINESE)}"
    assert (doubtful in read(page(body)).markdown) == is_kept
