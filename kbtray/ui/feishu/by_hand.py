"""This module holds the rows with which an app that was made in Feishu's console is connected."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.setup import checking, login
from kbtray.settings.feishu import BRANDS
from kbtray.ui.common.background import in_background
from kbtray.ui.common.commands import Action
from kbtray.ui.common.widgets import Label, button, row
from kbtray.ui.feishu.outcome import Outcome
from kbtray.ui.settings.controls import Choice, copy_button
from kbtray.ui.settings.form import Form


class LoginByHand:
    """LoginByHand adds the console's steps, and the fields for the App ID and App Secret, to a settings page."""

    def __init__(self, form: Form, on_connected: Action) -> None:
        self._form, self._app, self._on_connected = form, form.app, on_connected
        self._service = Choice({BRANDS["feishu"].base_url: tr("Feishu"), BRANDS["lark"].base_url: "Lark"})
        self._service.activated.connect(self.show_steps)
        self._steps, self._scopes = Label(), Label()
        flag = Qt.TextInteractionFlag
        self._scopes.setTextInteractionFlags(flag.TextSelectableByMouse | flag.TextSelectableByKeyboard)
        self._scopes.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._app_id = QLineEdit(placeholderText="cli_…")
        self._secret = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self._secret.returnPressed.connect(self._connect)
        self._outcome = Outcome(form.app)
        console = button(tr("Open the console"), self._open_console)
        copy = copy_button(tr("Copy the permissions"), self._scopes_as_text)
        self._connect_button = button(tr("Connect and test"), self._connect)
        form.add(tr("Service"), row(self._service, console, None))
        form.add(tr("Steps"), self._steps)
        form.add(tr("Permissions"), self._scopes, copy)
        form.add("App ID", self._app_id)
        form.add("App Secret", self._secret, hint=tr("It is kept in the system keychain."))
        form.add("", row(self._connect_button, None), self._outcome, hint=login.last_step_by_hand())

    def reload(self) -> None:
        settings = self._app.settings.feishu
        if not self._app_id.isModified():
            self._app_id.setText(settings.app_id)
            self._service.select(settings.base_url)
        self._secret.setPlaceholderText(tr("Stored. Leave it empty to keep it") if settings.app_id else "")
        self.show_steps()

    def show_steps(self) -> None:
        """Show what to do in Feishu's console, and the permissions that the chosen options need."""
        self._steps.setText(
            "\n".join(f"• {step}" for step in login.steps_by_hand(self._service.currentData()))
        )
        self._scopes.setText(self._scopes_as_text())

    def _scopes_as_text(self) -> str:
        return "\n".join(login.scopes_by_hand(self._app))

    def _open_console(self) -> None:
        self._outcome.open(login.console_url(self._service.currentData()))

    def _connect(self) -> None:
        base_url, app_id = self._service.currentData(), self._app_id.text().strip()
        secret = self._secret.text().strip()

        def connect() -> list[str]:
            login.log_in(self._app, base_url, app_id, secret)
            return checking.inbox_problems(self._app)

        def connected(problems: list[str]) -> None:
            self._connect_button.setEnabled(True)
            self._secret.clear()
            self._app_id.setModified(False)
            self._outcome.tell(tr("Feishu accepted the App ID and App Secret."), problems=problems)
            self._on_connected()

        def failed(error: KbtrayError) -> None:
            self._connect_button.setEnabled(True)
            self._outcome.show_error(error)
            if not isinstance(error, PassingError | WaitError):  # A fault of the network is no field's.
                self._form.go_to(self._secret if secret else self._app_id)

        if self._connect_button.isEnabled():
            self._connect_button.setEnabled(False)
            self._outcome.tell(tr("Connecting…"))
            in_background(connect, connected, failed)
