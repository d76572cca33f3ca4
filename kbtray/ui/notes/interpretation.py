"""This module shows how a query was understood, and lets the user take that back."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QPushButton, QSizePolicy, QWidget

from kbtray.core.i18n import tr
from kbtray.index.search.plain.terms import may_have_filters
from kbtray.index.search.query import LONGEST_QUERY, Query, read_plain_words
from kbtray.index.search.results import Listing, Results
from kbtray.text.folding import fold, one_line
from kbtray.ui.common.commands import Command, key_names
from kbtray.ui.common.widgets import Label, change_role, chip, column, panel, row
from kbtray.ui.notes.filters import FilterRow

EXACT_KEYS = "Ctrl+Shift+F"
_CHIPS = 5
_WIDEST_CORRECTION = 160  # pixels


class _Chip(NamedTuple):
    text: str
    role: str
    action: str  # what a click does, in words
    query: str  # what a click puts into the field


class Interpretation(QWidget):
    """The Interpretation has a chip for each filter that was given in plain words, and says what was searched instead.

    It also offers a filter for a word that names a site or a kind. It is hidden while it has nothing to say, and its
    commands change the text of `field`.
    """

    def __init__(self, field: QLineEdit, margin: int, *, is_one_line: bool) -> None:
        super().__init__()
        self.commands: list[Command] = []
        self._field = field
        self._shown: tuple[object, ...] = ()
        self._chips = [chip(partial(self._run, place)) for place in range(_CHIPS)]
        self._instead = Label(role="hint", wraps=False)
        self._exact = chip(partial(self._run, -1))
        self._filters = panel(row(*self._chips, None, spacing=6))
        self._correction = panel(row(self._instead, self._exact, None))
        if is_one_line:
            self.setLayout(row(self._filters, self._correction, spacing=10, margins=(margin, 0, 0, 10)))
            self.setFixedHeight(FilterRow.HEIGHT)  # The list below must not jump when this appears.
        else:
            self.setLayout(column(self._filters, self._correction, spacing=6, margins=(margin, 0, margin, 8)))
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    def describe(self, found: Results | Listing | None) -> None:
        """Show what a search made of the text that is in the field, or nothing if there was no search."""
        filters, instead = (found.plain_filters, found.searched_instead) if found else ([], "")
        typed = self._field.text()[:LONGEST_QUERY]
        offers = read_plain_words(typed).offers() if found and may_have_filters(fold(typed)) else {}
        chips = [
            _Chip(
                f"{each.label}  ×",
                "applied",
                tr("Remove the filter “{label}”", label=each.label),
                each.query_without,
            )
            for each in filters
        ]
        chips += [
            _Chip(f"+ {label}", "offered", tr("Filter by “{label}”", label=label), query)
            for label, query in offers.items()
        ]
        self.commands = [
            Command(each.action, partial(self._search_for, each.query), f"Ctrl+{number}")
            for number, each in enumerate(chips[:_CHIPS], 1)
        ]
        if instead:
            self.commands.append(
                Command(tr("Search as typed"), partial(self._search_exactly, instead), EXACT_KEYS)
            )
        shown = [each.label for each in self.commands], instead
        if shown != self._shown:  # Most keystrokes change nothing here, and must not cost a new layout.
            self._shown = shown
            self._draw(chips, instead)

    def _draw(self, chips: Sequence[_Chip], searched_instead: str) -> None:
        for place, each in enumerate(self._chips):
            each.setVisible(place < len(chips))
        for each, shown, command in zip(self._chips, chips, self.commands, strict=False):
            _label(each, shown.text, command)
            change_role(each, shown.role)
        if searched_instead:
            corrected = self.fontMetrics().elidedText(
                Query.parse(searched_instead).text, Qt.TextElideMode.ElideRight, _WIDEST_CORRECTION
            )
            self._instead.setText(tr("Showing results for “{query}”", query=corrected))
            _label(self._exact, self.commands[-1].label, self.commands[-1])
        self._filters.setVisible(bool(chips))
        self._correction.setVisible(bool(searched_instead))
        self.setVisible(bool(self.commands))

    def _run(self, place: int) -> None:
        if run := self.commands[place].run:
            run()

    def _search_exactly(self, searched_instead: str) -> None:
        self._search_for(with_slips_quoted(self._field.text(), searched_instead))

    def _search_for(self, query: str) -> None:
        self._field.selectAll()
        # The space keeps a filter at the end from being taken for one that is still being typed.
        self._field.insert(f"{query} ".lstrip())


def with_slips_quoted(typed: str, searched_instead: str) -> str:
    """Return the query with quotation marks around each word that was corrected, so that it is taken as it is."""
    kept, done, rest = Query.parse(fold(searched_instead)).text.split(), "", typed
    query = Query.parse(typed)
    for word in query.text.split():
        before, found, rest = rest.partition(word) if word in rest else ("", "", rest)
        is_slip = found and fold(word) not in kept and not any(fold(word) in each for each in query.phrases)
        done += f'{before} "{word}" ' if is_slip else before + found
    return one_line(done + rest)


def _label(button: QPushButton, text: str, command: Command) -> None:
    button.setText(text.replace("&", "&&"))
    button.setAccessibleName(command.label)
    button.setToolTip(f"{command.label}   {key_names(command.keys)}")
