"""This module queues a job for each new message, whether a poll or an event brought it. It is then safe on disk."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.feishu.api.client import client_of
from kbtray.feishu.inbox import job_kinds, unfinished
from kbtray.feishu.inbox.cards import needs_a_call
from kbtray.feishu.inbox.job_kinds import Arrival, Confirmation, Question
from kbtray.feishu.inbox.message import Message
from kbtray.feishu.inbox.questions import is_users_direct_message, query_in
from kbtray.feishu.inbox.replying import may_reply, reply_id
from kbtray.feishu.inbox.writer import UNFINISHED
from kbtray.jobs.kinds import Job
from kbtray.jobs.state import StateKey
from kbtray.vault.note import Note
from kbtray.vault.store import Vault

SENDER_NAMES = StateKey("feishu.names", dict[str, str], {})  # by open_id


def accept(
    context: Context, messages: Sequence[Message], *, is_backlog: bool = False, is_event: bool = False
) -> list[Message]:
    """Queue the messages that are new, edited or fuller than before, and return those."""
    settings = context.settings.feishu
    since = start_ms(settings.since)
    wanted = [each for each in messages if each.is_wanted and not 0 < each.created_ms < since]
    _learn_names(context, wanted)
    queued = _queued_ranks(context, wanted)
    replied_to = {each.parent_id for each in messages if each.sender_id == settings.app_id}
    news, jobs = [], []
    for message in wanted:
        is_queued = message.note_id in queued
        is_repeat = is_queued and _rank(message) <= queued[message.note_id]
        if not is_repeat and _is_news(context, message, is_backlog):
            news.append(message)
            arrival, has_reply = Arrival(message, is_backlog), message.id in replied_to
            # If the vault is away, only an event shows that a message is new, since a poll reads old ones again.
            is_new = not is_queued and _is_unsaved(context.vault, message, if_away=is_event)
            jobs += _jobs_for(context, arrival, is_new=is_new, has_reply=has_reply)
    if jobs:
        context.ledger.add(*jobs)
    return news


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


def _queued_ranks(context: Context, messages: Iterable[Message]) -> dict[str, tuple[int, bool]]:
    """Return by note id the rank of the best copy of each message that is in the ledger already."""
    keys, ledger = [message.note_id for message in messages], context.ledger
    arrivals = [job_kinds.MESSAGE.payload_of(job) for job in ledger.about(keys, *job_kinds.SAVING)]
    arrivals += [job_kinds.QUESTION.payload_of(job).arrival for job in ledger.about(keys, job_kinds.QUESTION)]
    best_last = sorted((arrival.message for arrival in arrivals), key=_rank)
    return {message.note_id: _rank(message) for message in best_last}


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
            # A question that was answered may since have been edited into something to save.
            return not vault.knows(reply_id(message)) or query_in(message) is None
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


def _is_unsaved(vault: Vault, message: Message, *, if_away: bool) -> bool:
    try:
        return not vault.knows(message.note_id)
    except KbtrayError:
        return if_away


def _jobs_for(context: Context, arrival: Arrival, *, is_new: bool, has_reply: bool) -> list[Job]:
    """Return the jobs for a message. They are queued in one step, so a crash cannot lose its reply or double it."""
    settings, message = context.settings.feishu, arrival.message
    is_asked = is_users_direct_message(settings, message) and query_in(message) is not None
    # Even with replies off, only that job can tell whether a question was answered while they were on.
    if is_asked and _is_unsaved(context.vault, message, if_away=True):
        return [job_kinds.QUESTION.job(message.note_id, Question(arrival, has_reply))]
    if arrival.is_backlog or has_reply or not (is_new and may_reply(context, message)):
        return [saving_job(arrival)]
    confirmation = Confirmation(message.without_content(), client_of(context).clock.now())
    return [saving_job(arrival), job_kinds.CONFIRMATION.job(message.note_id, confirmation)]


def saving_job(arrival: Arrival) -> Job:
    if needs_a_call(arrival.message):
        return job_kinds.BUNDLE.job(arrival.message.note_id, arrival)
    kind = job_kinds.BACKLOG if arrival.is_backlog else job_kinds.MESSAGE
    return kind.job(arrival.message.note_id, arrival)


def _learn_names(context: Context, messages: Iterable[Message]) -> None:
    """Remember the senders' names. The history gives them, but an event does not."""
    if names := {message.sender_id: message.sender_name for message in messages if message.sender_name}:
        context.state.set(SENDER_NAMES, context.state.get(SENDER_NAMES) | names)
