"""The mirror's jobs and its source."""

import functools
import threading
import time
from typing import TYPE_CHECKING

from kbtray.context import Context
from kbtray.feature import Feature
from kbtray.feishu.mirror import queueing
from kbtray.feishu.mirror.source import MirrorSource
from kbtray.jobs.kinds import JobKind, Lane
from kbtray.jobs.ledger import Job
from kbtray.vault.edits import mark_failed

if TYPE_CHECKING:
    from kbtray.capture.intake import Accepted, Capture
    from kbtray.feishu.mirror.sync.syncer import Syncer

_READERS = 6  # enough to use five calls a second over a slow line


def mirror_feature(context: Context) -> Feature:
    making = threading.Lock()

    @functools.cache
    def make_syncer() -> "Syncer":
        from kbtray.feishu.mirror.sync.syncer import Syncer

        return Syncer(context)

    def syncer() -> "Syncer":
        with making:
            return make_syncer()

    def run(job: Job) -> None:
        from kbtray.feishu.mirror.sync import media, planning, verifying

        handlers = {
            queueing.TREE: planning.list_tree,
            queueing.MEDIA: media.fetch_media,
            queueing.VERIFY: verifying.verify,
        }
        handlers[job.kind](syncer(), job)

    def record_failure(job: Job, cause: str) -> None:
        if note := context.vault.find(job.key):
            mark_failed(context.vault, note.path, cause)

    def route(capture: "Capture") -> "Accepted | None":
        from kbtray.feishu.mirror.links import route_link

        return route_link(context, capture)

    def prune_daily() -> None:
        today = time.strftime("%F")
        if (context.folders.data / "mirror").is_dir() and context.ledger.recall(queueing.PRUNE) != today:
            context.ledger.add(Job(queueing.PRUNE, queueing.PRUNE))
            context.ledger.remember(queueing.PRUNE, today)

    kinds = [
        JobKind(queueing.TREE, Lane.ENGINE, run),
        JobKind(queueing.DOCUMENT, Lane.ENGINE, lambda job: syncer().sync_document(job), at_once=_READERS),
        JobKind(queueing.FILE, Lane.ENGINE, lambda job: syncer().sync_document(job)),
        JobKind(queueing.LINK, Lane.ENGINE, lambda job: syncer().save_link(job), record_failure, at_once=2),
        JobKind(queueing.MEDIA, Lane.ENGINE, run, at_once=3),
        JobKind(queueing.LINKS, Lane.ENGINE, lambda _: syncer().store.repair_links()),
        JobKind(queueing.PRUNE, Lane.ENGINE, lambda _: syncer().prune()),
        JobKind(queueing.VERIFY, Lane.ENGINE, run),
    ]
    source = MirrorSource(context)
    return Feature(kinds, [source], schedules=[source.tick, prune_daily], link_routes=[route])
