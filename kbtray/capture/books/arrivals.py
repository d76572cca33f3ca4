"""This module tells which of a book's highlights and thoughts have come in before, so that a deleted one stays deleted.

Each has ids, which the vault logs. They are made of its words and its place, since no export has ids of its own.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from kbtray.capture.books.book import Book, Mark, Place, are_at_one_place
from kbtray.capture.books.passages import Passage, plain, wording
from kbtray.vault.identity import origin_id


def highlight_id(note_id: str, text: str, repeat: int = 0) -> str:
    """Return the id of a highlight. `repeat` counts the other places at which the same words came in earlier."""
    return origin_id("highlight", f"{note_id}:{repeat}:{wording(text)}")


def thought_id(note_id: str, subject: str, thought: str) -> str:
    """Return the id of a thought. Its subject is the text that it is about, or else its place."""
    return origin_id("thought", f"{note_id}:{wording(subject)}:{wording(thought)}")


class Arrivals:
    """Arrivals answers from the log, and collects in `ids` what is to be logged once the note is saved.

    `altered` has the note's passages that have lost their marks or their label. They count as logged, since a
    computer may have the note without the log.
    """

    def __init__(self, book: Book, is_logged: Callable[[str], bool], altered: Iterable[Passage]) -> None:
        self._book = book
        shown = {each for passage in altered for each in self._ids_shown_by(passage)}
        self._is_known: Callable[[str], bool] = lambda each: each in shown or is_logged(each)
        self._lines = {self._line_id(line) for mark in book.marks for line in mark.thought.splitlines()}
        self.ids = sorted(self._lines)
        self.places: dict[str, list[Place | None]] = defaultdict(list)  # by the highlighted words
        for mark in book.marks:
            words = wording(mark.text)
            if words and not any(are_at_one_place(mark.place, each) for each in self.places[words]):
                self.places[words].append(mark.place)
        for words, places in self.places.items():
            if len(places) > 1:  # A new place must not take the number of one that came in before it.
                places.sort(key=partial(self._is_new_place, words))

    def is_old_highlight(self, words: str, place: Place | None) -> bool:
        """Return whether these words came in at this place, or as many times at places that may have moved since.

        Two apps count places differently, and WeRead's move when a book is revised. Those in a history never do.
        """
        repeat = [are_at_one_place(place, each) for each in self.places[words]].index(True)
        placed, counted = self._placed_id(words, place), highlight_id(self._book.id, words, repeat)
        in_history = [origin_id("in history", f"{self._book.id}:{words}")] if self._book.is_history else []
        self.ids += [placed, counted, *in_history]
        return self._is_known(placed) or (
            self._is_known(counted) and not any(map(self._is_known, in_history))
        )

    def is_old_thought(self, mark: Mark, quoted: str, *, is_quote_new: bool) -> bool:
        """Kindle knows a note by its place and Readwise by its highlight, so either shows that it came in before."""
        where = f"{mark.place.unit}{mark.place.start}" if mark.place else mark.chapter
        by_place = [] if mark.text else [thought_id(self._book.id, where, mark.thought)]
        by_quote = [thought_id(self._book.id, quoted, mark.thought)] if quoted else []
        self.ids += by_place + by_quote
        return any(map(self._is_known, by_place if is_quote_new else by_place + by_quote))

    def is_from_an_app(self, line: str) -> bool:
        """Return whether a line of a comment is as an app gave it. Any other is the user's."""
        return self._line_id(line) in self._lines or self._is_known(self._line_id(line))

    def _is_new_place(self, words: str, place: Place | None) -> bool:
        return not self._is_known(self._placed_id(words, place))

    def _ids_shown_by(self, passage: Passage) -> list[str]:
        note_id, text = self._book.id, passage.text or plain(passage.reworded)
        thoughts = [passage.comment, *map(plain, passage.thoughts)]
        ids = [highlight_id(note_id, text), self._placed_id(wording(text), passage.place)]
        return ids + [thought_id(note_id, text, each) for each in thoughts]

    def _placed_id(self, words: str, place: Place | None) -> str:
        return origin_id("placed", f"{self._book.id}:{place and (place.unit, place.start)}:{words}")

    def _line_id(self, line: str) -> str:
        return origin_id("line", f"{self._book.id}:{wording(line)}")
