"""This module counts the mirrored documents by owner and age, and counts the uses of a term in them."""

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
    """A Place is one block in which a term occurs, with an excerpt and a link to it."""

    document: str
    section: str
    text: str
    count: int
    url: str


class Uses(msgspec.Struct):
    """Uses says how often a term occurs, in how many documents, and where."""

    term: str
    count: int = 0
    documents: int = 0
    places: list[Place] = []


class Untouched(msgspec.Struct, frozen=True):
    """An Untouched document has not been changed for a long time."""

    document: str
    owner: str
    days: int
    url: str


class Overview(msgspec.Struct):
    """An Overview holds the totals that the statistics show when no term is given."""

    documents: int = 0
    blocks: int = 0
    gone: int = 0  # deleted or unshared, and counted nowhere else
    by_owner: dict[str, int] = {}
    by_age: dict[str, int] = {}
    untouched: list[Untouched] = []


def uses_of(term: str, documents: Iterable[MirroredDocument]) -> Uses:
    """Find a term, whatever its case and width. A Latin word counts only as a whole word."""
    folded = fold(term.strip())
    before = r"(?<![a-z0-9])" if re.match("[a-z0-9]", folded[0]) else ""
    after = r"(?![a-z0-9])" if re.match("[a-z0-9]", folded[-1]) else ""
    pattern = re.compile(before + re.escape(folded) + after)
    by_document = []
    for document in documents:
        entry, places = document.record.entry, []
        for section, block in document.sections():
            text = entry.title if block.type == "page" else block.text
            if matches := list(pattern.finditer(fold(text))):
                shown = excerpt(text, *matches[0].span())
                places.append(Place(entry.title, section, shown, len(matches), block.url_in(entry.url)))
        if places:
            by_document.append(places)
    by_document.sort(key=lambda places: -sum(place.count for place in places))
    places = [place for places in by_document for place in places]
    return Uses(term, sum(place.count for place in places), len(by_document), places)


def overview_of(documents: Iterable[MirroredDocument], now: datetime, stale_days: int) -> Overview:
    overview = Overview(by_age=dict.fromkeys(AGES, 0))
    owners: Counter[str] = Counter()
    for document in documents:
        record, days = document.record, document.days_old(now)
        if record.entry.absence:
            overview.gone += 1
            continue
        overview.documents += 1
        overview.blocks += record.blocks
        owners[record.owner] += 1
        overview.by_age["unknown" if days is None else AGES[bisect(_AGE_DAYS, days)]] += 1
        if days is not None and days >= stale_days:
            overview.untouched.append(Untouched(record.entry.title, record.owner, days, record.entry.url))
    overview.by_owner = dict(owners.most_common())
    overview.untouched.sort(key=lambda each: -each.days)
    return overview
