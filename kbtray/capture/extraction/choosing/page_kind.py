"""This module gathers the clues to what kind of page this is: its address, its claims, and what it is made of."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

import numpy as np

from kbtray.capture.extraction.choosing.parts import Column
from kbtray.capture.extraction.choosing.survey import Survey
from kbtray.capture.extraction.sites.rule import SitePage

# A plain page is a small one with little or no theme, such as people write by hand.
KINDS = ("article", "manual", "thread", "service", "product", "listing", "plain")

_THREAD_ADDRESS = re.compile(
    r"[/.](?:forums?|bbs|discuss|community)[./]|/(?:threads?|topic|discussions?|questions?|t|talk|comments|boards)/"
    r"|/(?:(?:faq|ask|qa)/\d|viewtopic|showthread|thread-\d|d/\d)|[?&]tid=\d"
    r"|//(?:[\w.-]*forums?|ask|club|wenda|zhidao)\."
)
_DATED_ADDRESS = re.compile(r"/20\d\d(?:/|-?[01]\d)")
_ADDRESSES = [
    re.compile(pattern)
    for pattern in (
        r"[/.](?:docs?|documentation|developers?|manual|reference|wiki|api|readthedocs)[./]",
        r"/(?:products?|shop|p|dp|itm|item|listing)/",
        r"/(?:collections?|categor\w+|c|topics?|tags?|search|list)\b",
        r"blog|news|article|/20\d\d",
    )
]
_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)')
_TYPES = [
    re.compile(pattern)
    for pattern in (
        "Article|BlogPosting",
        "og:article",
        "Product|Offer|og:product",
        "ItemList|Collection",
        "Business|Service|FAQ|Software",
        "og:website",
    )
]


@dataclass(frozen=True)
class Claims:
    """Claims are what a page's address and metadata say of its kind."""

    is_thread: bool
    is_article: bool
    others: list[float]


def read_claims(page: SitePage) -> Claims:
    """Read a page's claims. Call this before cleaning removes the scripts."""
    data = (each.text for each in page.root.iter("script") if each.get("type") == "application/ld+json")
    types = _TYPE.findall("".join(filter(None, data)))
    types += [
        f"og:{tag.get('content')}" for tag in page.root.iter("meta") if tag.get("property") == "og:type"
    ]
    claimed, url, metadata = " ".join(set(types)), page.url[:300], page.metadata
    path = urlsplit(url).path.strip("/")
    others: list[float] = [
        *(bool(pattern.search(url)) for pattern in _ADDRESSES),
        *(bool(pattern.search(claimed)) for pattern in _TYPES),
        *(bool(metadata.published), bool(metadata.author), bool(url) and not path),
        *(path.count("/"), len(path), path.count("-"), sum(map(str.isdigit, path))),
    ]
    is_article = bool(re.search("(?i)article|BlogPosting", claimed) or _DATED_ADDRESS.search(url))
    return Claims(metadata.is_thread or bool(_THREAD_ADDRESS.search(url)), is_article, others)


def describe_claims(claims: Claims) -> Column:
    return np.array([claims.is_thread, claims.is_article, *claims.others], dtype=np.float32)


def describe_page(survey: Survey, claims: Claims, means: Column) -> Column:
    """Describe the whole page in numbers. `means` are its blocks' mean measurements."""
    parts, prose, total = survey.parts, survey.prose * survey.sizes, survey.part_sizes[0] + 1
    # An article's prose stands in one place and comes from one template, whereas a listing repeats a larger one.
    gathered = [np.bincount(groups[parts.leaves], prose).max() for groups in (parts.parents, parts.templates)]
    is_card = (parts.ends - parts.starts > 1) & (parts.alike > 4) & (survey.mean(survey.linked) < 0.95)
    in_cards = np.bincount(parts.templates, is_card * survey.part_sizes).max()
    counted = (survey.sizes > 250, survey.tagged("heading"), survey.characters["currency"])
    return np.array(
        [
            *(*describe_claims(claims), survey.has_title, survey.is_title_in_article),
            *(total, prose.sum(), *(gathered / (prose.sum() + 1)), in_cards / total, survey.pictures.mean()),
            *map(np.count_nonzero, (*counted, survey.says("time"), survey.says("shop"))),
            *means,
        ],
        dtype=np.float32,
    )
