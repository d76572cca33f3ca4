"""This module declares the summaries and the scheduled reviews."""

from kbtray.features import Feature

FEATURE = Feature(
    job_kinds="kbtray.recall.schedules",
    schedules=["kbtray.recall.schedules:queue_summaries", "kbtray.recall.schedules:queue_reviews"],
)
