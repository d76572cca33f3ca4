"""Turns labelled pages into examples for the chooser, and makes harder pages from them."""

import random
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

import numpy as np
from lxml import etree
from saved_pages import Page
from score_pages import TOKEN, shingles

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.network import Clues, clues_of
from kbtray.capture.extraction.choosing.outline import outline_of
from kbtray.capture.extraction.choosing.page_kind import KINDS, read_claims
from kbtray.capture.extraction.choosing.parts import Column, Parts
from kbtray.capture.extraction.choosing.survey import Survey
from kbtray.capture.extraction.cleaning.cleanup import clean
from kbtray.capture.extraction.pipeline import open_page
from kbtray.text.decoding import decode_page

KIND_OF_LABEL = {"documentation": "manual", "forum": "thread", "collection": "listing"}
HARDER_PAGES, HARDER_WEIGHT = 3, 0.2  # for each article


@dataclass(frozen=True)
class Example:
    """An Example is a page with its right answers. The arrays have an item for each block."""

    page: Page
    clues: Clues
    parts: Parts
    kind: int
    region: int
    labels: Column  # the share of the block that is content
    shares: Column  # its length, as a share of all the content; 0 if its label cannot be trusted
    weight: float


def tokens_of(text: str) -> tuple[str, ...]:
    return tuple(TOKEN.findall(unicodedata.normalize("NFKC", text).lower()))


def label(blocks: list[tuple[str, ...]], truth: str) -> Column:
    """The share of each block's tokens that the truth has. Of a repeated text, the copy amid the content counts."""
    wanted, lines = shingles(truth), Counter(map(tokens_of, truth.splitlines()))
    tokens = [token for block in blocks for token in block]
    windows = [tuple(tokens[start : start + 4]) for start in range(len(tokens))]
    found, repeats = Counter(windows), Counter(blocks)
    credits = [min(1, wanted[window] / found[window]) for window in windows]
    credit_nearby = np.convolve([*credits, 0], np.ones(201))[100:-101]
    covered = np.zeros(len(tokens))
    for start in np.argsort(-(credit_nearby // 25), kind="stable"):
        if wanted[windows[start]] > 0:
            wanted[windows[start]] -= 1
            covered[start : start + 4] = 1
    parts = np.split(covered, np.cumsum([len(block) for block in blocks])[:-1])
    return np.array(
        [
            max(part.mean(), min(1, lines[block] / repeats[block])) if block else 0
            for block, part in zip(blocks, parts, strict=True)
        ]
    )


def example_of(page: Page, survey: Survey, claims: list[float], truth: str, weight: float) -> Example:
    blocks, parts = list(map(tokens_of, survey.texts)), survey.parts
    labels = label(blocks, truth)
    shares = np.array([len(block) for block in blocks]) / max(len(tokens_of(truth)), 50)
    content = parts.sum(labels * shares)
    if page.kind == "forum":
        # Some labels stop after the first few replies, which is nothing to learn from.
        templates = parts.templates[parts.leaves]
        shares[np.isin(templates, templates[(labels > 0.9) & (survey.sizes > 80)]) & (labels < 0.5)] = 0
    # A page says little if much of its labelled text is not in its HTML.
    weight *= min(1, content[0] * max(1, 50 / (len(tokens_of(truth)) + 1)) + 0.1) ** 2
    kind = KINDS.index(KIND_OF_LABEL.get(page.kind, page.kind))
    region = int(np.flatnonzero(content >= 0.95 * content[0])[-1])
    return Example(page, clues_of(survey, claims), parts, kind, region, labels, shares, weight)


def examples_of(pages: list[Page]) -> Iterator[Example]:
    lines_by_set = {page.set_name: [] for page in pages}
    for page in pages:
        if page.kind == "article":
            lines_by_set[page.set_name] += [line for line in page.truth.splitlines() if len(line) > 60]
    for page in pages:
        opened = open_page(decode_page(page.read(), ""), page.url)
        claims, body = read_claims(opened), opened.root.find("body")
        clean(body, opened.base_url)
        html = etree.tostring(body, method="html", encoding="unicode")
        if not (outline := outline_of(body)).blocks:
            continue
        example = example_of(page, Survey(outline, opened.metadata, opened.url), claims, page.truth, 1)
        yield example
        content = np.flatnonzero(example.labels > 0.5)
        chance = random.Random(page.id)
        for _ in range(HARDER_PAGES if page.kind == "article" and len(content) else 0):
            body = dom.parse(html).find("body")
            survey = Survey(outline_of(body), opened.metadata, opened.url)
            if len(survey.blocks) != len(example.labels):
                break  # The page's markup does not survive being written out.
            truth = make_harder(survey, content, lines_by_set[page.set_name], chance)
            survey = Survey(outline_of(body), opened.metadata, opened.url)
            yield example_of(page, survey, claims, truth, HARDER_WEIGHT)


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
    if chance.random() < 0.15:
        survey.blocks[chance.choice(content)].addnext(fragment(other_stories_as_slides(lines, chance)))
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


def other_stories_as_slides(lines: list[str], chance: random.Random) -> str:
    name, tag = chance.choice(["gallery", "slideshow", "carousel"]), chance.choice(["li", "div"])
    slides = (
        f'<{tag} class="slide"><img src="/{number}.jpg"><h3>{escape(line[-30:])}</h3><p>{escape(line)}</p></{tag}>'
        for number, line in enumerate(chance.choices(lines, k=chance.randint(6, 30)))
    )
    return f'<div class="{name}"><h2>{escape(chance.choice(lines)[:25])}</h2>{"".join(slides)}</div>'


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
