import pytest

from kbtray.capture.extraction import extract
from kbtray.capture.extraction.dates import iso_date

PROSE = (
    "<p>Green tea is steamed or fired soon after picking, which keeps the leaf from browning in store.</p>"
    * 4
)
CHINESE = "绿茶采摘之后要尽快杀青，这样叶片才不会变色。这批茶叶也是这样做出来的，香气很足，回甘也好。"
SUMMARY = "<p>A short account of how the leaf gets from the hill to the pot, and of what can go wrong.</p>"


def read(below="", head="", after="", above=""):
    html = f"""<title>Making tea | Leaf</title>{head}<body><main><article>{above}<h1>Making tea</h1>{below}{PROSE}
        </article>{after}</main>"""
    return extract(html.encode(), "https://leaf.example/tea")


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("<p>By Ann Lee on March 3, 2026</p>", "Ann Lee"),
        (f"{SUMMARY}<div>Written by</div><div><a>Ann Lee</a> and <a>Bo Ek</a></div>", "Ann Lee and Bo Ek"),
        ("<div>3 March 2026 · by <a>annlee</a> · 4 min read</div>", "annlee"),
        ("<p>Author: Ann Lee (ann@leaf.example)</p>", "Ann Lee"),
        ('<div class="post-author"><b>Ann Lee</b><i>Tea buyer</i></div>', "Ann Lee"),
        ('<a rel="author" href="/a">Ann Lee</a> <a rel="author" href="/b">Bo Ek</a>', "Ann Lee, Bo Ek"),
        ("<div>来源：茶报 作者：茶叶组 时间：2026-03-03</div>", "茶叶组"),
        ("<p>Photo by Ann Lee</p>", ""),
        ("<p>By the way, tea is good</p>", ""),
        ('<ol class="comments"><li><b class="author">Bo Ek</b></li></ol>', ""),
    ],
)
def test_author_in_a_byline(byline, author):
    assert read(byline).author == author


@pytest.mark.parametrize(
    "claim", ["-", "admin", "Unknown", "{{ author }}", "name, email@mail.example", "web@leaf.example", "佚名"]
)
def test_a_placeholder_is_no_author(claim):
    head = f'<meta name="author" content="{claim}">'
    assert (read(head=head).author, read("<p>By Ann Lee</p>", head).author) == ("", "Ann Lee")


def test_the_site_is_the_author_only_if_nobody_else_is():
    head = '<meta name="author" content="Leaf">'
    assert (read(head=head).author, read("<p>By Ann Lee</p>", head).author) == ("Leaf", "Ann Lee")


def test_linked_data_about_this_page_wins_and_its_references_are_followed():
    head = """<script type="application/ld+json">{"@graph": [{"@type": "Person", "@id": "#ann", "name": "Ann Lee"},
        {"@type": "Article", "headline": "Coffee", "author": "Bo Ek", "datePublished": "2020-01-02"},
        {"@type": "Article", "headline": "Making tea", "author": {"@id": "#ann"},
        "datePublished": "2026-03-03"}]}</script>"""
    article = read(head=head)
    assert (article.author, article.published) == ("Ann Lee", "2026-03-03")


OTHER_POSTS = """<ul><li><h3><a href="/b">Why the late flush costs more</a></h3><time datetime="2020-01-02"></time>
    </li></ul><div id="comments"><time itemprop="datePublished" datetime="2020-01-03"></time></div>"""


@pytest.mark.parametrize(
    ("parts", "published"),
    [
        ({"below": f"{SUMMARY}<div>3 March 2026</div>"}, "2026-03-03"),
        ({"above": "<div>Mar 3, 2026</div>"}, "2026-03-03"),
        ({"below": "<p>Updated May 1, 2026 | Published March 3, 2026</p>"}, "2026-03-03"),
        ({"below": "<p>Last updated: May 1, 2026</p>"}, "2026-05-01"),
        ({"below": '<time datetime="2026-03-03T08:00:00Z">Tuesday</time>'}, "2026-03-03T08:00:00+00:00"),
        ({"head": '<meta property="article:published_time" content="1970-01-01T00:00:00Z">'}, ""),
        ({}, ""),
    ],
)
def test_the_date_is_the_page_s_own(parts, published):
    assert read(after=OTHER_POSTS, **parts).published == published


@pytest.mark.parametrize(
    ("text", "date"),
    [
        *(("3. März 2026", "2026-03-03"), ("3 de enero de 2026", "2026-01-03"), ("03.04.2026", "2026-04-03")),
        *(("4/23/2026", "2026-04-23"), ("23/4/2026", "2026-04-23"), ("3/4/2026", ""), ("2026-02-30", "")),
    ],
)
def test_dates_as_they_are_written(text, date):
    assert iso_date(text) == date


@pytest.mark.parametrize(
    "tab", ["新闻动态--茶叶研究所官网", "茶叶研究所", "通知公告_茶网", "News | Leaf", "Untitled Document"]
)
@pytest.mark.parametrize("headline", ["<h2>{}</h2>", '<div class="art-tit">{}</div>'])
def test_a_title_is_not_the_name_of_a_site_or_section(tab, headline):
    html = f"""<title>{tab}</title><h2>新闻动态</h2><div>{headline.format("春茶开采比去年早十天")}
        <div>发布时间：2026-03-03</div><p>{CHINESE * 5}</p></div>"""
    article = extract(html.encode(), "https://leaf.example/1")
    assert (article.title, article.published) == ("春茶开采比去年早十天", "2026-03-03")


@pytest.mark.parametrize(("address", "title"), [("/tea", "The first pick of spring"), ("/", "Leaf")])
def test_only_a_home_page_is_named_after_its_site(address, title):
    html = (
        f"<title>Leaf</title><h2>The first pick of spring</h2>{PROSE}<h3>On the weather that year</h3>{PROSE}"
    )
    assert extract(html.encode(), f"https://leaf.example{address}").title == title


def test_a_list_of_stories_keeps_the_name_of_its_section():
    stories = "".join(
        f'<h2><a href="/{n}">The harvest in valley {n}</a></h2><p>March 3, 2026</p>' for n in range(2)
    )
    assert extract(f"<title>News | Leaf</title><h1>News</h1>{stories}".encode(), "").title == "News"


@pytest.mark.parametrize(
    ("label", "codec", "stray"),
    [("gbk", "utf-8", b"\xe8\x8c"), ("iso-8859-1", "utf-8", b""), ("utf-8", "gbk", b""), ("", "gbk", b"")],
)
def test_the_bytes_overrule_a_stale_label(label, codec, stray):
    html = (
        f'<meta charset="{label}"><title>绿茶</title><p>{CHINESE * 3}</p>'.encode(codec)
        + b"<!--"
        + stray
        + b"-->"
    )
    article = extract(html, "")
    assert (article.title, article.markdown) == ("绿茶", CHINESE * 3)
