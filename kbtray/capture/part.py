"""Capture's jobs and sources."""

from functools import partial

from kbtray.capture import intake, pages
from kbtray.context import Context
from kbtray.jobs.kinds import JobKind, Lane
from kbtray.part import Part


def capture_part(context: Context) -> Part:
    kinds = [
        JobKind(
            intake.PAGE,
            Lane.FRESH,
            partial(pages.capture_page, context),
            on_failure=partial(pages.record_failure, context),
            at_once=48,
            per_host=6,
            time_limit=300,
        ),
        JobKind(intake.TEXT, Lane.ENGINE, lambda job: intake.write_text(context, intake.Capture.of(job))),
    ]
    return Part(kinds)
