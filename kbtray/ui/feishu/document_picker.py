"""This module holds the window in which the user picks what to mirror, and sees the cost before it starts."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.mirror import subscribing
from kbtray.feishu.mirror.browsing import Browser
from kbtray.feishu.mirror.source import subscribed_roots
from kbtray.ui.common.background import WorkQueue
from kbtray.ui.common.widgets import Label, button, column, row
from kbtray.ui.feishu.outcome import Outcome
from kbtray.ui.feishu.place_tree import PlaceTree


class DocumentPicker(QDialog):
    """The DocumentPicker changes the subscriptions. No new document is read until its cost has been shown."""

    def __init__(self, app: App, parent: QWidget) -> None:
        super().__init__(parent)
        self._app = app
        self._earlier = subscribed_roots(app)
        self._is_counted = False
        self._work = WorkQueue("feishu cost", latest_only=True)
        self._outcome = Outcome(app)
        self._tree = PlaceTree(Browser(app), self._earlier)
        self._tree.changed.connect(self._follow_choice)
        self._tree.listed.connect(self._show_listed)
        self._tree.failed.connect(self._outcome.show_error)
        self._next = button(tr("Show the cost"), self._go_on, "primary")
        self._next.setDefault(True)
        self._next.setEnabled(False)
        hint = Label(tr("A tick covers everything below it. If you remove one, its notes stay."), "hint")
        foot = row(None, button(tr("Cancel"), self.reject), self._next)
        parts = (hint, self._tree, self._outcome, foot)
        self.setLayout(column(*parts, spacing=10, margins=(20, 16, 20, 16), grow=[self._tree]))
        self.setWindowTitle(tr("Choose Feishu documents"))
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(560, 560)
        self._outcome.tell(tr("Asking Feishu…"))

    def done(self, result: int) -> None:
        self._work.close()
        self._tree.stop()
        super().done(result)

    def _show_listed(self, problems: list[str]) -> None:
        is_empty = not (problems or self._tree.topLevelItemCount())
        self._outcome.tell(
            tr("Feishu lists nothing that kbtray may read.") if is_empty else "", problems=problems
        )

    def _new_roots(self) -> list[str]:
        return [root for root in self._tree.roots if root not in self._earlier]

    def _follow_choice(self) -> None:
        self._work.supersede()
        self._is_counted = not self._new_roots()
        self._outcome.tell()
        self._next.setText(tr("Save") if self._is_counted else tr("Show the cost"))
        self._next.setEnabled(True)

    def _go_on(self) -> None:
        self._next.setEnabled(False)
        if self._is_counted:
            save = partial(subscribing.subscribe_and_start, self._app, self._tree.roots)
            self._work.submit(save, lambda _: self.accept(), self._fail)
        else:
            self._outcome.tell(
                tr("Counting the documents… A large wiki takes a minute for each 80 branches.")
            )
            self._work.submit(
                partial(subscribing.estimate, self._app, self._new_roots()), self._show_cost, self._fail
            )

    def _show_cost(self, cost: str) -> None:
        self._is_counted = True
        self._outcome.tell(cost)
        self._next.setText(tr("Start"))
        self._next.setEnabled(True)

    def _fail(self, error: KbtrayError) -> None:
        self._outcome.show_error(error)
        self._next.setEnabled(True)
