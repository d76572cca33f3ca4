"""This module leads from nothing to the first saved message, with one scan."""

import time

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from kbtray.app import App
from kbtray.core.i18n import tr
from kbtray.engine.status import source_states
from kbtray.feishu.api.addresses import grant_link
from kbtray.feishu.api.permission_advice import reading_as_user_instead
from kbtray.feishu.inbox import first_message
from kbtray.feishu.inbox.feature import INBOX
from kbtray.feishu.setup import checking, scopes
from kbtray.feishu.setup.registration import Registration
from kbtray.ui.common.background import WorkQueue, timer
from kbtray.ui.common.widgets import Label, button, column
from kbtray.ui.feishu.outcome import Outcome
from kbtray.ui.feishu.scan_box import ScanBox
from kbtray.ui.settings.controls import scroll_to

_LOOK_MILLISECONDS = 300
_PATIENT_SECONDS = 60  # After this long without a message, the panel says what may be wrong.
_NOTE_SECONDS = 10  # A question to the bot gets no note, so the wait for one must end.


class ConnectPanel(QWidget):
    """The ConnectPanel offers the scan, checks the app, and then shows the first message as it arrives."""

    def __init__(self, app: App) -> None:
        super().__init__()
        self._app = app
        self._calls = WorkQueue("feishu check", latest_only=True)
        self._looks = WorkQueue("first message", latest_only=True)
        self._app_line = Label()
        self._documents = QCheckBox(tr("I want my Feishu documents too"))
        self._check_button = button(tr("Check the permissions"), self.check)
        self.scan = ScanBox(app, self._new_registration, self._check_button)
        self.scan.finished.connect(self._await_message)
        self._documents.clicked.connect(self.scan.renew)
        self._arrival = Outcome(app)
        self._is_waiting = False
        self._waiting_since = self._arrived_at = 0.0
        self._looking = timer(self, _LOOK_MILLISECONDS, self._look)
        self.setLayout(column(self._app_line, self._documents, self.scan, self._arrival, spacing=8))
        self.reload()

    def showEvent(self, _: QShowEvent) -> None:
        if self._is_waiting:
            self._looking.start()

    def reload(self) -> None:
        is_connected = bool(app_id := self._app.settings.feishu.app_id)
        self._app_line.setText(tr("Your app is {app_id}.", app_id=app_id))
        self._app_line.setVisible(is_connected)
        text = tr("Scan again") if is_connected else tr("Connect with a scan")
        self.scan.label_button(text, is_next_step=not is_connected)
        self._check_button.setVisible(is_connected)
        self._documents.setVisible(not is_connected)

    def check(self) -> None:
        """Try what the features that are switched on need, if there is an app."""
        outcome = self.scan.outcome

        def show(problems: list[str]) -> None:
            outcome.tell("" if problems else tr("The app has what it needs."), problems=problems)

        if self._app.settings.feishu.app_id:
            outcome.tell(tr("Checking…"))
            self._calls.submit(lambda: checking.find_problems(self._app), show, outcome.show_error)

    def _new_registration(self) -> Registration:
        return Registration(self._app, with_documents=self._documents.isChecked())

    def _await_message(self) -> None:
        self.reload()
        self._waiting_since, self._arrived_at = time.monotonic(), 0
        if (
            self._app.settings.feishu.long_connection
        ):  # Only an event counts, since that is what must be shown to work.
            self._show(False, "", "")
            scroll_to(self._arrival)

    def _look(self) -> None:
        app = self._app

        def look() -> tuple[bool, str, str]:
            note = (note_id := first_message.note_id(app)) and app.vault.find(note_id)
            state = source_states(app).get(INBOX.name)
            return bool(note_id), note.title if note else "", state.problem if state else ""

        self._looks.submit(look, lambda seen: self._show(*seen), self._arrival.show_error)

    def _show(self, has_arrived: bool, title: str, problem: str) -> None:
        now = time.monotonic()
        if title:
            wants_documents = self._documents.isChecked() and not self._app.settings.feishu.as_user
            next_step = reading_as_user_instead() if wants_documents else ""
            self._arrival.tell(tr("It works. Your first message is saved: {title}", title=title), next_step)
            scroll_to(self._arrival)
        elif has_arrived:
            self._arrived_at = self._arrived_at or now
            self._arrival.tell(tr("It works. Your first message has arrived."))
        else:
            lines = [tr("Now send anything to your new bot in Feishu. Waiting for that message…")]
            if now - self._waiting_since > _PATIENT_SECONDS:
                lines.append(self._why_silent())
            self._arrival.tell(*lines, problems=[problem])
        self._is_waiting = not (title or (has_arrived and now - self._arrived_at > _NOTE_SECONDS))
        if self._is_waiting and self.isVisible():
            self._looking.start()

    def _why_silent(self) -> str:
        return tr(
            "If you have sent one, send another. If that does not arrive either, the app may lack the event "
            "im.message.receive_v1 or the permission for direct messages: {link}",
            link=grant_link(self._app.settings.feishu, [scopes.DIRECT_MESSAGES]),
        )
