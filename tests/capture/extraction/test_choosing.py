"""What stands in the content's region stays, unless it is recognisably clutter."""

import pytest

from kbtray.capture.extraction import extract, fragment_to_markdown

URL = "https://ridge.example/journal/hut"
OPENING = [
    "The hut stands an hour above the last farm, where the path leaves the stream and turns north along the ridge.",
    "We rebuilt its roof over three weekends in May, carrying every plank up on our backs, since no cart gets there.",
]
CLOSING = [
    "The stove now draws well, and the bunks stay dry even when the wind drives the rain against the gable.",
    "Anyone may sleep there. Please close the shutters when you leave, and carry your rubbish down with you.",
]
CHINESE = [
    "小屋在最后一户农家上面，步行一个小时，山路在那里离开溪水，沿着山脊向北延伸，天晴的时候能看见远处的湖。",
    "五月里我们用三个周末重修了屋顶，每一块木板都是背上去的，因为没有一辆车能开到那里，大家都累得够呛。",
]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def themed(header="", middle="", end="", opening=OPENING):
    return f"""<title>Mending the hut | Ridge Walkers</title><body class="single">
        <div class="masthead"><a class="brand" href="/">Ridge Walkers</a>
        <ul class="links"><li><a href="/walks">Walks</a></li><li><a href="/join">Join</a></li></ul></div>
        <div class="wrap"><div class="col-8"><div class="top"><h1>Mending the hut</h1>{header}</div>
        <div class="copy">{paragraphs(opening)}{middle}{paragraphs(CLOSING)}{end}</div></div>
        <div class="col-4 sidebar"><h3>Popular</h3><a href="/boots">Choosing boots for scree</a></div></div>
        <div class="colophon">© 2026 Ridge Walkers</div>"""


def bare(header="", middle="", end="", opening=OPENING):
    return f"""<title>Mending the hut</title><nav><a href="/">Ridge Walkers</a></nav><article>
        <header><h1>Mending the hut</h1>{header}</header>{paragraphs(opening)}{middle}{paragraphs(CLOSING)}{end}
        </article><footer>Ridge Walkers is run by volunteers.</footer>"""


def read(html, url=URL):
    return extract(html.encode(), url)


def items(*texts, pattern="<li>{}</li>"):
    return "".join(map(pattern.format, texts))


