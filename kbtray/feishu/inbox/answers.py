"""This module holds the job that answers a question with the best notes. A question that gets none becomes a note."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import islice, takewhile

from kbtray.context import Context
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.api.refusals import SetupError
from kbtray.feishu.inbox.arrivals import saving_job
from kbtray.feishu.inbox.job_kinds import Question
from kbtray.feishu.inbox.message import Message
from kbtray.feishu.inbox.questions import is_users_direct_message, query_in
from kbtray.feishu.inbox.replying import may_reply, reply_id, send_reply
from kbtray.feishu.sending import Line, link_line, text_line
from kbtray.index.indexer import Indexer
from kbtray.index.job_kinds import IndexOrder
from kbtray.index.search.query import Query
from kbtray.index.search.results import Hit
from kbtray.index.search.searcher import HYBRID
from kbtray.index.search.visible import visibility_filters
from kbtray.privacy import Destination, may_send
from kbtray.processes import ipc
from kbtray.vault.note import Note

_MOST_NOTES = 5


def answer(context: Context, note_id: str, question: Question) -> None:
    """Answer a question once, or else save it.

    An answer is recorded in the vault's log of saved ids, which other computers read and which outlasts the ledger.
    """
    vault, message = context.vault, question.arrival.message
    if vault.knows(note_id) or vault.knows(reply_id(message)):
        return
    try:
        is_answered = _reply(context, question)
    except KbtrayError as error:
        seconds = error.seconds if isinstance(error, WaitError) else 0
        if isinstance(error, PassingError | WaitError) and may_reply(context, message, after=seconds):
            raise
        context.ledger.add(saving_job(question.arrival))
        if isinstance(error, SetupError):
            raise
        return
    if is_answered:
        vault.saved_ids.add(reply_id(message))
    else:
        context.ledger.add(saving_job(question.arrival))


def _reply(context: Context, question: Question) -> bool:
    """Reply to a question if it is still due a reply, and return whether it now has its answer."""
    message = question.arrival.message
    query = query_in(message) or ""
    refusal = _refusal(query)
    if question.has_reply:
        return not refusal
    if not _may_answer(context, message):
        return False
    lines = [text_line(refusal), text_line(tr("Your message is saved as a note."))] if refusal else []
    send_reply(context, message, lines or _answer_to(context, query), bulk=False)
    return not refusal


def _may_answer(context: Context, message: Message) -> bool:
    return may_reply(context, message) and is_users_direct_message(context.settings.feishu, message)


def _refusal(query: str) -> str:
    try:
        Query.parse(query)
    except KbtrayError as error:
        return str(error)
    return ""


def _answer_to(context: Context, query: str) -> list[Line]:
    if not query:
        return [text_line(tr("To search your notes, write some words after the question mark."))]
    lines = []
    for number, (hit, note) in enumerate(islice(_matches(context, query), _MOST_NOTES), 1):
        lines += [text_line(""), text_line(f"{number}. {note.title}", bold=True)]
        lines += [text_line(hit.snippet)] if hit.snippet not in ("", note.title) else []
        lines += [link_line(hit.moment or note.source)] if note.source else []
    if lines:
        return lines[1:]
    lines, allowed = [text_line(tr("Nothing found."))], context.settings.reviews
    # This depends on the settings alone. Whether a withheld note matches must not show.
    if not (allowed.send_private and allowed.send_own_files):
        lines.append(text_line(tr("Notes that your settings keep from Feishu were not searched.")))
    return lines


def _matches(context: Context, query: str) -> Iterator[tuple[Hit, Note]]:
    """Yield the notes that match and may go to the chat, the best first. Each is judged by its file as it is now."""
    indexer = context.shared(Indexer)
    try:
        ipc.call(context.folders.data, ipc.ENGINE, "flush")
    except ipc.NotRunningError:  # A command is the engine, so nothing has been following the vault.
        indexer.sync(IndexOrder(), lambda: None)

    def sendable(path: str) -> Note | None:
        notes = context.vault.read_all([path])
        return next((note for note in notes if may_send(context, note, Destination.CHAT)), None)

    filters = visibility_filters(context.settings.reviews)
    may_know = cache(lambda path: bool(sendable(path)))
    ask = partial(indexer.searcher.listing, query, mode=HYBRID, filters=filters, may_know=may_know)
    hits = indexer.searcher.all_rows(ask(limit=4 * _MOST_NOTES), ask)
    for hit in takewhile(lambda hit: not hit.is_guess, hits):
        if note := sendable(hit.path):
            yield hit, note
