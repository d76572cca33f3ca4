"""This module holds the control that installs the search model, for the settings and the first run alike."""

from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.ui.common.background import in_background, on_gui, timer
from kbtray.ui.common.widgets import Label, button, column, row

_REFRESH_MILLISECONDS = 2_000


class _Cancelled(KbtrayError):
    """The progress callback raises this to stop a download that the user has cancelled."""


class ModelInstaller(QWidget):
    """A ModelInstaller says whether the model is there, and downloads it. `role` gives its main button's look."""

    def __init__(self, app: App, role: str = "") -> None:
        super().__init__()
        self._app = app
        self._is_installing = False
        self._is_cancelled = False
        self._state = Label()
        self._error = Label(role="error")
        self._bar = QProgressBar(maximum=1000)
        # The same button cancels, so that the focus has no need to move.
        self._install = button("", self._install_or_cancel, role)
        self._mirror = button(tr("Install from a mirror"), partial(self._start, mirror=True))
        self._polling = timer(self, _REFRESH_MILLISECONDS, self._refresh, repeats=True)
        buttons = row(self._install, self._mirror, None)
        self.setLayout(column(self._state, self._bar, buttons, self._error, spacing=8))
        self._error.hide()
        self._show((False, 0))

    def showEvent(self, _: QShowEvent) -> None:
        self._refresh()
        self._polling.start()

    def hideEvent(self, _: QHideEvent) -> None:
        self._polling.stop()

    def _refresh(self) -> None:
        def read() -> tuple[bool, int]:
            has_model = self._app.indexer.searcher.has_model
            return has_model, len(self._app.indexer.awaiting_vectors()) if has_model else 0

        in_background(read, self._show, self._show_error)

    def _show(self, found: tuple[bool, int]) -> None:
        """Show the model's state, given whether it is installed and how many notes it has still to read."""
        has_model, waiting = found
        self._install.setText(tr("Cancel") if self._is_installing else tr("Install the model"))
        self._install.setVisible(self._is_installing or not has_model)
        self._mirror.setVisible(not self._is_installing and not has_model)
        self._bar.setVisible(self._is_installing)
        if self._is_installing:
            text = tr("Downloading. If it stops, it resumes from there.")
        elif not has_model:
            text = tr(
                "With a model, search also finds notes that say the same in other words, or in another "
                "language. It is a download of about 480 MB, and runs on this computer."
            )
        elif waiting:
            text = tr("The model is installed. Notes that it has still to read: {count}", count=waiting)
        else:
            text = tr("The model is installed, and has read every note.")
        self._state.setText(text)

    def _install_or_cancel(self) -> None:
        if self._is_installing:
            self._is_cancelled = True
        else:
            self._start(mirror=False)

    def _start(self, *, mirror: bool) -> None:
        def progress(done: int, total: int) -> None:
            if self._is_cancelled:
                raise _Cancelled
            on_gui(self._bar.setValue, 1000 * done // max(total, 1))

        self._is_installing, self._is_cancelled = True, False
        self._install.setFocus()
        self._error.hide()
        self._show((False, 0))
        install = partial(self._app.indexer.install_model, mirror=mirror, progress=progress)
        in_background(install, self._on_ended, self._on_ended)

    def _on_ended(self, result: object) -> None:
        self._is_installing = False
        if isinstance(result, KbtrayError) and not isinstance(result, _Cancelled):
            self._show_error(result)
        self._refresh()

    def _show_error(self, error: KbtrayError) -> None:
        self._error.setText(str(error))
        self._error.show()
