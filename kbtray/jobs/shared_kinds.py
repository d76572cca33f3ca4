"""These kinds of job are queued by one feature and run by another, so they lie below both."""

import msgspec

from kbtray.jobs.kinds import JobKind, Lane, NoPayload


class Post(msgspec.Struct, frozen=True):
    """A Post is a review to send to the Feishu group."""

    text: str  # The first line is the title.
    notes: list[str] = []  # the ids or paths of the notes that it quotes


SEND_TO_FEISHU = JobKind("feishu_send", Post, Lane.ENGINE, "kbtray.feishu.sending:send")
DESCRIBE_IMAGES = JobKind(
    "describe_images", NoPayload, Lane.ENGINE, "kbtray.feishu.inbox.pictures:describe_images"
)
SUMMARY = JobKind(
    "summary",
    NoPayload,
    Lane.BACKGROUND,
    "kbtray.recall.summaries.summarising:summarise",
    is_awaited=False,
    is_quiet=True,
)
