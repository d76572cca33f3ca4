"""Turns labelled pages into examples for the chooser."""

import random
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from harder_pages import make_harder, plain_page
from lxml import etree
from saved_pages import Page
from score_pages import TOKEN, shingles

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.network import Clues, clues_of
from kbtray.capture.extraction.choosing.outline import outline_of
from kbtray.capture.extraction.choosing.page_kind import KINDS, Claims, read_claims
from kbtray.capture.extraction.choosing.parts import Column, Parts
from kbtray.capture.extraction.choosing.sure_clutter import take_out_menus
from kbtray.capture.extraction.choosing.survey import Survey
from kbtray.capture.extraction.cleaning.cleanup import clean
from kbtray.capture.extraction.pipeline import open_page
from kbtray.text.decoding import decode_page

KIND_OF_LABEL = {"documentation": "manual", "forum": "thread", "collection": "listing"}
HARDER_PAGES, PLAIN_PAGES = 3, 5  # made from each article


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
    origin: str  # "real", "harder" or "plain"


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


def example_of(page: Page, survey: Survey, claims: Claims, truth: str, origin: str) -> Example:
    blocks, parts = list(map(tokens_of, survey.texts)), survey.parts
    labels = label(blocks, truth)
    shares = np.array([len(block) for block in blocks]) / max(len(tokens_of(truth)), 50)
    content = parts.sum(labels * shares)
    if page.kind == "forum":
        # Some labels stop after the first few replies, which is nothing to learn from.
        templates = parts.templates[parts.leaves]
        shares[np.isin(templates, templates[(labels > 0.9) & (survey.sizes > 80)]) & (labels < 0.5)] = 0
    # A page says little if much of its labelled text is not in its HTML.
    weight = min(1, content[0] * max(1, 50 / (len(tokens_of(truth)) + 1)) + 0.1) ** 2
    weight *= 2 if page.set_name == "zh" else 1  # There are few of these, and most users read Chinese.
    kind = KINDS.index("plain" if origin == "plain" else KIND_OF_LABEL.get(page.kind, page.kind))
    region = int(np.flatnonzero(content >= 0.95 * content[0])[-1])
    return Example(page, clues_of(survey, claims), parts, kind, region, labels, shares, weight, origin)


def examples_of(pages: list[Page]) -> Iterator[Example]:
    lines_by_set = {page.set_name: [] for page in pages}
    for page in pages:
        if page.kind == "article":
            lines_by_set[page.set_name] += [line for line in page.truth.splitlines() if len(line) > 60]
    for page in pages:
        opened = open_page(decode_page(page.read(), ""), page.url)
        claims, body = read_claims(opened), opened.root.find("body")
        take_out_menus(body)
        clean(body, opened.base_url)
        html = etree.tostring(body, method="html", encoding="unicode")
        if not (outline := outline_of(body)).blocks:
            continue
        example = example_of(page, Survey(outline, opened.metadata, opened.url), claims, page.truth, "real")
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
            yield example_of(page, survey, claims, truth, "harder")
        if (
            page.kind == "article"
            and len(lines := [line for line in page.truth.splitlines() if len(line) > 25]) > 5
        ):
            for _ in range(PLAIN_PAGES):
                url, html, truth = plain_page(opened.metadata.title, page.url, lines, chance)
                plain = open_page(html, url)
                take_out_menus(body := plain.root.find("body"))
                survey = Survey(outline_of(body), plain.metadata, plain.url)
                yield example_of(page, survey, read_claims(plain), truth, "plain")
