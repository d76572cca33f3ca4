"""This module works out the body of a book's note once it has a book's new marks. It touches no file.

A highlight or thought that came in before is never added again, so what the user has deleted stays deleted. One that
the note has already is not added either, so a crash before the logging doubles nothing.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from kbtray.capture.books.arrivals import Arrivals
from kbtray.capture.books.book import Book, Mark, Place, are_at_one_place
from kbtray.capture.books.ordering import Paragraph, paragraphs_of, with_new_passages
from kbtray.capture.books.passages import Passage, plain, read_words, wording, written_lines, written_marks

_STRETCH = 16  # locations, by which the passages are filed
_MOST_STRETCHES = 200
_WORD_OR_SIGN = re.compile(r"[A-Za-z0-9]+|\S")
_SENTENCE_ENDS = ".!?。！？… "


class Merge:
    """A Merge adds a book's marks to the body of its note, which may be empty."""

    def __init__(
        self, book: Book, body: str = "", is_logged: Callable[[str], bool] = lambda _: False
    ) -> None:
        self._paragraphs: list[Paragraph] = paragraphs_of(body)
        altered = [
            each.passage or read_words(each.text.rstrip())
            for each in self._paragraphs
            if not each.heading and (not each.passage or each.passage.reworded)
        ]
        self._arrivals = Arrivals(book, is_logged, altered)
        self._with_wording: dict[str, list[Passage]] = defaultdict(list)
        self._near: dict[tuple[str, int] | None, list[Passage]] = defaultdict(list)
        self._first_marks: dict[Passage, Mark] = {}  # for each passage that the book has too
        self._numbers: dict[Passage, int] = {}  # the place of each one's mark in the book's list
        self._deleted: dict[Passage, int] = {}  # the same, for those that the user has deleted or reworded
        self._fresh: set[Passage] = set()  # the highlights that are new, and not just longer
        self._before = {each.passage: _parts(each.passage) for each in self._paragraphs if each.passage}
        # What the app still has stands in its own right, however much of it another mark repeats.
        standing = [] if book.is_history else book.marks
        self._standing = {
            wording(line) for mark in standing for line in (mark.text, *mark.thought.splitlines())
        }
        for passage in self._before:
            self._file(passage)
        hosts = [self._highlight(number, mark) for number, mark in enumerate(book.marks)]
        for passage, number in self._deleted.items():  # Their thoughts must not go to their neighbours.
            self._numbers[passage] = number
            self._file(passage)
        for number, (mark, host) in enumerate(zip(book.marks, hosts, strict=True)):
            if wording(mark.thought):
                self._think(number, mark, host)

    @property
    def ids(self) -> list[str]:
        """Return the ids to log, which are those of all that the book has."""
        return self._arrivals.ids

    @property
    def passages(self) -> list[Passage]:
        """Return the passages that the book has, in reading order."""
        return sorted(
            self._first_marks, key=lambda each: (self._first_marks[each].order, each not in self._before)
        )

    @property
    def added(self) -> int:
        """Count the highlights and thoughts that are new or have grown."""
        return sum(len(_parts(each) - self._before.get(each, set())) for each in self._first_marks)

    @property
    def body(self) -> str:
        for each in self._paragraphs:
            if each.passage and _parts(each.passage) != self._before[each.passage]:
                each.text = str(each.passage) if _parts(each.passage) else ""
        chapters = {each: self._first_marks[each].chapter for each in self.passages}
        return with_new_passages(self._paragraphs, chapters)

    def _highlight(self, number: int, mark: Mark) -> Passage | None:
        """Add a mark's highlight if it is new. Return its passage, unless the user has deleted that."""
        if not (words := wording(mark.text)):
            return None
        is_old = self._arrivals.is_old_highlight(words, mark.place)
        passage = self._holder(words, mark) or self._stray(words, mark.place)
        if not passage and is_old:
            self._deleted[Passage(written_marks(mark.text), place=mark.place)] = number
            return None
        if not passage:
            if not (passage := self._extended(mark)):
                self._fresh.add(passage := Passage(chapter=mark.chapter))
            passage.marks, passage.place, passage.day = written_marks(mark.text), mark.place, mark.day
            self._first_marks[passage] = mark
            self._file(passage)
        elif mark.place and wording(passage.text) == words and mark.place != passage.place:
            passage.place = mark.place  # Another app gave only its start, and a note is found by its end.
            self._file(passage)
        self._first_marks.setdefault(passage, mark)
        self._numbers[passage] = number
        return passage

    def _holder(self, words: str, mark: Mark) -> Passage | None:
        """Return the passage that has these words already at this place."""
        for passage in self._marked_at(mark.place):
            theirs = wording(passage.text)
            if words == theirs or (theirs not in self._standing and _is_part(mark.text, passage.text)):
                return passage
        return None

    def _stray(self, words: str, place: Place | None) -> Passage | None:
        """Return the passage of these very words that another app, or an earlier edition, has placed differently."""
        for passage in self._with_wording[words]:
            theirs = passage.place
            if wording(passage.text) != words or (place and theirs and place.is_apart_from(theirs)):
                continue
            is_taken = any(are_at_one_place(theirs, each) for each in self._arrivals.places[words])
            if theirs == place or not is_taken:
                return passage
        return None

    def _extended(self, mark: Mark) -> Passage | None:
        """Return the passage that this highlight has grown from. If there are several, the first takes in the rest."""
        shorter = [
            each
            for each in self._marked_at(mark.place)
            if _is_part(each.text, mark.text) and wording(each.text) not in self._standing
        ]
        for other in shorter[1:]:
            if not other.tail.strip():
                shorter[0].thoughts += other.thoughts
                other.marks, other.thoughts = "", []
                self._first_marks.pop(other, None)
        return next(iter(shorter), None)

    def _think(self, number: int, mark: Mark, host: Passage | None) -> None:
        """Add a thought if it is new: to its highlight, or else as a passage of its own."""
        host = host or self._host_by_place(number, mark)
        quoted = mark.text or (host.text if host else "")
        is_new = not self._arrivals.is_old_thought(mark, quoted, is_quote_new=host in self._fresh)
        if not (host := host if host and host not in self._deleted else self._lone_thought_at(mark)):
            if not is_new:
                return
            self._file(host := Passage(place=mark.place, chapter=mark.chapter))
        order = (*mark.order[:-1], host.place.start) if host.place else mark.order
        self._first_marks.setdefault(host, replace(mark, order=order))
        if is_new:
            self._revise(host, mark)

    def _revise(self, passage: Passage, mark: Mark) -> None:
        """Give a passage a thought, in place of any earlier version whose every word it keeps."""
        lines = written_lines(mark.thought)
        is_covered = [self._gives_way(line, mark.thought) for line in passage.thoughts]
        covered = [line for line, is_so in zip(passage.thoughts, is_covered, strict=True) if is_so]
        if wording(plain("".join(covered))) != wording(mark.thought):
            at = is_covered.index(True) if covered else len(is_covered)
            kept = [line for line in passage.thoughts[at:] if line not in covered]
            passage.thoughts[at:] = [*lines, *kept]
            passage.day = max(filter(None, [passage.day, mark.day]), default=None)

    def _gives_way(self, written: str, thought: str) -> bool:
        """Return whether a comment's line is part of this thought, or of an earlier version of it.

        That is never so for a line of the user's own, or of another thought that the app still has.
        """
        line = plain(written)
        if wording(line) in map(wording, thought.splitlines()):
            return True
        may_be_earlier = wording(line) not in self._standing and self._arrivals.is_from_an_app(line)
        return may_be_earlier and _is_covered(line, thought)

    def _host_by_place(self, number: int, mark: Mark) -> Passage | None:
        """Return the highlight that ends at a thought's place, or else holds it. Of several, the nearest in time."""
        if mark.text:  # The user has reworded or deleted its highlight.
            return next((each for each in self._marked_at(mark.place) if each.place == mark.place), None)

        def fitness(passage: Passage) -> tuple[bool, bool, float]:
            assert mark.place and passage.place
            is_there = passage not in self._deleted
            distance = abs(self._numbers.get(passage, -1) - number + 0.25)  # The one before it wins a tie.
            return passage.place.end == mark.place.end, is_there, -distance

        return max(self._marked_at(mark.place), key=fitness, default=None)

    def _lone_thought_at(self, mark: Mark) -> Passage | None:
        """Return the passage of the thoughts at this place. Two chapters may share a name, so that is no place."""
        for each in self._filed_near(mark.place):
            if each.marks or not each.thoughts or each.place != mark.place:
                continue
            is_earlier = any(self._gives_way(line, mark.thought) for line in each.thoughts)
            if mark.place or (is_earlier and each.chapter == mark.chapter):
                return each
        return None

    def _marked_at(self, place: Place | None) -> list[Passage]:
        near = self._filed_near(place) if place else []
        return [each for each in near if each.marks and place and each.place and each.place.overlaps(place)]

    def _filed_near(self, place: Place | None) -> list[Passage]:
        return list(dict.fromkeys(each for key in _stretches(place) for each in self._near[key]))

    def _file(self, passage: Passage) -> None:
        """Make a passage quick to find, so that a book with thousands takes time in step with them."""
        self._with_wording[wording(passage.text)].append(passage)
        for key in _stretches(passage.place):
            self._near[key].append(passage)


