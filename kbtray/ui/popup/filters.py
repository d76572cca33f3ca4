"""This module offers the search's filters as buttons, so that nobody has to learn their syntax."""

import re
from datetime import date, timedelta
from functools import partial

from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from kbtray.core.i18n import tr
from kbtray.ui.common.background import WorkQueue
from kbtray.ui.common.commands import Command
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import chip, row

ASK_MARKS = ("?", "？")
_CHIPS = 9
_UNFINISHED_FILTER = re.compile(r"(?:^|\s)-?(tag|site|type|status|before|after)[:：](\S*)$")


class FilterRow(QWidget):
    """The FilterRow lies under the query. It offers the filters, or values for the one that is being typed."""

    def __init__(self, ui: UiContext, field: QLineEdit) -> None:
        super().__init__()
        self.commands: list[Command] = []
        self._ui = ui
        self._field = field
        self._offers_values = False
        self._loading = WorkQueue("filters", latest_only=True)
        self._chips = [chip(partial(self._choose, place)) for place in range(_CHIPS)]
        self.setLayout(row(*self._chips, None, spacing=6, margins=(18, 0, 18, 10)))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(32)
        field.textChanged.connect(self.update_offers)

    def update_offers(self) -> None:
        """Offer what suits the end of the query. Values are looked up in the background."""
        if not (match := _UNFINISHED_FILTER.search(self._field.text())):
            self._loading.supersede()
            self._offer(self._filters(), are_values=False)
            return
        name, prefix = match.groups()

        def values() -> dict[str, str]:
            if name in ("before", "after"):
                spans = {tr("A week ago"): 7, tr("A month ago"): 30, tr("A year ago"): 365}
                return {label: str(date.today() - timedelta(days)) for label, days in spans.items()}
            found = self._ui.app.indexer.searcher.filter_values(name, prefix)
            return {value: value for value in found[:_CHIPS]}

        def offer(found: dict[str, str]) -> None:
            commands = [Command(label, partial(self._complete_with, value)) for label, value in found.items()]
            self._offer(commands, are_values=True)

        self._loading.submit(values, offer)

    def complete(self) -> None:
        """Take the first value on offer, if values are being offered."""
        if self._offers_values and self.commands:
            self._choose(0)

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
            tr("After"): "after:",
            tr("Before"): "before:",
            tr("Status"): "status:",
            tr("Without a word"): "-",
            tr("Exact phrase"): '""',
        }
        filters = [Command(label, partial(self._add, text)) for label, text in names.items()]
        return [*filters, Command(tr("? Ask"), self._ask)]

    def _ask(self) -> None:
        """Turn the query into a question."""
        if not self._field.text().startswith(ASK_MARKS):
            self._field.setText(f"? {self._field.text()}")

    def _complete_with(self, value: str) -> None:
        if match := _UNFINISHED_FILTER.search(text := self._field.text()):
            self._field.setText(text[: match.start(2)] + (f'"{value}" ' if " " in value else f"{value} "))

    def _offer(self, commands: list[Command], *, are_values: bool) -> None:
        """Put these commands on the buttons, which are left alone if their labels would not change."""
        is_same = [command.label for command in commands] == [command.label for command in self.commands]
        self.commands, self._offers_values = commands, are_values
        if is_same:
            return
        for place, each in enumerate(self._chips):
            each.setText(commands[place].label[:24].replace("&", "&&") if place < len(commands) else "")
            each.setVisible(place < len(commands))

    def _choose(self, place: int) -> None:
        if run := self.commands[place].run:
            run()
