"""This module gathers the clues to what kind of page this is: its address, its claims, and what it is made of."""

import re
from urllib.parse import urlsplit

import numpy as np

from kbtray.capture.extraction.choosing.parts import Column
from kbtray.capture.extraction.choosing.survey import Survey
from kbtray.capture.extraction.sites.rule import SitePage

KINDS = ("article", "manual", "thread", "service", "product", "listing")

_ADDRESSES = [
    re.compile(pattern)
    for pattern in (
        r"[/.](?:forums?|bbs|discuss|community)[./]|/(?:threads?|topic|discussions?|questions?|t|talk|comments)/"
        r"|/(?:(?:faq|ask|qa)/\d|viewtopic|showthread|thread-\d|d/\d)|[?&]tid=\d"
        r"|//(?:[\w.-]*forums?|ask|club|wenda|zhidao)\.",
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


def read_claims(page: SitePage) -> list[float]:
    """Return the clues in a page's address and metadata. Call this before cleaning removes the scripts."""
    data = (each.text for each in page.root.iter("script") if each.get("type") == "application/ld+json")
    types = _TYPE.findall("".join(filter(None, data)))
    types += [
        f"og:{tag.get('content')}" for tag in page.root.iter("meta") if tag.get("property") == "og:type"
    ]
    claimed, url, metadata = " ".join(set(types)), page.url[:300], page.metadata
    path = urlsplit(url).path.strip("/")
    return [
        *(bool(pattern.search(url)) for pattern in _ADDRESSES),
        *(bool(pattern.search(claimed)) for pattern in _TYPES),
        *(metadata.is_thread, bool(metadata.published), bool(metadata.author)),
        *(bool(url) and not path, path.count("/"), len(path), sum(map(str.isdigit, path))),
    ]


def describe_page(survey: Survey, claims: list[float], means: Column) -> Column:
    """Describe the whole page in numbers. `means` are its blocks' mean measurements."""
    parts, prose = survey.parts, survey.prose * survey.sizes
    # An article's prose stands in one place and comes from one template.
    gathered = [np.bincount(groups[parts.leaves], prose).max() for groups in (parts.parents, parts.templates)]
    amounts = [survey.has_title, survey.part_sizes[0], prose.sum(), *(gathered / (prose.sum() + 1))]
    return np.array([*claims, *amounts, *means], dtype=np.float32)
