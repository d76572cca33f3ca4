"""This module declares the jobs that keep the search index current."""

from kbtray.features import Feature

FEATURE = Feature(job_kinds="kbtray.index.job_kinds")
