"""The Bitable's jobs and source."""

from kbtray.context import Context
from kbtray.feature import Feature
from kbtray.feishu.bitable.orders import CONNECT, SYNC
from kbtray.feishu.bitable.source import BitableSource
from kbtray.jobs.kinds import JobKind, Lane
from kbtray.jobs.ledger import Job


def bitable_feature(context: Context) -> Feature:
    def run_connect(job: Job) -> None:
        from kbtray.feishu.bitable.connect import connect

        connect(context, **job.payload)

    source = BitableSource(context)
    kinds = [JobKind(SYNC, Lane.ENGINE, source.run), JobKind(CONNECT, Lane.ENGINE, run_connect)]
    return Feature(kinds, [source], [source.keep_schedule])
