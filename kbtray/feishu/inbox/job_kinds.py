"""This module declares the inbox's jobs. Each but `POLL` has the id of a message's note as its key."""

from dataclasses import replace

import msgspec

from kbtray.feishu.inbox.message import Attachment, Message
from kbtray.jobs.kinds import AnyKind, JobKind, Lane


class PollOrder(msgspec.Struct, frozen=True):
    """A PollOrder is a request from `kbtray feishu poll`."""

    full: bool = False  # whether to read each chat's whole history again


class Arrival(msgspec.Struct, frozen=True, omit_defaults=True):
    """An Arrival is a message that is to become a note, with the way in which it came."""

    message: Message
    is_backlog: bool = False  # It is from a chat's first reading, and was not sent since.


class Downloads(msgspec.Struct, frozen=True):
    """These are the images and files to fetch for one message."""

    message_id: str  # For what is inside a forwarded bundle, this is the bundle's own id.
    attachments: list[Attachment]
    is_backlog: bool


class Reaction(msgspec.Struct, frozen=True):
    """A Reaction names the message that is to be marked as saved."""

    message_id: str


class Confirmation(msgspec.Struct, frozen=True):
    """A Confirmation names the message that the bot is to reply to, once it knows what became of it."""

    message: Message  # without its content
    queued_at: float  # 0 if the reply is not to wait for slow links


class Question(msgspec.Struct, frozen=True):
    """A Question is a message that the bot is to answer. It becomes a note only if that cannot be done."""

    arrival: Arrival
    has_reply: bool = False  # The history shows that the bot has replied, perhaps from another computer.


POLL = JobKind("feishu_poll", PollOrder, Lane.ENGINE, "kbtray.feishu.inbox.rounds:poll_on_request")
MESSAGE = JobKind("feishu_message", Arrival, Lane.ENGINE, "kbtray.feishu.inbox.notes:save_message")
# These two write notes as well. They queue apart, so that neither holds up a message that has just been sent.
BACKLOG = replace(MESSAGE, name="feishu_backlog")
BUNDLE = replace(MESSAGE, name="feishu_bundle", at_once=2)  # Reading one takes an API call.
DOWNLOAD = JobKind(
    "feishu_download", Downloads, Lane.ENGINE, "kbtray.feishu.inbox.downloads:download_attachments", at_once=3
)
REACTION = JobKind("feishu_reaction", Reaction, Lane.ENGINE, "kbtray.feishu.inbox.downloads:react")
CONFIRMATION = JobKind(
    "feishu_confirmation", Confirmation, Lane.ENGINE, "kbtray.feishu.inbox.confirmations:confirm"
)
QUESTION = JobKind("feishu_question", Question, Lane.ENGINE, "kbtray.feishu.inbox.answers:answer")

SAVING = (MESSAGE, BACKLOG, BUNDLE)
FOR_MESSAGES: tuple[AnyKind, ...] = (*SAVING, DOWNLOAD, REACTION, QUESTION, CONFIRMATION)
