"""This module has the job that brings in the books whose marks have changed in WeRead."""

import itertools
import re
import sys
import time
from collections.abc import Iterable
from datetime import date

from kbtray.capture.books.book import LOCATION, Book, Mark, Place
from kbtray.capture.books.feature import VIA_WEREAD, WEREAD
from kbtray.capture.books.job_kinds import WeReadOrder
from kbtray.capture.books.saving import is_deleted, save_book
from kbtray.capture.books.weread.gateway import Gateway, KeyRefusedError
from kbtray.capture.books.weread.replies import Chapter, Located, Notebook, Thought
from kbtray.capture.books.weread.source import Progress, progress_key
from kbtray.context import Context
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.events import SourceChanged
from kbtray.jobs.state import StateKey
from kbtray.net.http_client import service_session
from kbtray.text.folding import one_line
from kbtray.vault.identity import origin_id

_STAMP = StateKey("weread.stamp.{}.{}", str, "")  # by vault and book, as the book was when it was last saved
_AWAY = StateKey[list[Notebook]]("weread.away.{}", list[Notebook], [])  # by vault; their notes are gone
_RANGE = re.compile(r"(\d{1,12})-(\d{1,12})")
_MOST_OUTAGES = 3  # in one sync, after which the gateway is taken to be down
_YEAR_3000 = 32_503_680_000


def sync(context: Context, _: str, order: WeReadOrder) -> None:
    """Save each book that has changed. This is the handler of `SYNC_WEREAD` jobs.

    The first page lists the latest books, and counts the marks of all. While it stays the same, so has everything.
    """
    if not (order.asked or WEREAD.is_on(context.settings)):
        return
    state, key, away = context.state, progress_key(context), _AWAY.of(context.vault.cache_folder.name)
    with service_session() as session:
        gateway = Gateway(context, session)
        first = next(pages := gateway.notebooks())
        counts = f"{first.total_book_count} {first.total_note_count}"
        head = origin_id("weread", " ".join([counts, *(each.stamp for each in first.books)]))
        before = state.get(key)
        if head == before.head:  # A note may have come back from the trash, or arrived from another computer.
            notebooks, count = state.get(away), before.books
        else:
            listed = {each.book_id: each for page in itertools.chain([first], pages) for each in page.books}
            notebooks, count = list(listed.values()), len(listed)
        added, gone = _save_changed(context, gateway, notebooks)
    state.set(away, gone)
    state.set(key, Progress(head, time.time(), count, added, gateway.wants_upgrade))
    context.events.publish(SourceChanged())


def _save_changed(
    context: Context, gateway: Gateway, notebooks: Iterable[Notebook]
) -> tuple[int, list[Notebook]]:
    """Return how many marks were added, and the books whose notes are gone. One bad book holds up no other."""
    added, gone, failures = 0, [], list[KbtrayError]()
    for notebook in notebooks:
        stamp = _STAMP.of(context.vault.cache_folder.name, str(notebook.book_id))
        if context.state.get(stamp) == notebook.stamp:
            continue
        if is_deleted(context.vault, _note_id(notebook)):
            gone.append(notebook)
            continue
        try:
            added += save_book(context, _fetch(gateway, notebook))
            context.state.set(stamp, notebook.stamp)
        except (WaitError, KeyRefusedError):
            raise
        except KbtrayError as error:
            kind = PassingError if isinstance(error, PassingError) else KbtrayError
            failures.append(kind(f"{_title(notebook)}: {error}"))
            if sum(isinstance(each, PassingError) for each in failures) == _MOST_OUTAGES:
                raise
        context.give_way()
    if failures:
        raise failures[0]
    return added, gone


def _fetch(gateway: Gateway, notebook: Notebook) -> Book:
    book_id = str(notebook.book_id)
    highlights = gateway.highlights(book_id) if notebook.note_count else None
    thoughts = list(gateway.thoughts(book_id)) if notebook.review_count else []
    underlines, listed = (highlights.updated, highlights.chapters) if highlights else ([], [])
    chapters = {each.chapter_uid: each for each in (*_chapters_named_by(thoughts), *listed)}
    if any(each.chapter_uid and each.chapter_uid not in chapters for each in (*underlines, *thoughts)):
        chapters |= {each.chapter_uid: each for each in gateway.chapters(book_id)}
    words: list[tuple[Located, str | None, str | None]] = [(each, each.mark_text, "") for each in underlines]
    words += [(each, each.abstract, each.content) for each in thoughts]
    words.sort(key=lambda each: each[0].create_time or 0)
    marks = [_mark(found, text or "", thought or "", chapters) for found, text, thought in words]
    return Book(_note_id(notebook), _title(notebook), one_line(notebook.book.author or ""), VIA_WEREAD, marks)


def _chapters_named_by(thoughts: Iterable[Thought]) -> list[Chapter]:
    return [
        Chapter(chapter_uid=each.chapter_uid, chapter_idx=each.chapter_idx, title=each.chapter_name)
        for each in thoughts
        if each.chapter_uid and each.chapter_name and each.chapter_idx is not None
    ]


def _mark(found: Located, text: str, thought: str, chapters: dict[int, Chapter]) -> Mark:
    """Return a mark. A thought on a chapter closes that chapter, and one on the whole book opens the note."""
    uid, seconds = found.chapter_uid or 0, found.create_time or 0
    chapter = chapters.get(uid) or Chapter(chapter_uid=uid, chapter_idx=uid or -1)
    span = _RANGE.fullmatch(found.range or "")
    place = Place(f"{LOCATION}{abs(uid)}:", int(span[1]), int(span[2])) if span else None
    day = date.fromtimestamp(seconds) if 0 < seconds < _YEAR_3000 else None
    order = (chapter.chapter_idx, uid, place.start if place else sys.maxsize)
    return Mark(text, thought, place, day, one_line(chapter.title or ""), order)


def _note_id(notebook: Notebook) -> str:
    return origin_id("weread", str(notebook.book_id))


def _title(notebook: Notebook) -> str:
    return one_line(notebook.book.title or str(notebook.book_id))
