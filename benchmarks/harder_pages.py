"""Makes pages of kinds that the labelled sets have few of, from the text and markup of their articles."""

import random
from html import escape
from urllib.parse import urljoin

import numpy as np
from lxml import etree

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.survey import Survey


def make_harder(survey: Survey, content: np.ndarray, lines: list[str], chance: random.Random) -> str:
    """Change an article in ways of which the labelled sets have few examples, and return its new content.

    Without these, the network learns that the most prose wins, and that whatever is short or linked is clutter.
    """
    outline, body = survey.outline, survey.outline.elements[0]
    start = min(content[0], survey.title_at) if survey.has_title else content[0]
    spans = zip(outline.elements, outline.starts, outline.ends, strict=True)
    around = [each for each, first, end in spans if first <= start and content[-1] < end and end - first > 1]
    if chance.random() < 0.5:
        count = np.searchsorted(np.cumsum(survey.sizes[content]), chance.choice([200, 400, 800, 1200])) + 1
        for block in (
            survey.blocks[content[count - 1 :][0] + 1 : content[-1] + 1] if count < len(content) else ()
        ):
            dom.become(block, "div")
        content = content[:count]
    texts = [survey.texts[position] for position in content]
    if chance.random() < 0.6:
        article, others = chance.choice(around[-3:] or [body]), fragment(other_writing(lines, chance))
        (article.append if article is body or chance.random() < 0.3 else article.addnext)(others)
    if chance.random() < 0.5:
        extra = fragment(authors_extra(lines, chance))
        survey.blocks[chance.choice([content[-1], chance.choice(content)])].addnext(extra)
        texts.append(" ".join(extra.itertext()))
    if chance.random() < 0.15:
        etree.strip_attributes(body, "class", "id", "role", "itemprop")
    etree.strip_tags(body, "run")
    return "\n".join(texts)


def fragment(html: str) -> dom.Element:
    return dom.parse(html).find("body")[0]


