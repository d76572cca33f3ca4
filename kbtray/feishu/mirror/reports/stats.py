"""Counts over the mirrored documents."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

import msgspec

from kbtray.feishu.mirror.reports.mirrored_documents import MirroredDocument, excerpt
from kbtray.text.folding import fold

AGES = ("week", "month", "quarter", "half_year", "year", "older", "unknown")
_AGE_DAYS = (7, 30, 90, 180, 365)


class Place(msgspec.Struct, frozen=True):
    document: str
    section: str
    text: str
    count: int
    url: str


class Uses(msgspec.Struct):
    term: str
    count: int = 0
    documents: int = 0
    places: list[Place] = []


class Untouched(msgspec.Struct, frozen=True):
    document: str
    owner: str
    days: int
    url: str


class Overview(msgspec.Struct):
    documents: int = 0
    blocks: int = 0
    gone: int = 0  # deleted or unshared, and counted nowhere else
    by_owner: dict[str, int] = {}
    by_age: dict[str, int] = {}
    untouched: list[Untouched] = []


def uses_of(term: str, documents: Iterable[MirroredDocument]) -> Uses:
    """Case and width do not matter. A Latin word counts only as a whole word."""
    folded = fold(term.strip())
    before, after = (r"(?<![a-z0-9])", r"(?![a-z0-9])")
    is_word = [bool(re.match("[a-z0-9]", edge)) for edge in (folded[0], folded[-1])]
    pattern = re.compile(before * is_word[0] + re.escape(folded) + after * is_word[1])
    by_document = []
    for document in documents:
        entry, places = document.card.entry, []
        for section, block in document.sections():
            text = entry.title if block.type == "page" else block.text
            if matches := list(pattern.finditer(fold(text))):
                shown = excerpt(text, *matches[0].span())
                places.append(Place(entry.title, section, shown, len(matches), block.url_in(entry.url)))
        by_document += [places] if places else []
    by_document.sort(key=lambda places: -sum(place.count for place in places))
    places = [place for places in by_document for place in places]
    return Uses(term, sum(place.count for place in places), len(by_document), places)


def overview_of(documents: Iterable[MirroredDocument], now: datetime, stale_days: int) -> Overview:
    overview = Overview(by_age=dict.fromkeys(AGES, 0))
    owners: Counter[str] = Counter()
    for document in documents:
        card, days = document.card, document.days_old(now)
        if card.entry.absence:
            overview.gone += 1
            continue
        overview.documents += 1
        overview.blocks += card.blocks
        owners[card.owner] += 1
        overview.by_age[AGES[-1 if days is None else bisect(_AGE_DAYS, days)]] += 1
        if days is not None and days >= stale_days:
            overview.untouched.append(Untouched(card.entry.title, card.owner, days, card.entry.url))
    overview.by_owner = dict(owners.most_common())
    overview.untouched.sort(key=lambda each: -each.days)
    return overview
