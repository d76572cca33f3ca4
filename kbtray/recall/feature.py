from collections.abc import Callable
from datetime import date, datetime

from kbtray.context import Context
from kbtray.feature import Feature
from kbtray.index.search.searcher import Searcher
from kbtray.jobs.kinds import JobKind, Lane
from kbtray.jobs.ledger import Job
from kbtray.recall.schedules import SCHEDULED_REVIEW, SUMMARY, queue_reviews, queue_summaries


def recall_feature(context: Context, searcher: Callable[[], Searcher]) -> Feature:
    def summarise(job: Job) -> None:
        from kbtray.recall.summaries import summarising

        summarising.summarise(context, searcher(), job.key)

    def review(job: Job) -> None:
        from kbtray.recall.digests import writing

        writing.write_scheduled(context, searcher(), job, datetime.now().astimezone())

    return Feature(
        [
            JobKind(SUMMARY, Lane.BACKGROUND, summarise, awaited=False),
            JobKind(SCHEDULED_REVIEW, Lane.BACKGROUND, review, awaited=False),
        ],
        schedules=[
            lambda: queue_summaries(context, datetime.now().astimezone()),
            lambda: queue_reviews(context, date.today()),
        ],
    )