TOOLS = ["Saw", "Two kilos of long galvanised nails, and a few spare", "Tar", "Rope", "More planks", "Ladder"]
SOURCES = ["https://timber.example/larch", "https://stoves.example/flues", "https://maps.example/ridge"]
KEPT = {
    "short items": ("middle", f'<div class="kit"><b>Bring:</b><ul>{items(*TOOLS)}</ul></div>', TOOLS),
    "check lists": (
        "end",
        f'<div class="w"><h2>On arrival</h2></div><div class="w"><ol>{items("Open the flue", "Sign in")}</ol></div>'
        f'<div class="w"><h2>On leaving</h2></div><div class="w"><ol>{items("Sweep", "Bolt the door")}</ol></div>',
        ["On arrival", "Open the flue", "Sign in", "On leaving", "Sweep", "Bolt the door"],
    ),
    "sources": (
        "end",
        '<section class="x9"><h3>参考资料</h3><ol>'
        + items(*SOURCES, pattern='<li class="x2"><a href="{0}">{0}</a></li>')
        + "</ol></section>",
        SOURCES,
    ),
    "warning": (
        "middle",
        '<aside role="note"><p>注意：炉子没灭之前不要离开。</p></aside>',
        ["炉子没灭之前不要离开"],
    ),
    "box": (
        "middle",
        '<div class="sidebar"><b>Larch</b><p>It greys, but does not rot.</p></div>',
        ["It greys"],
    ),
    "quoted post": (
        "middle",
        '<div class="social-embed"><iframe src="https://www.youtube.com/embed/abcdefghijk"></iframe></div>',
        ["abcdefghijk"],
    ),
    "picture in a page builder's widget": (
        "middle",
        '<div class="widget"><img src="/a.jpg"></div>',
        ["a.jpg"],
    ),
    "attachment": ("middle", '<div class="file"><a href="/plans.pdf">The plans</a></div>', ["plans.pdf"]),
    "loose pictures": ("middle", '<img src="/a.jpg"><br><img src="/b.jpg">', ["a.jpg", "b.jpg"]),
    "picture named like an icon": ("middle", '<p><img src="/new-logo.png"></p>', ["new-logo.png"]),
    "quiz": (
        "middle",
        "<form><legend>Which wood?</legend><label>Larch</label></form>",
        ["Which wood?", "Larch"],
    ),
    "steps": ("middle", paragraphs(["1. 打开微信", "2. 扫描二维码关注公众号"]), ["扫描二维码关注公众号"]),
    "licence in code": ("end", "<pre>// Copyright 2026\nmend()</pre>", ["mend()"]),
    "caption's source": (
        "middle",
        '<figure><img src="/a.jpg"><figcaption>By <a href="https://maps.example/a">a club</a></figcaption></figure>',
        ["a.jpg", "maps.example/a"],
    ),
    "sections named after their headings": (
        "end",
        items(
            "roof",
            "footer",
            "menu",
            pattern='<div id="{0}" class="s"><h2>{0}</h2><p>See to the {0}.</p></div>',
        ),
        ["See to the footer", "See to the menu"],
    ),
    "slides with no heading above them": (
        "middle",
        '<div class="slides">'
        + items(*range(6), pattern="<div><h3>Saw {0}</h3><p>It cuts, test {0} shows.</p></div>")
        + "</div>",
        ["test 0", "test 5"],
    ),
    "stated numbers": (
        "middle",
        '<ol reversed><li>Tar<li>Felt</ol><ol><li value="7">Rope</ol>',
        ["2. Tar", "7. Rope"],
    ),
    "plain aside": ("middle", "<aside>The spring is dry in August.</aside>", ["The spring is dry"]),
    "stock words": ("middle", "<p>Click the latch twice, then log your visit.</p>", ["log your visit"]),
    "refrain": (
        "middle",
        paragraphs(["Carry it up.", "Nail it down.", "Carry it up."]),
        ["down.\n\nCarry it up."],
    ),
    "standfirst": (
        "header",
        '<h2 class="dek">Forty planks and one borrowed ladder</h2><span class="date">3 June 2026</span>',
        ["Forty planks and one borrowed ladder"],
    ),
    "unnamed standfirst": ("header", "<p>How six of us gave a hut a roof.</p>", ["six of us"]),
    "folded answer": (
        "end",
        '<div class="faq"><button aria-expanded="false">Is there water?</button>'
        '<div role="region" hidden>Only until July.</div></div>',
        ["Is there water?", "Only until July."],
    ),
}
SLIDE = '<div class="swiper-slide"><img src="/{0}.jpg"><h3>Match {0}</h3><p>The visitors won again, in a game that '
SLIDE += "the rain nearly stopped, and now lead the league by {0} points.</p></div>"
DROPPED = {
    "other stories' slides": (
        "middle",
        f'<div class="swiper"><h2>Sport in pictures</h2>{items(*range(15), pattern=SLIDE)}</div>',
    ),
    "heading over a dropped list": (
        "end",
        '<h3>Elsewhere</h3><ul class="related"><li><a href="/a">Huts</a></li></ul>',
    ),
    "counter": ("end", '<noscript><img src="https://count.example/p?site=7"></noscript>'),
    "empty widget": ("end", '<h4>相关推荐</h4><div data-widget="feed"></div>'),
    "empty form": ("end", '<div><h2>Subscribe</h2><form><input type="email"></form></div>'),
    "links to other stories": (
        "middle",
        '<div class="related-posts"><a href="/a">Ten huts worth the climb</a><a href="/b">Winter walks</a></div>',
    ),
}


@pytest.mark.parametrize("opening", [OPENING, CHINESE], ids=["English", "Chinese"])
@pytest.mark.parametrize("layout", [themed, bare])
@pytest.mark.parametrize("name", KEPT)
def test_authors_text_stays(name, layout, opening):
    place, html, texts = KEPT[name]
    markdown = read(layout(opening=opening, **{place: html})).markdown
    assert [text for text in (*texts, *opening, *CLOSING) if text not in markdown] == []
    assert "Ridge Walkers" not in markdown


