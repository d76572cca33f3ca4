"""The mirror's kinds of job, and asking for a sync. Light enough for every process to import."""

from collections.abc import Iterable

import msgspec

from kbtray.context import Context
from kbtray.jobs.ledger import Job
from kbtray.vault.identity import origin_id

TREE = "mirror-tree"  # lists one root, and queues the documents that are due
DOCUMENT = "mirror-document"
FILE = "mirror-file"  # an uploaded file, which is slow to read and so has a queue of its own
LINK = "mirror-link"  # a copied link, which does not wait behind a whole wiki
MEDIA = "mirror-media"
LINKS = "mirror-links"  # rewrites the notes that link to one that has arrived or moved
PRUNE = "mirror-prune"
VERIFY = "mirror-verify"
SYNC_KINDS = (TREE, DOCUMENT, FILE, MEDIA, LINKS)


class Order(msgspec.Struct, frozen=True, omit_defaults=True):
    """How to sync a root."""

    root: str
    is_asked: bool = False  # by the user, and not by the schedule
    is_named: bool = False  # the user gave its address just now
    is_full: bool = False
    is_dry: bool = False
    limit: int | None = None

    @property
    def key(self) -> str:
        return origin_id("feishu-root", self.root)

    def job(self) -> Job:
        return Job(TREE, self.key, {"order": msgspec.to_builtins(self), "url": self.root})


class Plan(msgspec.Struct):
    """What listing a root found."""

    documents: int = 0
    due: int = 0
    calls: int = 0  # the fewest that reading those takes
    listing_calls: int = 0
    listed_at: float = 0


def plan_of(context: Context, order: Order) -> Plan:
    return msgspec.convert(context.ledger.recall(f"mirror-plan {order.key}", {}), Plan)


def record_plan(context: Context, order: Order, plan: Plan) -> None:
    context.ledger.remember(f"mirror-plan {order.key}", msgspec.to_builtins(plan))


def subscribed_roots(context: Context) -> list[str]:
    from kbtray.feishu.mirror.links import parse_link

    return list(dict.fromkeys(parse_link(url).url for url in context.settings.mirror.subscriptions))


def queue_sync(context: Context, orders: Iterable[Order]) -> None:
    context.ledger.add(*(order.job() for order in orders))
