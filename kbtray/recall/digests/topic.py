"""This module provides what a template about a topic can ask for."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.search.searcher import Searcher
from kbtray.recall.answers.evidence import Evidence, gather
from kbtray.recall.digests import open_items
from kbtray.recall.digests.template_values import Entry, TemplateValues
from kbtray.recall.notes import is_evidence, tagged
from kbtray.recall.summaries.gist import repeats, width
from kbtray.text.folding import fold
from kbtray.text.markdown import escape
from kbtray.vault.note import Note

_PASSAGES = 60
_MOST_NOTES = 30
_MOST_LINES, _LINE_WIDTHS = 20, range(14, 300)
_ON_TOPIC = 0.6
_AGAIN_FROM_ONE_NOTE = 0.65  # Each point that is taken from a note multiplies its others' worth by this.
_PAPER = re.compile(
    r"arxiv\.org|doi\.org|aclanthology|openreview|cnki\.net|ieeexplore|dl\.acm|pubmed|biorxiv|ssrn"
)
_DATE = re.compile(
    r"(?<![\d.-])((?:19|20)\d\d)(?:\s*年(?:\s*(\d{1,2})\s*月)?|-(\d\d)-\d\d)|\b(?:[Ii]n|[Ss]ince|\d,) ((?:19|20)\d\d)\b"
)


class NothingToSayError(KbtrayError):
    """There are no notes from which to make the digest."""


class _Quotable(NamedTuple):
    worth: float
    text: str
    note: Note


class Topic:
    """A Topic gives a template what it can say about one subject.

    Templates call its public methods, so their names must not change.
    """

    def __init__(self, values: TemplateValues, searcher: Searcher, topic: str) -> None:
        self._values = values
        self._topic = topic
        found = gather(values.context, searcher, topic, _PASSAGES)
        self._evidence = [each for each in found if each.fit >= _ON_TOPIC and values.admits(each.note)]
        holders = tagged(values.context.vault, searcher, topic.removeprefix("#"), _MOST_NOTES)
        self._tagged = [note for note in holders if is_evidence(note) and values.admits(note)]
        notes = [*(each.note for each in self._evidence), *self._tagged]
        self._notes = list({note.path: note for note in notes}.values())[:_MOST_NOTES]
        if not self._notes:
            raise NothingToSayError(tr("Your notes have nothing on {topic}.", topic=topic))
        self._ranked = sorted(self._sentences(), key=lambda each: -each.worth)
        self._used: list[str] = []

    def for_template(self) -> dict[str, object]:
        """Return the values and functions that the template is given, by name."""
        names = ("points", "timeline", "notes", "todos", "questions", "write")
        functions = {name: getattr(self, name) for name in names}
        return {"topic": escape(self._topic), "count": len(self._notes), **functions}

    def points(self, count: int = 5) -> list[Entry]:
        """List the best sentences, from as many notes as have something to say. None is given twice in a digest."""
        taken: Counter[str] = Counter()
        left, chosen = list(self._ranked), list[Entry]()
        while left and len(chosen) < count:
            best = max(left, key=lambda each: each.worth * _AGAIN_FROM_ONE_NOTE ** taken[each.note.path])
            left.remove(best)
            if self._take(best.text):
                taken[best.note.path] += 1
                chosen.append(self._values.statement(best.text, best.note))
        return chosen

    def timeline(self, count: int = 6) -> list[Entry]:
        """List sentences that name a year, in the order of their dates."""
        dated: dict[tuple[int, int], Entry] = {}
        for _, text, note in self._ranked:
            if len(dated) < count and (date := _DATE.search(text)):
                when = int(date[1] or date[4]), int(date[2] or date[3] or 0)
                if when not in dated and self._take(text):
                    dated[when] = self._values.statement(text, note)
        return [dated[when] for when in sorted(dated)]

    def notes(self, shelf: str = "") -> list[Entry]:
        """List the notes, or only those of one category: notes, documents, papers or articles."""
        return [self._values.entry(note) for note in self._notes if shelf in ("", _category(note))]

    def todos(self, count: int = 30) -> list[Entry]:
        return self._items(open_items.todos)[:count]

    def questions(self, count: int = 30) -> list[Entry]:
        return self._items(open_items.questions)[:count]

    def write(self, instruction: str) -> list[Entry]:
        """Have the model write on the topic. It is sent every note's best passage before any note's second."""
        passages = [(each.note, each.text) for each in self._evidence]
        passages += [(note, self._values.gist(note).text[:500]) for note in self._tagged]
        seen: Counter[str] = Counter()

        def rank_in_note(passage: tuple[Note, str]) -> int:
            seen[passage[0].path] += 1
            return seen[passage[0].path]

        passages.sort(key=rank_in_note)
        return self._values.write(instruction, passages, f"The topic: {self._topic}.")

    def _evidence_in(self, note: Note) -> list[Evidence]:
        return [each for each in self._evidence if each.note.path == note.path]

    def _sentences(self) -> Iterator[_Quotable]:
        """Yield all that could be quoted: any sentence of a note about the topic, and the fitting ones of others."""
        for rank, note in enumerate(self._notes):
            gist, passages, is_about = self._values.gist(note), self._evidence_in(note), self._is_about(note)
            texts = [each.text for each in passages]
            for sentence in gist.weigh("\n".join([gist.text, *texts] if is_about else texts)):
                met = passages[0].question.met_by(fold(sentence.text)) if passages else 0.5
                if is_about or met >= _ON_TOPIC:
                    worth = sentence.worth * (0.5 + met) * (1 if is_about else 0.6) / (1 + rank / 20)
                    yield _Quotable(worth, sentence.text, note)
            # People's own notes are often lists with no full stop, so lines are offered too, as a last resort.
            key_sentences = (sentence for each in passages for sentence in each.key_sentences)
            lines = gist.text.split("\n") if is_about else list(key_sentences)
            for place, line in enumerate(lines[:_MOST_LINES]):
                is_statement = line != note.title and not line.endswith(("?", "？", ":", "："))
                if is_statement and width(line) in _LINE_WIDTHS:
                    yield _Quotable(0.01 / (place + rank + 1), line, note)

    def _is_about(self, note: Note) -> bool:
        """Return whether the note is about the topic as a whole, rather than in passing."""
        is_tagged = any(each.path == note.path for each in self._tagged)
        if is_tagged or any(each.likeness >= _ON_TOPIC for each in self._evidence_in(note)):
            return True
        labels = fold(" ".join([note.title, *note.tags, *self._values.gist(note).keywords[:3]]))
        return self._evidence[0].question.met_by(labels) >= _ON_TOPIC

    def _take(self, sentence: str) -> bool:
        """Return whether the digest has not said this yet, and if so remember that it now has."""
        if is_new := not repeats(sentence, self._used):
            self._used.append(sentence)
        return is_new

    def _items(self, find: Callable[[Note], Iterable[str]]) -> list[Entry]:
        """List what `find` yields, from the whole of a note about the topic and from the fitting passages of others."""
        found: dict[str, Note] = {}
        for note in self._notes:
            passages, is_about = self._evidence_in(note), self._is_about(note)
            for item in find(note):
                if is_about or any(item in each.text for each in passages):
                    found.setdefault(item, note)
        return [self._values.statement(text, note) for text, note in found.items()]


def _category(note: Note) -> str:
    has_abstract = note.kind == "file" and re.search(r"(?mi)^\W*(?:abstract\b|摘\s*要)", note.body[:3000])
    if has_abstract or _PAPER.search(note.source):
        return "papers"
    return {"web": "articles", "file": "documents", "feishu_doc": "documents"}.get(note.kind, "notes")