@pytest.mark.parametrize("layout", [themed, bare])
@pytest.mark.parametrize("name", DROPPED)
def test_clutter_in_the_region_goes(name, layout):
    place, html = DROPPED[name]
    assert read(layout(**{place: html})).markdown == "\n\n".join(OPENING + CLOSING)


def test_an_articles_own_slides_stay():
    slide = '<div class="slide"><h3>Day {0}</h3><p>Mending went on, and row {0} of the roof was laid by dusk.</p></div>'
    markdown = read(bare(middle=f'<div class="gallery">{items(*range(8), pattern=slide)}</div>')).markdown
    assert all(f"row {day} of the roof" in markdown for day in range(8))


def test_cards_of_a_services_page_stay():
    offers = {
        "Guides": "带你走完整条山脊。",
        "Huts": "Beds for twelve, with a stove.",
        "Maps": "Printed on cloth.",
    }
    cards = "".join(
        f'<div class="card"><h3><a href="/{name}">{name}</a></h3><div class="t">{text}</div>'
        f'<a class="btn" href="/{name}">Read more</a></div>'
        for name, text in offers.items()
    )
    html = f"""<title>What we offer</title><header><a href="/">Home</a> <a href="/join">Join</a></header>
        <main><div class="hero"><h1>What we offer</h1><p>{OPENING[0]}</p></div><div class="row">{cards}</div></main>"""
    markdown = read(html, "https://ridge.example/services").markdown
    assert [text for text in (*offers, *offers.values()) if text not in markdown] == []


def test_link_around_a_whole_card_stays_on_its_heading():
    card = '<a href="/huts/{0}"><div>Open</div><h3>Hut <b>{0}</b></h3><p>It sleeps {0}.</p></a>'
    markdown = fragment_to_markdown(items(4, 8, pattern=card), URL)
    assert "Open\n\n### [Hut 8](https://ridge.example/huts/8)\n\nIt sleeps 8." in markdown


def test_post_tagged_as_a_newsletter_is_no_promotion():
    html = f'<title>Ridge</title><article class="post newsletter"><h2>June</h2><p>{OPENING[0]}</p></article><p>Hello'
    assert OPENING[0] in read(html).markdown


def test_short_text_is_not_lost_to_its_long_references():
    cited = '<div class="ref" id="r{0}">Ridge Walkers. Roofs above the tree line, part {0}. Huts, 2019.</div>'
    html = f"""<title>Roofs</title><h1>Roofs</h1><div class="abstract"><p>Larch lasts longest
        [<a href="#r1">1</a>, <a href="#r2">2</a>, <a href="#r3">3</a>].</p></div>
        <div class="refs"><h2>References</h2>{items(*range(1, 25), pattern=cited)}</div>"""
    markdown = read(html).markdown
    assert "Larch lasts longest" in markdown
    assert "part 24" in markdown


def test_short_post_keeps_its_pictures():
    html = """<title>山友的动态</title><div class="bar"><a href="/hot">热门</a></div><div class="status">
        <a class="name" href="/u/1">山友</a><div class="text">屋顶修好了，今晚不用再拿盆接雨水。</div>
        <ul class="pics"><li><img src="/roof.jpg"></li><li><img src="/stove.jpg"></li></ul>
        <div class="foot"><a href="/s/1">2026-06-03</a></div></div>"""
    markdown = read(html).markdown
    assert all(text in markdown for text in ("屋顶修好了", "roof.jpg", "stove.jpg"))


def test_a_name_and_a_title_that_only_style_separates_do_not_run_together():
    credit = '<div><span class="who">The warden</span><span class="job">Northern huts</span></div>'
    assert "The warden Northern huts" in read(bare(middle=credit)).markdown


def test_note_knows_when_it_keeps_little_of_its_page():
    comment = (
        '<li class="comment"><b>walker</b><p>I slept there on trip {}, and was glad of the roof.</p></li>'
    )
    html = bare().replace("</article>", f"</article><ol>{items(*range(40), pattern=comment)}</ol>")
    assert read(html).keeps_little
    assert not extract(html.encode(), URL, whole_page=True).keeps_little
    menu = items(*range(300), pattern='<a href="/{0}">A walk in district {0}</a>')
    assert not read(bare().replace("<nav>", f"<nav>{menu}")).keeps_little
