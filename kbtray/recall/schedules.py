"""This module queues the summaries and reviews that have come due. It runs once a minute, so it reads no note."""

from datetime import date, datetime, timedelta

import msgspec

from kbtray.context import Context
from kbtray.jobs.kinds import JobKind, Lane
from kbtray.jobs.shared_kinds import SUMMARY
from kbtray.jobs.state import StateKey
from kbtray.recall.periods import MONTH, WEEK, Period
from kbtray.vault.identity import origin_id
from kbtray.vault.note import FAILED, PENDING, REVIEW
from kbtray.vault.schedule_owner import claim_schedules

_STILL_NEW = timedelta(days=7)
_TWIN_SECONDS = 60  # Another computer may have made the same note, and only one should summarise it.
_MOST_MISSED = 6
_SETTLE_SECONDS = 180  # After waking, the inbox and the sync tool must first bring in what came meanwhile.


class ReviewOrder(msgspec.Struct, frozen=True):
    """A ReviewOrder names the review to write. Only that of the latest period is also sent to Feishu."""

    kind: str
    period: str
    is_latest: bool


class _SummaryCursor(msgspec.Struct, frozen=True):
    """This says how far the log of saved ids has been read, and which of its notes are not complete yet."""

    offset: int | None = None
    waiting: list[str] = []


class _ReviewCursor(msgspec.Struct, frozen=True):
    """This names the first period to review, and says how many notes each had when it was last tried."""

    first: str = ""
    tried: dict[str, int] = {}


SCHEDULED_REVIEW = JobKind(
    "review", ReviewOrder, Lane.BACKGROUND, "kbtray.recall.digests.writing:write_scheduled", is_awaited=False
)
_SUMMARIES = StateKey("summaries.{}", _SummaryCursor, _SummaryCursor())  # by vault
_REVIEWS = StateKey("reviews.due.{}.{}", _ReviewCursor, _ReviewCursor())  # by kind of review, and vault


def queue_summaries(context: Context, now: datetime | None = None) -> None:
    """Follow this computer's log of saved ids, so that each capture is summarised once, and only here."""
    vault, ledger = context.vault, context.ledger
    key = _SUMMARIES.of(vault.cache_folder.name)
    before = context.state.get(key)
    saved, offset = vault.saved_ids.own_after(before.offset or 0)
    if before.offset is None or offset < before.offset:
        recent = vault.catalogue.collected(((now or datetime.now()) - _STILL_NEW).timestamp(), float("inf"))
        saved = sorted({entry.id for entry in recent}.intersection(saved))
    ids = list(dict.fromkeys(before.waiting + saved))
    unfinished = set()
    if ids and context.settings.reviews.summaries:
        statuses = (PENDING, FAILED, REVIEW)
        unfinished = {entry.id for status in statuses for entry in vault.catalogue.with_status(status)}
        unfinished |= {job.key for job in ledger.about(ids) if not job.error}  # A job may yet add text.
        if ready := [SUMMARY.job(note_id) for note_id in ids if note_id not in unfinished]:
            ledger.add(*ready, delay=_TWIN_SECONDS if vault.saved_ids.has_other_computers() else 0)
    context.state.set(key, _SummaryCursor(offset, [each for each in ids if each in unfinished]))


def review_id(kind: str, period: Period) -> str:
    """Return the id of a period's review. It is the same on every computer, so the review is written once."""
    return origin_id("digest", f"{kind}:{period.name}")


def queue_reviews(context: Context, today: date | None = None) -> None:
    """Queue the weekly and monthly reviews that are switched on and have not been written."""
    settings = context.settings.reviews
    for kind, unit, is_on in (("weekly", WEEK, settings.weekly), ("monthly", MONTH, settings.monthly)):
        key, cursor = _REVIEWS.of(kind, context.vault.cache_folder.name), _ReviewCursor()
        if is_on:
            latest = Period.holding(unit, today or date.today()).previous
            cursor = _queue_missed(context, kind, latest, context.state.get(key))
        context.state.set(key, cursor)


def _queue_missed(context: Context, kind: str, latest: Period, cursor: _ReviewCursor) -> _ReviewCursor:
    """Queue the reviews up to the latest. The cursor never lies ahead, so a wrong clock holds nothing up."""
    vault, periods = context.vault, [latest]
    first = min(cursor.first or latest.name, latest.name)  # Switching on does not write up the past.
    while len(periods) < _MOST_MISSED and periods[0].name > first:
        periods.insert(0, periods[0].previous)
    counts = {}
    for period in periods:
        if vault.knows(note_id := review_id(kind, period)):
            continue
        # A period that had nothing to review is tried again when notes come late, from the inbox or a sync tool.
        since, until = period.in_any_zone
        count = len(vault.catalogue.collected(since.timestamp(), until.timestamp()))
        # An old book may have gained highlights, which only its note shows.
        count += vault.saved_highlights.has_any()
        if count and count != cursor.tried.get(period.name):
            if not claim_schedules(vault):
                continue
            order = ReviewOrder(kind, period.name, is_latest=period == latest)
            context.ledger.add(SCHEDULED_REVIEW.job(note_id, order), delay=_SETTLE_SECONDS)
        counts[period.name] = count
    return _ReviewCursor(first, counts)
