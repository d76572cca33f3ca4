"""This module queues a job for each new message, whether a poll or an event brought it. It is then safe on disk."""

from collections.abc import Iterable
from datetime import datetime

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.feishu.inbox import job_kinds, unfinished
from kbtray.feishu.inbox.cards import needs_a_call
from kbtray.feishu.inbox.job_kinds import Arrival
from kbtray.feishu.inbox.message import Message
from kbtray.feishu.inbox.writer import UNFINISHED
from kbtray.jobs.kinds import Job
from kbtray.jobs.state import StateKey
from kbtray.vault.note import Note

SENDER_NAMES = StateKey("feishu.names", dict[str, str], {})  # by open_id


def accept(
    context: Context, messages: Iterable[Message], *, is_backlog: bool = False, is_event: bool = False
) -> list[Message]:
    """Queue the messages that are new, edited or fuller than before, and return those."""
    since = start_ms(context.settings.feishu.since)
    wanted = [each for each in messages if each.is_wanted and not 0 < each.created_ms < since]
    _learn_names(context, wanted)
    jobs = context.ledger.about([message.note_id for message in wanted], *job_kinds.SAVING)
    queued: dict[str, tuple[int, bool]] = {}
    for job in jobs:
        waiting = job_kinds.MESSAGE.payload_of(job).message
        queued[job.key] = max(_rank(waiting), queued.get(job.key, (0, False)))
    arrivals = [
        Arrival(message, is_backlog)
        for message in wanted
        if (message.note_id not in queued or _rank(message) > queued[message.note_id])
        and _is_news(context, message, is_backlog)
    ]
    if arrivals:
        context.ledger.add(*map(_job, arrivals))
    return [arrival.message for arrival in arrivals]


def start_ms(since: str) -> int:
    """Return the setting `feishu.since` in milliseconds, or 0 if it is empty."""
    return int(max(datetime.fromisoformat(since), datetime(2000, 1, 1)).timestamp() * 1000) if since else 0


def is_outdated(note: Note, message: Message) -> bool:
    """Say whether the message has been edited since its note was written."""
    if not message.edited_ms or note.front.is_broken:
        return False
    try:
        return datetime.fromisoformat(note.get("modified_at")).timestamp() * 1000 < message.edited_ms - 0.5
    except ValueError:
        return True


def _rank(message: Message) -> tuple[int, bool]:
    """Return what makes one copy of a message better than another: a later edit, and then being whole."""
    return message.edited_ms, not needs_a_call(message)


def _is_news(context: Context, message: Message, is_backlog: bool) -> bool:
    """Say whether a message must be saved: it is new, was edited since its note was written, or completes that note.

    When a chat is read from its start, so does one whose note still has placeholders, since the ledger may have been
    lost with their jobs in it.
    """
    vault = context.vault
    try:
        if not vault.knows(message.note_id):
            return True
        if not (entry := vault.catalogue.entry(message.note_id)):
            return False
        note = vault.read(entry.path)
        if is_backlog and (UNFINISHED in note.body or unfinished.count_stubs(note)):
            return True
        if needs_a_call(message):
            return is_outdated(note, message) and not unfinished.has_given_up(context, message)
        return is_outdated(note, message) or unfinished.is_awaited(context, note, message)
    except KbtrayError:
        return True  # The vault is away. The job will wait for it, and look again.


def _job(arrival: Arrival) -> Job:
    if needs_a_call(arrival.message):
        return job_kinds.BUNDLE.job(arrival.message.note_id, arrival)
    kind = job_kinds.BACKLOG if arrival.is_backlog else job_kinds.MESSAGE
    return kind.job(arrival.message.note_id, arrival)


def _learn_names(context: Context, messages: Iterable[Message]) -> None:
    """Remember the senders' names. The history gives them, but an event does not."""
    if names := {message.sender_id: message.sender_name for message in messages if message.sender_name}:
        context.state.set(SENDER_NAMES, context.state.get(SENDER_NAMES) | names)
