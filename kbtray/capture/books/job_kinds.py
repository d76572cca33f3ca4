"""This module declares the jobs that bring in highlights."""

import msgspec

from kbtray.capture.books.book import Book
from kbtray.jobs.kinds import JobKind, Lane, NoPayload


class WeReadOrder(msgspec.Struct, frozen=True):
    """A WeReadOrder says who wants WeRead synced."""

    asked: bool = False  # by the user, and not by the schedule


# These two are keyed by a hash of what they hold, so that a second export does not replace one that is waiting.
BOOK = JobKind("book", Book, Lane.BACKGROUND, "kbtray.capture.books.saving:save_imported")
STORED_ARTICLES = JobKind(
    "stored-articles", NoPayload, Lane.BACKGROUND, "kbtray.capture.imports.stored_articles:save_articles"
)

SYNC_WEREAD = JobKind("weread", WeReadOrder, Lane.BACKGROUND, "kbtray.capture.books.weread.sync:sync")