def other_writing(lines: list[str], chance: random.Random) -> str:
    """Readers' comments, or other stories."""
    name = chance.choice(
        ["comment", "comments-area", "comment-list", "related", "more-stories", "feed", "col", ""]
    )
    tag, inner = chance.choice(["div", "li", "article", "section"]), chance.choice(["", "content", "text"])
    lead = '<span>reader{0}</span> <a href="#{0}">{0} days ago</a>'
    if "comment" not in name:
        heading = chance.choice(["h1", "h2", "h3", "h4", "div"])
        lead = f'<{heading}><a href="/{{0}}">The headline of some other piece, number {{0}}</a></{heading}>'
    length = chance.choice([1, 1, 2, 3, 6, 12])
    items = []
    for number in range(chance.randint(2, 40 // length)):
        text = "".join(f"<p>{escape(line)}</p>" for line in chance.choices(lines, k=length))
        items.append(f'<{tag}>{lead.format(number)}<div class="{inner}">{text}</div></{tag}>')
    return f'<div class="{name}">{"".join(items)}</div>'


def authors_extra(lines: list[str], chance: random.Random) -> str:
    """A warning, a list of things, or a list of sources."""
    name = chance.choice(["", "", "box", "block", "section", "note", "css-1x"])
    heading, *texts = (escape(line) for line in chance.choices(lines, k=chance.randint(3, 16)))
    if chance.random() < 0.2:
        return f'<aside class="{name}"><b>{heading[:8]}</b> {texts[0]}</aside>'
    length = chance.choice([12, 30, 60, 150])
    link = '<a href="https://source.example/{0}">{1}</a>'
    item = chance.choice(["{1}", "{1}", link, f"{link} {{2}}"])
    items = "".join(f"<li>{item.format(n, text[:length], text[-20:])}</li>" for n, text in enumerate(texts))
    return f'<div class="{name}"><h2>{heading[:14]}</h2><ul>{items}</ul></div>'


def plain_page(title: str, url: str, lines: list[str], chance: random.Random) -> tuple[str, str, str]:
    """A small page with a light theme or none, as people write by hand. Return its address, HTML and content."""

    def words(length: int = 0) -> str:
        line = chance.choice(lines)
        length = length or chance.choice([6, 12, 25])
        return escape(line[: length if line.isascii() else length // 2].strip(".,。，"))

    def links(pattern: str = "{}", between: str = "") -> str:
        return between.join(
            pattern.format(f'<a href="/{n}">{words()}</a>') for n in range(chance.randint(2, 6))
        )

    def within(tags: list[str], inside: str) -> str:
        tag = chance.choice(tags)
        return f"<{tag}>{inside}</{tag.split()[0]}>" if tag else inside

    def items() -> str:
        return "".join(f"<li>{words()}</li>" for _ in range(chance.randint(2, 6)))

    def cards() -> str:
        tag, name = (
            chance.choice(["div", "li", "article"]),
            chance.choice(["item", "card", "feature", "col", ""]),
        )
        text = chance.choice(["<p>{2}.</p>", '<div class="text">{2}.</div>', "<p>{2}.</p><span>$19</span>"])
        picture, more = (
            chance.choice(["", each]) for each in ('<img src="/{0}.jpg">', '<a href="/{0}">More</a>')
        )
        card = f'<{tag} class="{name}">{picture}<h3><a href="/{{0}}">{{1}}</a></h3>{text}{more}</{tag}>'
        return "".join(
            card.format(n, words(), words(chance.choice([30, 90]))) for n in range(chance.randint(3, 10))
        )

    longest, lines = chance.choice([70, 150, 2000, 2000]), chance.choices(lines, k=chance.choice([4, 50, 50]))

    def paragraph() -> str:
        return f"<p>{words(longest)}.</p>"

    section_tags = chance.choice([[""], [""], ["", "section", 'section class="part"', 'div class="row"']])

    def section() -> str:
        kinds = [
            *[paragraph] * 5,
            lambda: f"<p>{words(chance.choice([25, 70]))}.</p>",
            lambda: f"<h2>{words()}</h2>{paragraph()}",
            lambda: f"<h2>{words()}</h2><ul>{items()}</ul>",
            lambda: f"<h2>{words()}</h2><ul>{links('<li>{}</li>')}</ul>",
            lambda: f"<pre>{words()}\n  {words()}</pre>",
            lambda: f"<table><tr><th>{words()}<th>{words()}<tr><td>{words()}<td>1</table>",
            lambda: authors_extra(lines, chance),
        ]
        return within(section_tags, chance.choice(kinds)())

    def menu() -> str:
        inside = chance.choice(
            [f"<ul>{links('<li>{}</li>')}</ul>", f"<p>{links(between=' | ')}</p>", links("{} ")]
        )
        return within(["", "", "div", "nav", "header", 'div class="top"', 'div id="menu"'], inside)

    content = paragraph() + "".join(
        section() for _ in range(chance.choice([1, 1, 3, 5, 8]) - chance.randint(0, 1))
    )
    wrappers = ["", "", "div", 'div class="post-content"', 'div class="text"']
    body, sections = within(wrappers, content), ""
    # A product's or a company's page opens with a few words, and goes on in sections beside them.
    if is_designed := chance.random() < 0.35:
        body = within(wrappers, content := paragraph())
        for _ in range(chance.randint(1, 3)):
            inside = chance.choice(["", f"<h2>{words()}</h2>"]) + chance.choice([cards, cards, section])()
            sections += within(["section", 'div class="row"', 'section class="features"', "div"], inside)
    inserts = ""
    if chance.random() < 0.25:
        name = chance.choice(["related", "share", "promo", "newsletter", "tags"])
        inserts = f'<div class="{name}">{chance.choice([menu(), "<p>" + words(100) + ".</p>"])}</div>'
    if inserts and chance.random() < 0.6:
        body, inserts = body.replace("</p>", f"</p>{inserts}", 1), ""
    heading = f"<h1>{escape(title)}</h1>" * (chance.random() < 0.85)
    top = within(["", 'div class="hero"', "section"] if is_designed else [""], heading + body + inserts)
    story = within(
        ["", "", "article", "main", "main", 'div class="post"', 'div id="content"'], top + sections
    )
    ends = [
        within(
            ['div id="sidebar"', 'aside class="side"'], f"<p>{words(70)}.</p>" + menu() * chance.randint(0, 1)
        ),
        f'<p><a href="/">{words()}</a></p>',
        menu(),
        within(["footer", 'div class="footer"', 'div id="foot"'], f"{words(50)}."),
        f"<p>© 2026 {words()}</p>",
    ]
    if not is_designed and chance.random() < 0.25:
        ends.insert(0, other_writing(lines, chance))
    end = "".join(each for each in ends if chance.random() < 0.35)
    html = f"<title>{escape(title)}</title><body>{menu() * (chance.random() < 0.85)}{story}{end}"
    urls = ["/", "/services", "/products/lamp"] if is_designed else [url, "/2026/page"]
    return (
        urljoin("https://site.example", chance.choice(["/notes/page.html", *urls])),
        html,
        "\n".join(dom.parse(heading + content + sections).itertext()),
    )
