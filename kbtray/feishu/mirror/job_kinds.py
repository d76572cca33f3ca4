"""This module declares the mirror's jobs. `capture.job_kinds.FEISHU_DOCUMENT` is one more, for a copied link."""

import time
from dataclasses import replace

import msgspec

from kbtray.capture.job_kinds import FEISHU_DOCUMENT
from kbtray.context import Context
from kbtray.feishu.mirror.model import ListedDocument
from kbtray.jobs.kinds import AnyKind, Job, JobKind, Lane, NoPayload
from kbtray.jobs.state import StateKey
from kbtray.vault.identity import origin_id

_QUEUED_ON = StateKey("{}", str, "")  # the date, by the name of a daily job


class Order(msgspec.Struct, frozen=True, omit_defaults=True):
    """An Order says how to sync one root, which is the address of a document, a wiki or a folder."""

    root: str
    is_asked: bool = False  # by the user, and not by the schedule
    is_named: bool = False  # whether the user gave its address just now
    is_full: bool = False
    is_dry: bool = False
    is_as_app: bool = False  # whether to read as the app although the user has authorised more
    limit: int | None = None

    @property
    def key(self) -> str:
        return origin_id("feishu-root", self.root)

    def job(self) -> Job:
        return TREE.job(self.key, RootWork(self, self.root))


class RootWork(msgspec.Struct, frozen=True):
    """A RootWork is the payload of a sync's job: the order that it serves, and the address to show if it fails."""

    order: Order
    url: str


class DocumentWork(RootWork, frozen=True):
    """This is the work of reading one document that a listing has found."""

    entry: ListedDocument


class MediaWork(RootWork, frozen=True):
    """This is the work of fetching the images and attachments of the document that has this token."""

    token: str


class VerifyOrder(msgspec.Struct, frozen=True):
    """A VerifyOrder says which roots to compare with Feishu, and how many documents to fetch again."""

    roots: list[str]
    sample: int


_SYNC = "kbtray.feishu.mirror.sync"
TREE = JobKind("mirror-tree", RootWork, Lane.ENGINE, f"{_SYNC}.planning:list_tree")
# Six at once are enough to use five calls a second over a slow line.
DOCUMENT = JobKind("mirror-document", DocumentWork, Lane.ENGINE, f"{_SYNC}.syncer:sync_document", at_once=6)
UPLOADED_FILE = replace(DOCUMENT, name="mirror-file", at_once=1)  # Files are slow, so they queue apart.
MEDIA = JobKind("mirror-media", MediaWork, Lane.ENGINE, f"{_SYNC}.media:fetch_media", at_once=3)
REPAIR_LINKS = JobKind("mirror-links", NoPayload, Lane.ENGINE, f"{_SYNC}.syncer:repair_links")
PRUNE = JobKind("mirror-prune", NoPayload, Lane.ENGINE, f"{_SYNC}.syncer:prune")
VERIFY = JobKind("mirror-verify", VerifyOrder, Lane.ENGINE, f"{_SYNC}.verifying:verify")
RENEW_GRANT = JobKind("feishu_grant", NoPayload, Lane.ENGINE, "kbtray.feishu.setup.authorising:renew_grant")

CAUSED_BY_LISTING: tuple[AnyKind, ...] = (DOCUMENT, UPLOADED_FILE, MEDIA)
CALLING_FEISHU: tuple[AnyKind, ...] = (TREE, *CAUSED_BY_LISTING, FEISHU_DOCUMENT, RENEW_GRANT)


def root_of(job: Job) -> str:
    """Return the root that a `TREE` job serves, or a job that one has caused."""
    return TREE.payload_of(job).order.root


def queue_daily_jobs(context: Context) -> None:
    """Queue the pruning of old replies and the renewal of the user's tokens once a day, if there are any."""
    today = time.strftime("%F")
    is_needed = {
        PRUNE: (context.folders.data / "mirror").is_dir(),
        RENEW_GRANT: context.settings.feishu.as_user,
    }
    for kind in filter(is_needed.get, is_needed):
        if context.state.get(_QUEUED_ON.of(kind.name)) != today:
            context.ledger.add(kind.job())
            context.state.set(_QUEUED_ON.of(kind.name), today)
