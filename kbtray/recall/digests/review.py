"""This module provides what a template about a week or a month can ask for."""

from collections import Counter
from contextlib import suppress
from datetime import date, datetime
from functools import cached_property

from kbtray.capture.books.dating import dated_between, made_here
from kbtray.core.i18n import tr
from kbtray.index.search.filters import Filter
from kbtray.index.search.listings import HIGHLIGHTED
from kbtray.index.search.searcher import Searcher
from kbtray.recall.digests import open_items
from kbtray.recall.digests.meanings import Meanings
from kbtray.recall.digests.template_values import Entry, TemplateValues
from kbtray.recall.digests.themes import NoteGroup, group
from kbtray.recall.digests.topic import NothingToSayError
from kbtray.recall.history import History
from kbtray.recall.notes import DIGEST, came_in_bulk, captured, is_evidence, never_revisited, was_worked_on
from kbtray.recall.periods import DAY, WEEK, Period
from kbtray.recall.summaries.gist import repeats
from kbtray.text.folding import one_line
from kbtray.text.highlights import Highlight
from kbtray.text.markdown import escape
from kbtray.vault.fields import BOOK
from kbtray.vault.note import FAILED, REVIEW, Note

_LONGEST_BAR = 24  # characters
_BOOKS = Filter("type", BOOK, False)
_RELATED = 20
_MOST_GROUPED = 2_000  # Every note is compared with every other.
_ENOUGH_TEXT = 3_000


