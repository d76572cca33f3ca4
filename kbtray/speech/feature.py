"""This module declares the transcription of speech. Its kinds of job are in `jobs.shared_kinds`."""

from kbtray.features import Feature

FEATURE = Feature(schedules=["kbtray.speech.workspace:prune"])
