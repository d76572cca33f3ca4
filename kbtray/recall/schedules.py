"""Noticing what has come due. This runs in the engine once a minute, so it reads no note."""

from datetime import date, datetime, timedelta
from typing import Any

from kbtray.context import Context
from kbtray.jobs.ledger import Job
from kbtray.recall.periods import MONTH, WEEK, Period
from kbtray.vault.identity import origin_id
from kbtray.vault.note import FAILED, PENDING, REVIEW
from kbtray.vault.schedule_owner import is_keeper

SUMMARY, SCHEDULED_REVIEW = "summary", "review"  # kinds of job
_STILL_NEW = timedelta(days=7)
_TWIN_SECONDS = 60  # to hear whether another computer has made the same note, so that only one summarises it
_MOST_MISSED = 6
_SETTLE_SECONDS = 180  # after waking, the inbox and the sync tool first bring in what came meanwhile

State = dict[str, Any]


def queue_summaries(context: Context, now: datetime) -> None:
    """Follows this computer's log of saved ids, so each capture is summarised once, and only here."""
    vault, ledger = context.vault, context.ledger
    fact = f"summaries.{vault.cache_folder.name}"
    before = ledger.recall(fact)
    saved, offset = vault.saved_ids.own_after(before["offset"] if before else 0)
    if not before or offset < before["offset"]:
        recent = vault.catalogue.collected((now - _STILL_NEW).timestamp(), float("inf"))
        saved = sorted({entry.id for entry in recent}.intersection(saved))
    ids = list(dict.fromkeys((before["waiting"] if before else []) + saved))
    unfinished = set()
    if ids and context.settings.reviews.summaries:
        unfinished = {
            entry.id for status in (PENDING, FAILED, REVIEW) for entry in vault.catalogue.with_status(status)
        }
        unfinished |= {job.key for job in ledger.about(ids) if not job.error}  # such as an attachment's text
        if ready := [Job(SUMMARY, note_id) for note_id in ids if note_id not in unfinished]:
            ledger.add(*ready, delay=_TWIN_SECONDS if vault.saved_ids.has_company() else 0)
    if (after := {"offset": offset, "waiting": [each for each in ids if each in unfinished]}) != before:
        ledger.remember(fact, after)


def review_id(kind: str, period: Period) -> str:
    return origin_id("digest", f"{kind}:{period.name}")


def queue_reviews(context: Context, today: date) -> None:
    settings = context.settings.reviews
    for kind, unit, is_on in (("weekly", WEEK, settings.weekly), ("monthly", MONTH, settings.monthly)):
        fact = f"reviews.due.{kind}.{context.vault.cache_folder.name}"
        before = context.ledger.recall(fact)
        after = _queue_missed(context, kind, Period.holding(unit, today).previous, before) if is_on else None
        if after != before:
            context.ledger.remember(fact, after)


def _queue_missed(context: Context, kind: str, latest: Period, state: State | None) -> State:
    """The state looks no further ahead than today, so a clock that was wrong for a while holds nothing up."""
    vault, periods = context.vault, [latest]
    # Switching on does not write up the past.
    first = min(state["first"], latest.name) if state else latest.name
    while len(periods) < _MOST_MISSED and periods[0].name > first:
        periods.insert(0, periods[0].previous)
    tried, counts = state["tried"] if state else {}, {}
    for period in periods:
        if vault.knows(note_id := review_id(kind, period)):
            continue
        # A period that had nothing to review is tried again when notes come late, from the inbox or a sync tool.
        since, until = period.anywhere
        count = len(vault.catalogue.collected(since.timestamp(), until.timestamp()))
        if count and count != tried.get(period.name):
            if not is_keeper(vault):
                continue
            payload = {"kind": kind, "period": period.name, "is_latest": period == latest}
            context.ledger.add(Job(SCHEDULED_REVIEW, note_id, payload), delay=_SETTLE_SECONDS)
        counts[period.name] = count
    return {"first": first, "tried": counts}
