"""This module holds the button that asks Feishu for a code, and shows that code until it has been scanned."""

from collections.abc import Callable
from functools import partial

import segno
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QImage, QPixmap, QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api.device_flow import CancelledError, DeviceFlow, ScanResult
from kbtray.ui.common.background import in_background, on_gui
from kbtray.ui.common.widgets import Label, button, change_role, column, panel, row
from kbtray.ui.feishu.outcome import Outcome
from kbtray.ui.settings.controls import scroll_to

_MOST_WIDTH = 340  # pixels


class ScanBox(QWidget):
    """A ScanBox runs one `DeviceFlow` at a time. It contacts Feishu only once its button has been pressed."""

    finished = Signal()  # What a scan has brought is stored.

    def __init__(self, app: App, new_flow: Callable[[], DeviceFlow], *beside: QWidget) -> None:
        super().__init__()
        self._new_flow = new_flow
        self._flow: DeviceFlow | None = None
        self._link = ""
        self.outcome = Outcome(app)
        self._start = button("", self.start)
        self._picture = QLabel()
        self._picture.setAccessibleName(tr("Code to scan"))
        in_browser = button(tr("Open in the browser"), lambda: self.outcome.open(self._link))
        self._code = panel(
            column(
                Label(tr("Scan this code with Feishu or Lark on your phone.")),
                self._picture,
                row(in_browser, button(tr("Cancel"), self.cancel), None),
                spacing=6,
            )
        )
        self._code.hide()
        self._buttons = panel(row(self._start, *beside, None))
        self.setLayout(column(self._buttons, self.outcome, self._code, spacing=8))

    def showEvent(self, _: QShowEvent) -> None:
        if self._flow:
            self._flow.is_watched = True

    def hideEvent(self, _: QHideEvent) -> None:
        # The code is not cancelled, because the user may be confirming on their phone.
        if self._flow:
            self._flow.is_watched = False

    def label_button(self, text: str, *, is_next_step: bool) -> None:
        self._start.setText(text)
        change_role(self._start, "primary" if is_next_step else "")

    def start(self) -> None:
        if self._flow:
            return
        flow = self._flow = self._new_flow()
        self._start.setEnabled(False)
        self.outcome.tell(tr("Asking Feishu for a code…"))

        def show(link: str) -> None:
            on_gui(self._show_code, flow, link, _picture_of(link))

        in_background(partial(flow.run, show), partial(self._finish, flow), partial(self._fail, flow))

    def renew(self) -> None:
        """Replace the code that is showing, if any, because what it should ask for has changed."""
        if self._flow:
            self.cancel()
            self.start()

    def cancel(self) -> None:
        if self._flow:
            self._flow.cancel()
            self._end(self._flow)
            self.outcome.tell()

    def _show_code(self, flow: DeviceFlow, link: str, picture: QImage) -> None:
        if flow is self._flow:
            # Every square gets the same whole number of pixels, or a camera could misread them.
            ratio = self.devicePixelRatioF()
            width = picture.width() * int(_MOST_WIDTH * ratio / picture.width())
            pixmap = QPixmap.fromImage(picture.scaledToWidth(width, Qt.TransformationMode.FastTransformation))
            pixmap.setDevicePixelRatio(ratio)
            self._picture.setPixmap(pixmap)
            self._link = link
            self.outcome.tell(flow.preparation)
            self._code.show()
            self._buttons.hide()
            scroll_to(self._code)

    def _finish(self, flow: DeviceFlow, result: ScanResult) -> None:
        """Show the result, even of a flow that was cancelled too late to stop it."""
        self._end(flow)
        self.outcome.tell(result.summary, *result.advice, problems=result.problems)
        self.finished.emit()

    def _fail(self, flow: DeviceFlow, error: KbtrayError) -> None:
        if flow is self._flow and not isinstance(error, CancelledError):
            self._end(flow)
            self.outcome.show_error(error)
            scroll_to(self.outcome)

    def _end(self, flow: DeviceFlow) -> None:
        if flow is self._flow:
            self._flow = None
            self._start.setEnabled(True)
            self._buttons.show()
            self._code.hide()


def _picture_of(link: str) -> QImage:
    """Draw a link's code with one pixel for each square. It is black on white in either theme."""
    rows = list(segno.make(link, error="l", micro=False).matrix_iter())
    pixels = bytes(0 if is_dark else 255 for squares in rows for is_dark in squares)
    return QImage(pixels, len(rows), len(rows), len(rows), QImage.Format.Format_Grayscale8).copy()