class Review:
    """A Review gives a weekly or monthly template what it can say about its period.

    Templates call its public methods, so their names must not change.
    """

    def __init__(self, values: TemplateValues, searcher: Searcher, period: Period, now: datetime) -> None:
        self._values = values
        self._searcher = searcher
        self._period = period
        self._now = now
        self._everything = self._captured_in(period)
        self._notes = [note for note in self._everything if is_evidence(note) and not came_in_bulk(note)]
        if not (self._notes or any(note.kind == BOOK for note, _ in self._highlighted)):
            message = tr("Nothing was saved from {first} to {last}.", first=period.first, last=period.last)
            raise NothingToSayError(message)
        self._opened = values.context.shared(History).visited(period.in_any_zone[0].timestamp())
        self._shown: set[str] = set()

    def for_template(self) -> dict[str, object]:
        """Return the values and functions that the template is given, by name."""
        period, everything = self._period, self._everything
        earlier = self._captured_in(period.previous)
        names = ("chart", "highlighted", "themes", "others", "thoughts", "todos", "sleeping", "notes")
        return {
            "period": period.name,
            "first": str(period.first),
            "last": str(period.last),
            "count": len(self._notes),
            "count_before": sum(is_evidence(note) and not came_in_bulk(note) for note in earlier),
            "read": sum(map(self._was_read, self._notes)),
            "imported": sum(map(came_in_bulk, everything)),
            "in_review": sum(note.status == REVIEW and not came_in_bulk(note) for note in everything),
            "failed": sum(note.status == FAILED and not came_in_bulk(note) for note in everything),
            **{name: getattr(self, name) for name in names},
        }

    def chart(self) -> str:
        """Draw a bar for each day or week that shows what came in, and how much of that has been read."""
        period = self._period
        step = 1 if period.unit == WEEK else 7
        starts = [period.first + DAY * days for days in range(0, (period.last - period.first).days + 1, step)]
        saved, read = Counter[date](), Counter[date]()
        for note in self._notes:
            assert note.collected_at
            start = starts[(note.collected_at.date() - period.first).days // step]
            saved[start] += 1
            read[start] += self._was_read(note)
        scale = min(_LONGEST_BAR / max(saved.values(), default=1), 2)
        weekdays = tr("Mon Tue Wed Thu Fri Sat Sun").split()
        lines = []
        for start in starts:
            end = min(start + DAY * (step - 1), period.last)
            day = f"{start:%m-%d}"
            label = f"{weekdays[start.weekday()]} {day}" if step == 1 else f"{day} – {end:%m-%d}"
            whole, solid = (max(round(count * scale), count > 0) for count in (saved[start], read[start]))
            bar = ("█" * solid).ljust(whole, "░")
            lines.append(f"{label}  {read[start]:>3} / {saved[start]:<3} {bar}".rstrip())
        legend = tr("read / saved    █ read  ░ unread")
        return "\n".join(["```text", *lines, legend, "```"])

    def themes(self, count: int = 100) -> list[Entry]:
        return [self._theme(theme) for theme in self._grouped[:count]]

    def others(self) -> list[Entry]:
        """List the notes that no theme has shown, the most interesting first."""
        notes = [note for note in self._notes if note.path not in self._shown]
        return [self._entry(note) for note in sorted(notes, key=self._interest, reverse=True)]

    def notes(self) -> list[Entry]:
        return [self._entry(note) for note in self._notes]

    def highlighted(self) -> list[Entry]:
        """List the notes with highlights: those of the period, and then the others that gained some in it."""
        return [
            self._values.with_highlights(note, highlights, read=self._was_read(note))
            for note, highlights in self._highlighted
        ]

    @cached_property
    def _highlighted(self) -> list[tuple[Note, list[Highlight]]]:
        found = {note.path: note for note in [*self._everything, *self._changed_with_highlights()]}
        return [
            (note, highlights)
            for note in found.values()
            if note.get("type") != DIGEST and (highlights := self._highlights_of(note))
        ]

    def thoughts(self) -> list[Entry]:
        """List the notes on which the user has written a remark."""
        return [self._entry(note) for note in self._notes if note.get("remark")]

    def todos(self, count: int = 10) -> list[Entry]:
        """List what is still to be done, leaving out web pages and the remarks that `thoughts` shows."""
        notes = [note for note in self._notes if note.kind != "web"]
        found = [(text, note) for note in notes for text in open_items.todos(note)]
        found = [(text, note) for text, note in found if text not in note.get("remark")]
        return [self._values.statement(text, note) for text, note in found][:count]

    def sleeping(self) -> list[Entry]:
        """List the recent notes from before the period that the user has never come back to, the oldest first."""
        notes = filter(self._values.admits, never_revisited(self._values.context, self._now))
        first = self._period.first
        return [self._entry(note) for note in notes if note.collected_at and note.collected_at.date() < first]

    @cached_property
    def _grouped(self) -> list[NoteGroup]:
        notes, context = self._notes[-_MOST_GROUPED:], self._values.context
        meanings = Meanings(context, self._searcher, [note.path for note in notes])
        return group([self._values.gist(note) for note in notes], meanings, context.tokenizer)

    def _theme(self, theme: NoteGroup) -> Entry:
        """Describe one theme. Two reports of one event need only one quotation, so the second comes last and has
        none.
        """
        fresh, repeated, said = list[Note](), list[Note](), list[str]()
        for gist in sorted(theme.members, key=lambda gist: not _has_users_words(gist.note)):
            if gist.lead and len(said) < 8 and not repeats(gist.lead, said):
                fresh.append(gist.note)
                said.append(gist.lead)
            else:
                repeated.append(gist.note)
        notes = fresh + repeated
        self._shown.update(note.path for note in notes)

        def write(instruction: str) -> list[Entry]:
            passages = [(note, " ".join(self._values.gist(note).best(3))) for note in notes[:8]]
            return self._values.write(instruction, passages)

        return {
            "name": escape(one_line(theme.name)),
            "notes": [*map(self._entry, fresh), *(self._entry(note) | {"sentence": ""} for note in repeated)],
            "earlier": self._earlier(theme),
            "write": write,
        }

    def _earlier(self, theme: NoteGroup) -> list[Entry]:
        """List up to two notes on the theme that the vault had before the period."""
        period, end = self._period, self._period.in_any_zone[1].timestamp()
        hits = self._searcher.related(theme.members[0].note.path, _RELATED)
        older = self._values.context.vault.read_all(hit.path for hit in hits if hit.time < end)
        earlier = [note for note in older if note.collected_at not in period and is_evidence(note)]
        admitted = filter(self._values.admits, earlier)
        return [self._entry(note) for note in admitted if theme.would_hold(self._values.gist(note))][:2]

    def _changed_with_highlights(self) -> list[Note]:
        """Return the highlighted notes that were last changed in the period, since a highlight itself has no date.

        A book's highlights have dates, so a book that was synced after the period counts too.
        """
        context, period = self._values.context, self._period
        keys = self._searcher.listing("", filters=[HIGHLIGHTED]).keys
        books = set(self._searcher.listing("", filters=[_BOOKS]).keys)
        paths = []
        for key, path in self._searcher.paths_of(keys).items():
            with suppress(OSError, OverflowError, ValueError):
                changed = date.fromtimestamp((context.vault.root / path).stat().st_mtime)
                is_in_time = period.first <= changed and (changed <= period.last or key in books)
                if is_in_time and not context.settings.search.excludes(path):
                    paths.append(path)
        return list(filter(self._values.admits, context.vault.read_all(paths)))

    def _highlights_of(self, note: Note) -> list[Highlight]:
        """Return a note's highlights, less the old ones that an import or a sync has brought."""
        if note.kind == BOOK:
            return dated_between(note, self._period.first, self._period.last)
        return made_here(self._values.context.vault, note)

    def _entry(self, note: Note) -> Entry:
        return self._values.entry(note, read=self._was_read(note))

    def _was_read(self, note: Note) -> bool:
        return note.id in self._opened or was_worked_on(note)

    def _interest(self, note: Note) -> tuple[bool, bool, bool, int]:
        """Rank a note by whether it can be quoted, has been annotated and is unread, and then by its length."""
        gist, is_annotated = self._values.gist(note), bool(note.tags) or _has_users_words(note)
        return bool(gist.lead), is_annotated, not self._was_read(note), min(len(gist.text), _ENOUGH_TEXT)

    def _captured_in(self, period: Period) -> list[Note]:
        notes = captured(self._values.context, *period.in_any_zone)
        return [note for note in notes if note.collected_at in period and self._values.admits(note)]


def _has_users_words(note: Note) -> bool:
    return bool(note.get("remark") or note.highlights)
