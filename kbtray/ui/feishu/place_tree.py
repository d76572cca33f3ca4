"""This module holds the tree in which the user ticks the wikis, folders and documents to mirror."""

from collections.abc import Iterable, Iterator
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.mirror.browsing import Browser, Place, Section
from kbtray.feishu.mirror.links import parse_link
from kbtray.ui.common.background import WorkQueue

_Policy = QTreeWidgetItem.ChildIndicatorPolicy


class _Row(QTreeWidgetItem):
    def __init__(self, place: Place) -> None:
        super().__init__([place.title])
        self.place = place
        self.is_fetched = False
        if place.has_children:
            self.setChildIndicatorPolicy(_Policy.ShowIndicator)


class PlaceTree(QTreeWidget):
    """A PlaceTree fetches a level when it is opened. A tick covers all that lies below, which is then greyed out."""

    changed = Signal()
    listed = Signal(list)  # The top of the tree has arrived, with these problems.
    failed = Signal(KbtrayError)

    def __init__(self, browser: Browser, roots: Iterable[str]) -> None:
        super().__init__()
        self._chosen = {
            parse_link(root).token: root for root in roots
        }  # Some may lie in levels not yet opened.
        self._browser = browser
        self._calls = WorkQueue("feishu tree")
        self.setHeaderHidden(True)
        self.setAccessibleName(tr("Documents"))
        self.itemExpanded.connect(self._fetch)
        self.itemChanged.connect(self._follow_tick)
        self._calls.submit(browser.top, self._show_top, self.failed.emit)

    @property
    def roots(self) -> list[str]:
        """Return the addresses that are ticked."""
        return list(self._chosen.values())

    def stop(self) -> None:
        self._calls.close()

    def _show_top(self, sections: list[Section]) -> None:
        for section in filter(lambda section: section.places, sections):
            heading = QTreeWidgetItem(self, [section.title])
            self._add_rows(heading, section.places)
            heading.setExpanded(True)
        self.listed.emit([section.problem for section in sections if section.problem])

    def _fetch(self, row: QTreeWidgetItem) -> None:
        def fail(error: KbtrayError) -> None:
            opened.is_fetched = False
            opened.setExpanded(False)
            self.failed.emit(error)

        if isinstance(row, _Row) and not row.is_fetched:
            opened, place, row.is_fetched = row, row.place, True
            fetch = partial(self._browser.children, place.link, place.space)
            self._calls.submit(fetch, partial(self._add_rows, row), fail)

    def _add_rows(self, parent: QTreeWidgetItem, places: list[Place]) -> None:
        parent.addChildren([_Row(place) for place in places])
        parent.setChildIndicatorPolicy(_Policy.DontShowIndicatorWhenChildless)
        self._show_ticks(parent)

    def _follow_tick(self, row: QTreeWidgetItem) -> None:
        if not isinstance(row, _Row):
            return
        link, is_ticked = row.place.link, row.checkState(0) == Qt.CheckState.Checked
        if row.isDisabled() or is_ticked == (link.token in self._chosen):
            return
        for covered in (row, *_below(row)):
            self._chosen.pop(covered.place.link.token, None)
        if is_ticked:
            self._chosen[link.token] = link.url
        self._show_ticks(row)
        self.changed.emit()

    def _show_ticks(self, top: QTreeWidgetItem) -> None:
        self.blockSignals(True)
        for row in _below(top):
            parent = row.parent()
            is_covered = isinstance(parent, _Row) and parent.checkState(0) == Qt.CheckState.Checked
            is_ticked = is_covered or row.place.link.token in self._chosen
            row.setCheckState(0, Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)
            row.setDisabled(is_covered)
        self.blockSignals(False)


def _below(parent: QTreeWidgetItem) -> Iterator[_Row]:
    """Yield all the rows below one, each before its own children."""
    for row in map(parent.child, range(parent.childCount())):
        if isinstance(row, _Row):
            yield row
            yield from _below(row)
