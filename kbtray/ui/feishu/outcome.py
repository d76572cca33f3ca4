"""This module shows how a step of the set-up has ended."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api.addresses import grant_link_in
from kbtray.ui.common.background import in_background, on_gui
from kbtray.ui.common.widgets import Label, button, column, row
from kbtray.ui.desktop.opening import open_link


class Outcome(QWidget):
    """An Outcome shows some lines and some problems, and is hidden while it has neither.

    A link that grants a permission is taken out of its sentence, and becomes a button.
    """

    def __init__(self, app: App) -> None:
        super().__init__()
        self._app = app
        self._link = ""
        self._lines, self._problems = Label(), Label(role="error")
        self._grant = button(tr("Add the permissions…"), lambda: self.open(self._link))
        self.setLayout(column(self._lines, self._problems, row(self._grant, None), spacing=6))
        self.hide()

    def tell(self, *lines: str, problems: Sequence[str] = ()) -> None:
        feishu = self._app.settings.feishu
        self._link = grant_link_in("\n".join([*problems, *lines]), feishu)
        for label, texts in ((self._lines, lines), (self._problems, problems)):
            label.setText("\n".join(filter(None, dict.fromkeys(texts))).replace(self._link, "").strip())
            label.setVisible(bool(label.text()))
        self._grant.setVisible(bool(self._link))
        self.setVisible(any(lines) or any(problems))

    def show_error(self, error: KbtrayError) -> None:
        self.tell(problems=[str(error)])

    def open(self, url: str) -> None:
        """Open a link in the user's browser, and say here if that fails."""
        in_background(
            lambda: open_link(url, lambda error: on_gui(self.show_error, error)), on_error=self.show_error
        )
