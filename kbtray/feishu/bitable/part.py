"""The Bitable's jobs and source."""

from kbtray.context import Context
from kbtray.feishu.bitable.orders import CONNECT, SYNC
from kbtray.feishu.bitable.source import BitableSource
from kbtray.jobs.kinds import JobKind, Lane
from kbtray.jobs.ledger import Job
from kbtray.part import Part


def bitable_part(context: Context) -> Part:
    def run_connect(job: Job) -> None:
        from kbtray.feishu.bitable.connect import connect

        connect(context, **job.payload)

    source = BitableSource(context)
    kinds = [JobKind(SYNC, Lane.ENGINE, source.run), JobKind(CONNECT, Lane.ENGINE, run_connect)]
    return Part(kinds, [source], [source.keep_schedule])
