#!/usr/bin/env python3
"""Fit the block scorer to all labelled pages, and replace the weights in resources/.

uv run --with lightgbm benchmarks/train_block_scorer.py PAGES_FOLDER
"""

import argparse
import json
import random
import unicodedata
from collections import Counter
from dataclasses import asdict, dataclass
from html import escape
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from lxml import etree
from saved_pages import Page, read_pages, run
from score_pages import TOKEN, shingles
from w3lib.encoding import html_to_unicode

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.features import describe_blocks
from kbtray.capture.extraction.choosing.scorer import DEPTH, WEIGHTS, Scorer
from kbtray.capture.extraction.choosing.survey import Column, Survey
from kbtray.capture.extraction.cleaning.cleanup import clean
from kbtray.capture.extraction.pipeline import open_page

TREES = 260
HARDER_WEIGHT = 0.2
SETTINGS = {
    "objective": "cross_entropy",
    "learning_rate": 0.06,
    "max_depth": DEPTH,
    "num_leaves": 24,
    "min_data_in_leaf": 30,
    "feature_fraction": 0.3,
    "extra_trees": True,
    "lambda_l2": 20,
    "max_bin": 63,
    "use_missing": False,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass(frozen=True)
class Example:
    page: Page
    features: dict[str, Column]
    labels: Column
    weights: Column


def tokens_of(text: str) -> tuple[str, ...]:
    return tuple(TOKEN.findall(unicodedata.normalize("NFKC", text).lower()))


def label(blocks: list[tuple[str, ...]], truth: str) -> Column:
    """The share of each block's tokens that the truth has. Text that the page repeats shares its credit."""
    wanted, lines = shingles(truth), set(map(tokens_of, truth.splitlines()))
    tokens = [token for block in blocks for token in block]
    windows = [tuple(tokens[start : start + 4]) for start in range(len(tokens) - 3)]
    found, repeats = Counter(windows), Counter(blocks)
    covered = np.zeros(len(tokens))
    for start, window in enumerate(windows):
        if window in wanted:
            credit = min(1, wanted[window] / found[window])
            covered[start : start + 4] = np.maximum(covered[start : start + 4], credit)
    parts = np.split(covered, np.cumsum([len(block) for block in blocks])[:-1])
    return np.array(
        [
            max(part.mean(), (block in lines) / repeats[block]) if block else 0
            for block, part in zip(blocks, parts, strict=True)
        ]
    )


def survey_of(page: Page) -> Survey:
    opened = open_page(html_to_unicode("", page.read())[1], page.url)
    body = opened.root.find("body")
    clean(body, opened.base_url)
    return Survey(body, opened.metadata, opened.url)


def harder_example(page: Page, truth: str, foreign: list[str], chance: random.Random) -> Example:
    """The page with its article cut short, or with comments or other stories after it.

    The labelled sets have few such pages, and without them the scorer learns that the most prose wins.
    """
    survey = survey_of(page)
    body = survey.outline.containers[0]
    content = np.flatnonzero(label(list(map(tokens_of, survey.texts)), truth) > 0.5)
    is_cut = chance.random() < 0.5
    if is_cut:
        count = np.searchsorted(np.cumsum(survey.sizes[content]), chance.choice([300, 600, 1200])) + 1
        truth = "\n".join(survey.texts[position] for position in content[:count])
        for position in content[count:]:
            dom.become(survey.blocks[position], "div")
    if not is_cut or chance.random() < 0.3:
        around = survey.containers_around(survey.title_at if survey.has_title else content[0], *content)
        article = survey.outline.containers[chance.choice(around[-3:])]
        others = dom.parse(other_writing(foreign, chance)).find("body")[0]
        (article.append if article is body or chance.random() < 0.3 else article.addnext)(others)
    etree.strip_tags(body, "run")
    return example_of(page, Survey(body, survey.metadata, page.url), truth, HARDER_WEIGHT)


def other_writing(paragraphs: list[str], chance: random.Random) -> str:
    name = chance.choice(["comment", "comments-area", "related", "more-stories", "feed", "col", "x1", ""])
    tag = chance.choice(["div", "li", "article", "section"])
    lead = '<span>reader{0}</span> <a href="#{0}">{0} days ago</a>'
    if "comment" not in name:
        heading = chance.choice(["h1", "h2", "h3", "h4", "div"])
        lead = f'<{heading}><a href="/{{0}}">The headline of some other piece, number {{0}}</a></{heading}>'
    length = chance.choice([1, 1, 2, 3, 6, 12])
    items = []
    for number in range(chance.randint(2, 40 // length)):
        start = chance.randrange(len(paragraphs))
        text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs[start : start + length])
        items.append(f"<{tag}>{lead.format(number)}<div>{text}</div></{tag}>")
    return f'<div class="{name}">{"".join(items)}</div>'


def examples_of(pages: list[Page]) -> list[Example]:
    chance = random.Random(0)
    # A few labelled pages are empty shells or verification pages.
    pages = [page for page in pages if run(page).markdown]
    examples = [example_of(page, survey_of(page), page.truth or "") for page in pages]
    articles = [page for page in pages if page.kind not in ("forum", "documentation")]
    for page in articles * 4:
        others = [other for other in articles if other.set_name == page.set_name and other is not page]
        foreign = [line for other in others for line in (other.truth or "").splitlines() if len(line) > 60]
        examples.append(harder_example(page, page.truth or "", foreign, chance))
    return examples


def example_of(page: Page, survey: Survey, truth: str, weight: float = 1) -> Example:
    blocks = list(map(tokens_of, survey.texts))
    labels = label(blocks, truth)
    # A block matters as much as it can move its page's F1, but no single block may rule.
    shares = np.array([len(block) for block in blocks]) / max(len(tokens_of(truth)), 50)
    weights = weight * np.minimum(shares, 0.15) ** 0.75
    if page.kind == "forum":
        # Some labels stop after the first few replies, which is nothing to learn from.
        is_reply = np.isin(survey.kinds, survey.kinds[(labels > 0.9) & (survey.sizes > 80)])
        weights[is_reply & (labels < 0.5)] = 0
    return Example(page, describe_blocks(survey), labels, weights)


def fit(examples: list[Example]) -> Scorer:
    names = list(examples[0].features)
    table = np.vstack([np.column_stack([example.features[name] for name in names]) for example in examples])
    labels = np.concatenate([example.labels for example in examples])
    weights = np.concatenate([example.weights for example in examples])
    used = weights > 0
    data = lightgbm.Dataset(table[used], labels[used], weight=weights[used] / weights[used].mean())
    scorer = Scorer(names, [], [], [])
    for tree in lightgbm.train(SETTINGS, data, TREES).dump_model()["tree_info"]:
        add_tree(scorer, tree["tree_structure"])
    return scorer


def add_tree(scorer: Scorer, root: dict[str, Any]) -> None:
    """A leaf above the last level is repeated below itself, which makes the tree complete."""
    level, inner = [root], []
    for _ in range(DEPTH):
        inner += level
        level = [node.get(side, node) for node in level for side in ("left_child", "right_child")]
    scorer.splits.append([node.get("split_feature", 0) for node in inner])
    scorer.thresholds.append([round(node.get("threshold", 0), 5) or 0 for node in inner])
    scorer.leaves.append([round(node["leaf_value"], 3) for node in level])


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the block scorer and replace its weights.")
    parser.add_argument("pages", type=Path)
    scorer = fit(examples_of([page for page in read_pages(parser.parse_args().pages) if page.truth]))
    WEIGHTS.write_text(json.dumps(asdict(scorer), separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()
