"""What a template about a topic can ask for."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.search.searcher import Searcher
from kbtray.recall.answers.evidence import gather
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
_AGAIN_FROM_ONE_NOTE = 0.65
_PAPER = re.compile(
    r"arxiv\.org|doi\.org|aclanthology|openreview|cnki\.net|ieeexplore|dl\.acm|pubmed|biorxiv|ssrn"
)
_DATE = re.compile(
    r"(?<![\d.-])((?:19|20)\d\d)(?:\s*年(?:\s*(\d{1,2})\s*月)?|-(\d\d)-\d\d)|\b(?:[Ii]n|[Ss]ince|\d,) ((?:19|20)\d\d)\b"
)


class NothingToSayError(KbtrayError):
    pass


class Topic:
    def __init__(self, pen: TemplateValues, searcher: Searcher, topic: str) -> None:
        self._pen = pen
        self._topic = topic
        found = gather(pen.context, searcher, topic, _PASSAGES)
        self._evidence = [each for each in found if each.fit >= _ON_TOPIC and pen.admits(each.note)]
        holders = tagged(pen.context.vault, searcher, topic.removeprefix("#"), _MOST_NOTES)
        self._tagged = [note for note in holders if is_evidence(note) and pen.admits(note)]
        notes = [*(each.note for each in self._evidence), *self._tagged]
        self._notes = list({note.path: note for note in notes}.values())[:_MOST_NOTES]
        if not self._notes:
            raise NothingToSayError(tr("Your notes have nothing on {topic}.", topic=topic))
        self._ranked = sorted(self._sentences(), key=lambda each: -each[0])
        self._used: list[str] = []

    def values(self) -> dict[str, object]:
        names = ("points", "timeline", "notes", "todos", "questions", "write")
        return {
            "topic": escape(self._topic),
            "count": len(self._notes),
            **{name: getattr(self, name) for name in names},
        }

    def points(self, count: int = 5) -> list[Entry]:
        """From as many notes as have something to say. No sentence is given twice in one digest."""
        taken: Counter[str] = Counter()
        left, chosen = list(self._ranked), list[Entry]()
        while left and len(chosen) < count:
            left.remove(
                best := max(left, key=lambda each: each[0] * _AGAIN_FROM_ONE_NOTE ** taken[each[2].path])
            )
            if self._take(best[1]):
                taken[best[2].path] += 1
                chosen.append(self._pen.statement(*best[1:]))
        return chosen

    def timeline(self, count: int = 6) -> list[Entry]:
        dated: dict[tuple[int, int], Entry] = {}
        for _, text, note in self._ranked:
            if len(dated) < count and (date := _DATE.search(text)):
                when = int(date[1] or date[4]), int(date[2] or date[3] or 0)
                if when not in dated and self._take(text):
                    dated[when] = self._pen.statement(text, note)
        return [dated[when] for when in sorted(dated)]

    def notes(self, shelf: str = "") -> list[Entry]:
        return [self._pen.entry(note) for note in self._notes if shelf in ("", _shelf(note))]

    def todos(self, count: int = 30) -> list[Entry]:
        return self._items(open_items.todos)[:count]

    def questions(self, count: int = 30) -> list[Entry]:
        return self._items(open_items.questions)[:count]

    def write(self, instruction: str) -> list[Entry]:
        seen: Counter[str] = Counter()

        def turn(passage: tuple[Note, str]) -> int:  # every note's best passage before any note's second
            seen[passage[0].path] += 1
            return seen[passage[0].path]

        return self._pen.write(instruction, sorted(self._passages(), key=turn), f"The topic: {self._topic}.")

    def _passages(self) -> list[tuple[Note, str]]:
        found = [(each.note, each.text) for each in self._evidence]
        return found + [(note, self._pen.gist(note).text[:500]) for note in self._tagged]

    def _sentences(self) -> Iterator[tuple[float, str, Note]]:
        for rank, note in enumerate(self._notes):
            gist, passages = (
                self._pen.gist(note),
                [each for each in self._evidence if each.note.path == note.path],
            )
            is_about = self._is_about(note)
            texts = [gist.text] * is_about + [each.text for each in passages]
            for sentence in gist.weigh("\n".join(texts)):
                met = passages[0].question.met_by(fold(sentence.text)) if passages else 0.5
                if is_about or met >= _ON_TOPIC:
                    worth = sentence.worth * (0.5 + met) * (1 if is_about else 0.6) / (1 + rank / 20)
                    yield worth, sentence.text, note
            # People's own notes are often lists with no full stop. Their lines come last.
            lines = (
                gist.text.split("\n") if is_about else [s for each in passages for s in each.key_sentences]
            )
            for place, line in enumerate(lines[:_MOST_LINES]):
                if (
                    width(line) in _LINE_WIDTHS
                    and line != note.title
                    and not line.endswith(("?", "？", ":", "："))
                ):
                    yield 0.01 / (place + rank + 1), line, note

    def _is_about(self, note: Note) -> bool:
        """As a whole, rather than in passing."""
        if any(each.note.path == note.path and each.likeness >= _ON_TOPIC for each in self._evidence):
            return True
        labels = fold(" ".join([note.title, *note.tags, *self._pen.gist(note).keywords[:3]]))
        return (
            any(each.path == note.path for each in self._tagged)
            or self._evidence[0].question.met_by(labels) >= _ON_TOPIC
        )

    def _take(self, sentence: str) -> bool:
        if is_new := not repeats(sentence, self._used):
            self._used.append(sentence)
        return is_new

    def _items(self, find: Callable[[Note], Iterable[str]]) -> list[Entry]:
        found: dict[str, Note] = {}
        for note in self._notes:
            near: Sequence[str] = [each.text for each in self._evidence if each.note.path == note.path]
            is_about = self._is_about(note)
            for item in find(note):
                if is_about or any(item in text for text in near):
                    found.setdefault(item, note)
        return [self._pen.statement(text, note) for text, note in found.items()]


def _shelf(note: Note) -> str:
    if _PAPER.search(note.source) or (
        note.kind == "file" and re.search(r"(?mi)^\W*(?:abstract\b|摘\s*要)", note.body[:3000])
    ):
        return "papers"
    return {"web": "articles", "file": "documents", "feishu_doc": "documents"}.get(note.kind, "notes")
