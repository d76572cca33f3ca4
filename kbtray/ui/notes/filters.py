"""This module offers the search's filters as buttons, so that nobody has to learn their syntax."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from kbtray.core.i18n import tr
from kbtray.index.search.filters import NAMES
from kbtray.ui.common.background import WorkQueue
from kbtray.ui.common.commands import Command
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import chip, row
from kbtray.ui.notes.describing import value_name

_CHIPS, _SPACING = 12, 6
_UNFINISHED_FILTER = re.compile(rf"(?:^|\s)-?({'|'.join(NAMES)})[:：](\S*)$")


class FilterRow(QWidget):
    """The FilterRow lies under the query. It offers the filters, or values for the one that is being typed.

    It shows as many whole buttons as fit. `commands` has them all, and `more_commands` follow the filters.
    """

    HEIGHT = 32
    offers_changed = Signal()

    def __init__(
        self, ui: UiContext, field: QLineEdit, margin: int, more_commands: Callable[[], list[Command]] = list
    ) -> None:
        super().__init__()
        self.commands: list[Command] = []
        self.offers_values = False
        self.loading = WorkQueue("filters", latest_only=True)
        self._ui = ui
        self._field = field
        self._margin = margin
        self._more_commands = more_commands
        self._chips = [chip(partial(self._choose, place)) for place in range(_CHIPS)]
        self.setLayout(row(*self._chips, None, spacing=_SPACING, margins=(margin, 0, margin, 10)))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(self.HEIGHT)
        field.textChanged.connect(self.update_offers)

    def update_offers(self) -> None:
        """Offer what suits the end of the query. Values are looked up in the background."""
        if not (match := _UNFINISHED_FILTER.search(self._field.text())):
            self.loading.supersede()
            self._offer(self._filters(), are_values=False)
            return

        def offer(found: dict[str, str]) -> None:
            commands = [Command(label, partial(self._complete_with, text)) for label, text in found.items()]
            self._offer(commands, are_values=True)

        self.loading.submit(partial(self._finished_filters, *match.groups()), offer)

    def resizeEvent(self, _: object) -> None:
        self._show_what_fits()

    def complete(self) -> None:
        """Take the first value on offer, if values are being offered."""
        if self.offers_values and self.commands:
            self._choose(0)

    def _finished_filters(self, name: str, prefix: str) -> dict[str, str]:
        """Return the filters that the one being typed could become, each under its label."""
        if name in ("before", "after"):
            return _date_filters(name)
        values = self._ui.app.indexer.searcher.filter_values(name, prefix)
        found = {value_name(name, value): filter_text(name, value) for value in values}
        if name == "is" and not prefix:
            found[value_name("has", "highlights")] = "has:highlights"
        return found

    def _add(self, text: str) -> None:
        """Append a filter to the query. For a phrase, leave the cursor between the quotes."""
        self._field.setText(f"{self._field.text().rstrip()} {text}".lstrip())
        if text == '""':
            self._field.cursorBackward(False)

    def _filters(self) -> list[Command]:
        names = {
            tr("Tag"): "tag:",
            tr("Site"): "site:",
            tr("Type"): "type:",
            tr("Date"): "after:",
            tr("Marks"): "is:",
            tr("Status"): "status:",
            tr("Without a word"): "-",
            tr("Exact phrase"): '""',
        }
        filters = [Command(label, partial(self._add, text)) for label, text in names.items()]
        return [*filters, *self._more_commands()]

    def _complete_with(self, finished: str) -> None:
        if match := _UNFINISHED_FILTER.search(text := self._field.text()):
            self._field.setText(f"{text[: match.start(1)]}{finished} ")

    def _offer(self, commands: list[Command], *, are_values: bool) -> None:
        """Put these commands on the buttons, which are left alone if their labels would not change."""
        is_same = [command.label for command in commands] == [command.label for command in self.commands]
        self.commands, self.offers_values = commands, are_values
        if is_same:
            return
        for each, command in zip(self._chips, commands, strict=False):
            label = each.fontMetrics().elidedText(command.label, Qt.TextElideMode.ElideRight, 260)
            each.setText(label.replace("&", "&&"))
        self._show_what_fits()
        self.offers_changed.emit()

    def _show_what_fits(self) -> None:
        room = self.width() - 2 * self._margin + _SPACING
        for place, each in enumerate(self._chips):
            room -= each.sizeHint().width() + _SPACING
            each.setVisible(place < len(self.commands) and room >= 0)

    def _choose(self, place: int) -> None:
        if run := self.commands[place].run:
            run()


def filter_text(name: str, value: str) -> str:
    """Return a filter as it is typed into a query."""
    return f'{name}:"{value}"' if " " in value else f"{name}:{value}"


def _date_filters(name: str) -> dict[str, str]:
    def days_ago(days: int) -> date:
        return date.today() - timedelta(days)

    newer = {tr("Today"): 0, tr("Past week"): 7, tr("Past month"): 30, tr("Past year"): 365}
    older = {tr("Older than a week"): 7, tr("Older than a month"): 30, tr("Older than a year"): 365}
    after = {label: f"after:{days_ago(days)}" for label, days in newer.items()}
    before = {label: f"before:{days_ago(days)}" for label, days in older.items()}
    return after | before if name == "after" else before