def _parts(passage: Passage) -> set[str]:
    return set(filter(None, [passage.marks, "\n".join(passage.thoughts), passage.reworded]))


def _stretches(place: Place | None) -> Iterator[tuple[str, int] | None]:
    if not place:
        yield None
        return
    for stretch in range(place.start // _STRETCH, place.end // _STRETCH + 1)[:_MOST_STRETCHES]:
        yield place.unit, stretch


def _is_part(shorter: str, longer: str) -> bool:
    """Return whether a text stands within another as whole words, so that "art" is no part of "start"."""
    if wording(shorter) not in wording(longer):  # This is much quicker, and nearly always settles it.
        return False
    part, whole = (" ".join(filter(None, map(wording, _WORD_OR_SIGN.findall(x)))) for x in (shorter, longer))
    return f" {part} " in f" {whole} "


def _is_covered(earlier: str, later: str) -> bool:
    """Return whether a later text goes on from an earlier one, or has all of its words in the same order."""
    earlier = earlier.rstrip(_SENTENCE_ENDS) or earlier
    words = iter(_WORD_OR_SIGN.findall(later))
    is_within = all(word in words for word in _WORD_OR_SIGN.findall(earlier))
    return bool(wording(earlier)) and (is_within or wording(later).startswith(wording(earlier)))
