"""This module polls every chat once, for the poller's thread or for `kbtray feishu poll`. It runs in the engine."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from kbtray.context import Context
from kbtray.core.errors import NO_CONNECTION, ErrorCode, KbtrayError, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.api.client import client_of
from kbtray.feishu.inbox import job_kinds
from kbtray.feishu.inbox.direct import follow_user
from kbtray.feishu.inbox.history import ChatReader, Depth, forget
from kbtray.feishu.inbox.message import Message
from kbtray.feishu.inbox.notes import scan_once
from kbtray.jobs.kinds import JobState
from kbtray.jobs.state import StateKey
from kbtray.settings.feishu import FeishuSettings


class PollResult(msgspec.Struct, frozen=True):
    """A PollResult tells `kbtray feishu poll`, which may be another process, what its job found."""

    news: list[str] = []  # the ids of the messages' notes
    problems: list[str] = []


CHAT_NAMES = StateKey("feishu.chat_names", dict[str, str], {})  # by chat id
LAST_POLL = StateKey("feishu.last_poll", PollResult, PollResult())
_CURABLE = (ErrorCode.FEISHU_QUOTA, ErrorCode.FEISHU_SETUP, ErrorCode.KEYCHAIN, *NO_CONNECTION)

_one_at_a_time = threading.Lock()


@dataclass
class PollRound:
    """A PollRound collects what one poll of all the chats has found, and what went wrong."""

    news: list[Message] = field(default_factory=list)
    errors: list[KbtrayError] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # the errors, with the names of their chats
    chats_read: int = 0


def poll_chats(
    context: Context, depth: Depth, heard_threads: Mapping[str, Mapping[str, int]] | None = None
) -> PollRound:
    """Poll each chat. One chat's failure does not stop the others, unless it means that all must wait."""
    outcome, client = PollRound(), client_of(context)
    with _one_at_a_time:
        try:
            if depth is Depth.ON_REQUEST:
                client.budget.allow_probe()
            client.access.token()
        except KbtrayError as error:
            return PollRound(errors=[error], problems=[str(error)])
        with suppress(KbtrayError):  # The groups are read even if the settings cannot be written.
            follow_user(context)
        for chat_id in context.settings.feishu.inbox_chats:
            reader = ChatReader(context, chat_id)
            try:
                reader.catch_up(depth, (heard_threads or {}).get(chat_id, {}))
                outcome.chats_read += 1
            except KbtrayError as error:
                outcome.errors.append(error)
                name = context.state.get(CHAT_NAMES).get(chat_id) or chat_id
                outcome.problems.append(str(error) if isinstance(error, WaitError) else f"{name}: {error}")
                if isinstance(error, WaitError):
                    break
            finally:
                outcome.news += reader.news
    return outcome


def resume_jobs(context: Context, *, on_request: bool) -> None:
    """Queue the failed jobs again now that Feishu answers: all if the user asked, or else those that this may cure."""
    jobs = context.ledger.unfinished(*job_kinds.FOR_MESSAGES)
    jobs = [job for job in jobs if job.error and job.state is not JobState.RUNNING]
    if jobs := [job for job in jobs if on_request or job.code in _CURABLE]:
        context.ledger.add(*jobs)


def poll_on_request(context: Context, _: str, order: job_kinds.PollOrder) -> None:
    """Poll for `kbtray feishu poll`, and leave the result where that command reads it."""
    if order.full:
        for chat_id in context.settings.feishu.inbox_chats:
            forget(context, chat_id)
    scan_once(context.vault)
    outcome = poll_chats(context, Depth.ON_REQUEST)
    if not (outcome.errors or context.settings.feishu.inbox_chats):
        outcome.problems.append(no_chats(context.settings.feishu))
    if outcome.chats_read:
        resume_jobs(context, on_request=True)
    news = list(dict.fromkeys(message.note_id for message in outcome.news))
    context.state.set(LAST_POLL, PollResult(news, outcome.problems))


def no_chats(settings: FeishuSettings) -> str:
    if settings.direct_messages and settings.user_id:  # Feishu names that chat only in an event.
        return tr(
            "kbtray has not heard from you yet. Send the bot a message while the tray or the daemon is running. "
            "Your earlier ones are then read too."
        )
    return tr(
        "No Feishu chat is chosen. Tick one on the settings page “Feishu inbox”, or run: kbtray feishu login"
    )
