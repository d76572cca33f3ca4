from collections.abc import Callable
from datetime import date, datetime

from kbtray.context import Context
from kbtray.index.searcher import Searcher
from kbtray.jobs.kinds import JobKind, Lane
from kbtray.jobs.ledger import Job
from kbtray.part import Part
from kbtray.recall.schedules import SCHEDULED_REVIEW, SUMMARY, queue_reviews, queue_summaries


def recall_part(context: Context, searcher: Callable[[], Searcher]) -> Part:
    def summarise(job: Job) -> None:
        from kbtray.recall import summaries

        summaries.summarise(context, searcher(), job.key)

    def review(job: Job) -> None:
        from kbtray.recall.digests import writing

        writing.write_scheduled(context, searcher(), job, datetime.now().astimezone())

    return Part(
        [
            JobKind(SUMMARY, Lane.BACKGROUND, summarise, awaited=False),
            JobKind(SCHEDULED_REVIEW, Lane.BACKGROUND, review, awaited=False),
        ],
        schedules=[
            lambda: queue_summaries(context, datetime.now().astimezone()),
            lambda: queue_reviews(context, date.today()),
        ],
    )
