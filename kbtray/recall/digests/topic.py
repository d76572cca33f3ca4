"""This module provides what a template about a topic can ask for."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.search.searcher import Searcher
from kbtray.recall.answers.evidence import gather
from kbtray.recall.digests import open_items
from kbtray.recall.digests.on_topic import Source, find_sources
from kbtray.recall.digests.template_values import Entry, TemplateValues
from kbtray.recall.summaries.gist import repeats, width
from kbtray.text.folding import fold
from kbtray.text.markdown import escape
from kbtray.text.words import is_content_word
from kbtray.vault.note import Note

_PASSAGES = 60
_MOST_NOTES = 30
_MOST_LINES, _LINE_WIDTHS = 20, range(14, 300)
_FROM_A_PART, _CHATTY = 0.6, 0.5
# Away from its article, a sentence about the writer, the reader or the next paragraph says little.
_TALKS = re.compile(
    r"\b(?:I|[Mm]y|[Yy]our?|[Tt]he following|[Tt]his (?:guide|post|article))\b|我(?!国)|你|本文"
)
_DIGRESSES = re.compile("顺便|顺带|说[句个]题外话|题外话|By the way|Incidentally|On an unrelated note")
_AGAIN_FROM_ONE_NOTE = 0.5  # Each point that is taken from a note multiplies its others' worth by this.
_PAPER = re.compile(
    r"arxiv\.org|doi\.org|aclanthology|openreview|cnki\.net|ieeexplore|dl\.acm|pubmed|biorxiv|ssrn"
)
_DATE = re.compile(
    r"(?<![\d.-])((?:19|20)\d\d)(?:\s*年(?:\s*(\d{1,2})\s*月)?|-(\d\d)-\d\d)|\b(?:[Ii]n|[Ss]ince|\d,) ((?:19|20)\d\d)\b"
)


class NothingToSayError(KbtrayError):
    """There are no notes from which to make the digest."""


class _Quotable(NamedTuple):
    shows_topic: bool  # Any other is on the topic only by where it stands, and is a last resort.
    worth: float
    text: str
    source: Source


class Topic:
    """A Topic gives a template what it can say about one subject.

    Templates call its public methods, so their names must not change.
    """

    def __init__(self, values: TemplateValues, searcher: Searcher, topic: str) -> None:
        self._values, self._searcher = values, searcher
        self._topic = topic
        self._found = find_sources(values, searcher, topic)
        # A mention in passing is worth quoting only if the vault has nothing better.
        fitting = [each for each in self._found if each.is_about or each.sections]
        self._sources = (fitting or list(filter(_has_a_mention, self._found)))[:_MOST_NOTES]
        if not self._sources:
            raise NothingToSayError(tr("Your notes have nothing on {topic}.", topic=topic))
        quotable = (each for rank, source in enumerate(self._sources) for each in _quotable(source, rank))
        self._ranked = sorted(quotable, key=lambda each: -each.worth)
        self._used: list[str] = []

    def for_template(self) -> dict[str, object]:
        """Return the values and functions that the template is given, by name."""
        names = ("highlighted", "thoughts", "points", "timeline", "notes", "todos", "questions", "write")
        functions = {name: getattr(self, name) for name in names}
        return {"topic": escape(self._topic), "count": len(self._sources), **functions}

    def highlighted(self) -> list[Entry]:
        """List the notes that have highlights on the topic, each with only those."""
        entries = []
        for source in self._found:
            marks = [
                each
                for each in source.note.highlights
                if source.is_about or source.is_in_scope(each.text) or source.names_topic(each.comment)
            ]
            if marks:
                self._used += [text for each in marks for text in (each.text, each.comment) if text]
                entries.append(self._values.with_highlights(source.note, marks))
        return entries

    def thoughts(self) -> list[Entry]:
        """List the notes whose remarks are on the topic."""
        remarked = [(source, remark) for source in self._found if (remark := source.note.get("remark"))]
        notes = [source.note for source, remark in remarked if source.is_about or source.names_topic(remark)]
        self._used += [note.get("remark") for note in notes]
        return list(map(self._values.entry, notes))

    def points(self, count: int = 5) -> list[Entry]:
        """List the best sentences, from as many notes as have something to say. None is given twice in a digest."""
        taken: Counter[str] = Counter()
        left, chosen = [each for each in self._ranked if each.text not in self._open], list[Entry]()

        def merit(each: _Quotable) -> tuple[bool, float]:
            return each.shows_topic, each.worth * _AGAIN_FROM_ONE_NOTE ** taken[each.source.note.path]

        while left and len(chosen) < count:
            left.remove(best := max(left, key=merit))
            if self._take(best.text):
                taken[best.source.note.path] += 1
                chosen.append(self._values.statement(best.text, best.source.note))
        return chosen

    def timeline(self, count: int = 6) -> list[Entry]:
        """List sentences that name a year, in the order of their dates."""
        dated: dict[tuple[int, int], Entry] = {}
        for shows_topic, _, text, source in self._ranked:
            if len(dated) < count and shows_topic and (date := _DATE.search(text)):
                when = int(date[1] or date[4]), int(date[2] or date[3] or 0)
                if when not in dated and self._take(text):
                    dated[when] = self._values.statement(text, source.note)
        return [dated[when] for when in sorted(dated)]

    def notes(self, shelf: str = "") -> list[Entry]:
        """List the notes, or only those of one category: notes, documents, papers or articles."""
        return [
            self._values.entry(each.note) for each in self._sources if shelf in ("", _category(each.note))
        ]

    def todos(self, count: int = 30) -> list[Entry]:
        return self._items(self._todos_of)[:count]

    def questions(self, count: int = 30) -> list[Entry]:
        return self._items(_questions_of)[:count]

    def write(self, instruction: str) -> list[Entry]:
        """Have the model write on the topic. It is sent every note's best passage before any note's second."""
        if not self._values.context.settings.llm.model:
            return []
        evidence = gather(self._values.context, self._searcher, self._topic, _PASSAGES)
        passages = []
        for source in self._sources:
            own = [each.text for each in evidence if each.note.path == source.note.path]
            own = [text for text in own if source.is_about or source.names_topic(text)]
            fallback = source.gist.text if source.is_about else source.sections or " ".join(source.mentions)
            passages += [(rank, source.note, text) for rank, text in enumerate(own or [fallback[:500]])]
        passages.sort(key=lambda passage: passage[0])
        return self._values.write(instruction, [each[1:] for each in passages], f"The topic: {self._topic}.")

    def _take(self, sentence: str) -> bool:
        """Return whether the digest has not said this yet, and if so remember that it now has."""
        if is_new := not repeats(sentence, self._used):
            self._used.append(sentence)
        return is_new

    @cached_property
    def _open(self) -> set[str]:
        """Return the open items that the template will list as such, which are therefore no key points."""
        finders = {"todos(": open_items.todos, "questions(": open_items.questions}
        called = [find for call, find in finders.items() if call in self._values.template]
        return {item for find in called for source in self._sources for item in find(source.note)}

    def _todos_of(self, source: Source) -> Iterator[str]:
        """Yield a note's to-dos, less the errands that people jot at the foot of whatever they are reading.

        An errand shares no word with what is said on the topic. A note that is only a list keeps all its items.
        """
        items = list(open_items.todos(source.note))
        is_a_list = all(each.text in items for each in self._ranked if each.source is source)
        said = fold(" ".join([self._topic, *(each.text for each in self._ranked if each.text not in items)]))
        for item in items:
            words = filter(is_content_word, self._values.context.tokenizer.words(fold(item)))
            is_placed = is_a_list or item in source.sections or item in _users_words(source)
            if is_placed or source.names_topic(item) or any(word in said for word in words):
                yield item

    def _items(self, find: Callable[[Source], Iterable[str]]) -> list[Entry]:
        """List what `find` yields on the topic, less what the digest has shown already."""
        found: dict[str, Note] = {}
        for source in self._found:
            own_words = _users_words(source)
            for item in find(source):
                if any(item in text for text in self._used if item in own_words or item == text):
                    continue
                if source.is_in_scope(item) or (source.is_about and item in own_words):
                    found.setdefault(item, source.note)
        return [self._values.statement(text, note) for text, note in found.items()]


def _quotable(source: Source, rank: int = 0) -> Iterator[_Quotable]:
    """Yield all that could be quoted. It is read from the note itself, so it is never kbtray's summary."""
    whole = source.gist.text if source.is_about else source.sections
    text = "\n".join([whole, *(each for each in source.mentions if each not in whole)])
    for sentence in source.gist.weigh(text):
        strays = _DIGRESSES.match(sentence.text) and not source.names_topic(sentence.text)
        if source.is_in_scope(sentence.text) and not strays:
            worth = sentence.worth * (0.5 + source.met_by(sentence.text)) / (1 + rank / 20)
            worth *= (_CHATTY if _TALKS.search(sentence.text) else 1) * (
                1 if source.is_about else _FROM_A_PART
            )
            yield _Quotable(source.keeps_to_topic(sentence.text), worth, sentence.text, source)
    # People's own notes are often lists with no full stop, so lines are offered too, after all sentences.
    lines = text.split("\n") if source.note.kind != "web" else source.mentions
    for place, line in enumerate(lines[:_MOST_LINES]):
        is_statement = line != source.note.title and not line.endswith(("?", "？", ":", "："))
        if is_statement and width(line) in _LINE_WIDTHS and source.is_in_scope(line):
            yield _Quotable(False, 0.01 / (place + rank + 1), line, source)


def _questions_of(source: Source) -> Iterator[str]:
    return open_items.questions(source.note)


def _has_a_mention(source: Source) -> bool:
    """Return whether a note that is on something else has a title or a line on the topic for a digest to show."""
    lines = [source.note.title, _users_words(source), *(each.text for each in source.note.highlights)]
    lines += [*open_items.todos(source.note), *open_items.questions(source.note)]
    return any(map(source.names_topic, lines)) or any(_quotable(source))


def _users_words(source: Source) -> str:
    return "\n".join([source.note.get("remark"), *(each.comment for each in source.note.highlights)])


def _category(note: Note) -> str:
    has_abstract = note.kind == "file" and re.search(r"(?mi)^\W*(?:abstract\b|摘\s*要)", note.body[:3000])
    if has_abstract or _PAPER.search(note.source):
        return "papers"
    return {"web": "articles", "file": "documents", "feishu_doc": "documents"}.get(note.kind, "notes")
