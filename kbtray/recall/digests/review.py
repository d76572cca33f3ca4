"""What a template about a week or a month can ask for."""

from collections import Counter
from datetime import date, datetime
from functools import cached_property

from kbtray.core.i18n import tr
from kbtray.index.search.searcher import Searcher
from kbtray.recall.digests import open_items
from kbtray.recall.digests.template_values import Entry, TemplateValues
from kbtray.recall.digests.themes import NoteGroup, group
from kbtray.recall.digests.topic import NothingToSayError
from kbtray.recall.history import History
from kbtray.recall.notes import came_in_bulk, captured, is_evidence, read_notes, sleeping, was_worked_on
from kbtray.recall.periods import DAY, WEEK, Period
from kbtray.recall.summaries.gist import repeats
from kbtray.text.folding import fold
from kbtray.text.markdown import escape
from kbtray.vault.note import FAILED, REVIEW, Note

_BAR = 12
_RELATED = 20
_MOST_GROUPED = 2_000  # every note is compared with every other
_ENOUGH_TEXT = 3_000


class Review:
    def __init__(self, pen: TemplateValues, searcher: Searcher, period: Period, now: datetime) -> None:
        self._pen = pen
        self._searcher = searcher
        self._period = period
        self._now = now
        self._everything = self._captured_in(period)
        self._notes = [note for note in self._everything if is_evidence(note) and not came_in_bulk(note)]
        if not self._notes:
            raise NothingToSayError(
                tr("Nothing was saved from {first} to {last}.", first=period.first, last=period.last)
            )
        self._opened = History(pen.context).visited(period.anywhere[0].timestamp())
        self._shown: set[str] = set()

    def values(self) -> dict[str, object]:
        period, everything = self._period, self._everything
        earlier = self._captured_in(period.previous)
        names = ("chart", "themes", "others", "thoughts", "todos", "sleeping", "notes")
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
        """A bar for each day or week: what came in, and how much of that has been read."""
        period = self._period
        step = 1 if period.unit == WEEK else 7
        starts = [period.first + DAY * days for days in range(0, (period.last - period.first).days + 1, step)]
        saved, read = Counter[date](), Counter[date]()
        for note in self._notes:
            assert note.collected_at
            start = starts[(note.collected_at.date() - period.first).days // step]
            saved[start] += 1
            read[start] += self._was_read(note)
        scale, weekdays = min(_BAR * 2 / max(saved.values()), 2), tr("Mon Tue Wed Thu Fri Sat Sun").split()
        lines = []
        for start in starts:
            end = min(start + DAY * (step - 1), period.last)
            label = (
                f"{weekdays[start.weekday()]} {start:%m-%d}" if step == 1 else f"{start:%m-%d} – {end:%m-%d}"
            )
            whole, solid = (max(round(count * scale), count > 0) for count in (saved[start], read[start]))
            lines.append(
                f"{label}  {read[start]:>3} / {saved[start]:<3} {'█' * solid}{'░' * (whole - solid)}".rstrip()
            )
        legend = tr("read / saved    █ read  ░ unread")
        return "\n".join(["```text", *lines, legend, "```"])

    def themes(self, count: int = 30) -> list[Entry]:
        return [self._theme(theme) for theme in self._grouped[:count]]

    def others(self) -> list[Entry]:
        """The notes that no theme has shown: those that the user has handled first, and then the weightiest."""
        notes = [note for note in self._notes if note.path not in self._shown]
        return [self._entry(note) for note in sorted(notes, key=self._interest, reverse=True)]

    def notes(self) -> list[Entry]:
        return [self._entry(note) for note in self._notes]

    def thoughts(self) -> list[Entry]:
        return [self._entry(note) for note in self._notes if note.get("remark")]

    def todos(self, count: int = 10) -> list[Entry]:
        found = [
            (text, note) for note in self._notes if note.kind != "web" for text in open_items.todos(note)
        ]
        return [self._pen.statement(text, note) for text, note in found if text not in note.get("remark")][
            :count
        ]

    def sleeping(self) -> list[Entry]:
        """Those from before the period, the ones about to leave the list first."""
        notes = filter(self._pen.admits, sleeping(self._pen.context, self._now))
        return [
            self._entry(note)
            for note in notes
            if note.collected_at and note.collected_at.date() < self._period.first
        ]

    @cached_property
    def _grouped(self) -> list[NoteGroup]:
        notes = self._notes[-_MOST_GROUPED:]
        return group([self._pen.gist(note) for note in notes], self._pen.context.tokenizer)

    def _theme(self, theme: NoteGroup) -> Entry:
        # Two reports of one event need only one quotation, so the second goes to the back.
        fresh, repeated, said = list[Note](), list[Note](), list[str]()
        for gist in sorted(theme.members, key=lambda gist: not gist.note.get("remark")):
            is_fresh = gist.lead and len(said) < 8 and not repeats(gist.lead, said)
            (fresh if is_fresh else repeated).append(gist.note)
            said += [gist.lead] * bool(is_fresh)
        notes = fresh + repeated
        self._shown.update(note.path for note in notes)

        def write(instruction: str) -> list[Entry]:
            return self._pen.write(
                instruction, [(note, " ".join(self._pen.gist(note).best(3))) for note in notes[:8]]
            )

        return {
            "name": " · ".join(map(escape, theme.names)),
            "notes": [*map(self._entry, fresh), *(self._entry(note) | {"sentence": ""} for note in repeated)],
            "earlier": self._earlier(theme),
            "write": write,
        }

    def _earlier(self, theme: NoteGroup) -> list[Entry]:
        """What the vault already had on it."""
        period = self._period
        hits = self._searcher.related(theme.members[0].note.path, _RELATED)
        older = read_notes(
            self._pen.context.vault, (hit.path for hit in hits if hit.time < period.anywhere[1].timestamp())
        )
        return [
            self._entry(note)
            for note in older
            if note.collected_at not in period and is_evidence(note) and self._pen.admits(note)
            if fold(theme.names[0]) in self._pen.gist(note).opening
        ][:2]

    def _entry(self, note: Note) -> Entry:
        return self._pen.entry(note, read=self._was_read(note))

    def _was_read(self, note: Note) -> bool:
        return note.id in self._opened or was_worked_on(note)

    def _interest(self, note: Note) -> tuple[bool, bool, bool, int]:
        gist = self._pen.gist(note)
        return (
            bool(gist.lead),
            bool(note.tags or note.get("remark")),
            not self._was_read(note),
            min(len(gist.text), _ENOUGH_TEXT),
        )

    def _captured_in(self, period: Period) -> list[Note]:
        notes = captured(self._pen.context, *period.anywhere)
        return [note for note in notes if note.collected_at in period and self._pen.admits(note)]
