"""This module holds the settings page for the Feishu inbox."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem

from kbtray.app import App
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu import setup
from kbtray.feishu.inbox.feature import INBOX
from kbtray.feishu.setup import ChatGroup, Person, SetupFindings
from kbtray.settings.feishu import FEISHU_URL, LARK_URL
from kbtray.ui.common.background import OnError, WorkQueue, ignore
from kbtray.ui.common.widgets import Label, button, change_role, row
from kbtray.ui.desktop.opening import open_link
from kbtray.ui.settings.controls import Choice, copy_button
from kbtray.ui.settings.form import Form

T = TypeVar("T")


class FeishuPage(Form):
    """The FeishuPage leads the user through four steps: create an app, connect, choose the groups, and receive."""

    def __init__(self, app: App) -> None:
        super().__init__(app, tr("Feishu inbox"))
        self._calls = WorkQueue("feishu set-up")
        self._groups: list[ChatGroup] = []
        self._add_console_steps()
        self._add_login()
        self._add_groups()
        self._add_options()

    def reload(self) -> None:
        super().reload()
        settings = self.app.settings.feishu
        if not self._app_id.isModified():
            self._app_id.setText(settings.app_id)
            self._service.select(settings.base_url)
        self._secret.setPlaceholderText(tr("Stored. Leave it empty to keep it") if settings.app_id else "")
        self._show_steps()
        if not self._groups:  # Show the groups from last time, so that opening the page costs no API call.
            self._calls.submit(lambda: setup.remembered(self.app), self._show_remembered, self.show_error)

    def _add_console_steps(self) -> None:
        self.add_heading(tr("1. Create an app"))
        self._service = Choice({FEISHU_URL: tr("Feishu"), LARK_URL: "Lark"})
        self._service.activated.connect(self._show_steps)
        console = button(tr("Open the console"), self._open_console)
        self._steps, self._scopes = Label(), Label()
        flag = Qt.TextInteractionFlag
        self._scopes.setTextInteractionFlags(flag.TextSelectableByMouse | flag.TextSelectableByKeyboard)
        self._scopes.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._direct = self.switch("feishu.direct_messages", tr("Save your direct messages to the bot too"))
        reactions = {"": tr("No reaction"), "DONE": "DONE", "OK": "OK", "THUMBSUP": "👍"}
        self._reaction = self.choice("feishu.reaction", reactions)
        self._direct.clicked.connect(self._show_steps)
        self._reaction.activated.connect(self._show_steps)
        self.add(tr("Service"), row(self._service, console, None))
        self.add(tr("Steps"), self._steps)
        self.add(
            tr("Permissions"), self._scopes, copy_button(tr("Copy the permissions"), self._scopes_as_text)
        )
        self.add("", self._direct)
        hint = tr("Marks each saved message, so that the phone knows. It costs one call.")
        self.add(tr("Reaction"), self._reaction, hint=hint)

    def _add_login(self) -> None:
        self.add_heading(tr("2. Connect"))
        self._app_id = QLineEdit(placeholderText="cli_…")
        self._secret = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self._secret.returnPressed.connect(self._connect)
        self._connect_button = button(tr("Connect and test"), self._connect, "primary")
        self._login_result = Label()
        self.add("App ID", self._app_id)
        self.add("App Secret", self._secret, hint=tr("It is kept in the system keychain."))
        self.add("", row(self._connect_button, None), self._login_result)
        self._login_result.hide()

    def _add_groups(self) -> None:
        self.add_heading(tr("3. Choose the inbox"))
        since = self.text("feishu.since", tr("All history, or a date such as 2026-01-31"))
        self.add(tr("Starting date"), since)
        self._list = QListWidget()
        self._list.setFixedHeight(104)
        self._list.itemChanged.connect(self._save_chosen_groups)
        self._group_result = Label(tr("Connect to see the groups that the bot is in."))
        self.add(tr("Groups"), self._list, self._group_result)
        self._user = self.choice("feishu.user_id", {"": tr("Not chosen")})
        hint = tr("Only your direct messages are saved, and only your links use the browser's sign-ins.")
        self.add(tr("Your account"), self._user, hint=hint)

    def _add_options(self) -> None:
        self.add_heading(tr("4. Receive"))
        self.add(tr("Inbox"), self.switch(INBOX.switch, tr("Save what is sent to the bot and its groups")))
        live = self.switch("feishu.long_connection", tr("Keep a long connection"))
        self.add(tr("Instant delivery"), live, hint=setup.step_after_login())
        hint = tr(
            "All the apps of a free organisation share one quota. Use 0 on a paid plan, which has none."
        )
        self.add(tr("Calls a month"), self.number("feishu.monthly_calls", 100_000_000), hint=hint)

    def _open_console(self) -> None:
        url = setup.console_url(self._service.currentData())
        self.apply(lambda: open_link(url, self.show_error_later))

    def _show_steps(self) -> None:
        """Show what to do in Feishu's console, and the permissions that the chosen options need."""
        steps = setup.steps_before_login(self._service.currentData())
        self._steps.setText("\n".join(f"• {step}" for step in steps))
        self._scopes.setText(self._scopes_as_text())

    def _scopes_as_text(self) -> str:
        reacts = bool(self._reaction.currentData())
        return "\n".join(setup.scopes(direct_messages=self._direct.isChecked(), reaction=reacts))

    def _connect(self) -> None:
        """Log in with the App ID and App Secret, list the bot's groups, and test the ones that are ticked."""
        login = self._service.currentData(), self._app_id.text().strip(), self._secret.text().strip()

        def logged_in(_: None) -> None:
            self._secret.clear()
            self._app_id.setModified(False)
            self.reload()
            self._call(lambda: setup.list_groups(self.app), listed, self._login_result)

        def listed(groups: list[ChatGroup]) -> None:
            text = tr("Feishu accepted the App ID and App Secret.") if groups else setup.no_groups()
            _show_result(self._login_result, text)
            self._show_groups(groups)
            self._test_chosen_groups()

        def refused(error: KbtrayError) -> None:
            if not isinstance(error, PassingError | WaitError):  # A fault of the network is no field's.
                self.go_to(self._secret if login[1] else self._app_id)

        if self._connect_button.isEnabled():
            _show_result(self._login_result, tr("Connecting…"))
            self._call(lambda: setup.log_in(self.app, *login), logged_in, self._login_result, refused)

    def _show_remembered(self, remembered: tuple[list[ChatGroup], list[Person]]) -> None:
        if not self._groups:
            self._show_groups(remembered[0])
            self._show_people(remembered[1])

    def _show_groups(self, groups: list[ChatGroup]) -> None:
        """List the groups.

        One that is chosen in the settings stays listed, by its id, even if Feishu did not name it.
        """
        chosen, listed = self.app.settings.feishu.chats, {group.id for group in groups}
        self._groups = groups + [ChatGroup(chat_id, chat_id) for chat_id in chosen if chat_id not in listed]
        self._list.clear()
        if self._groups:
            _show_result(self._group_result, tr("Tick the groups whose messages become notes."))
        for group in self._groups:
            item = QListWidgetItem(group.name)
            item.setCheckState(Qt.CheckState.Checked if group.id in chosen else Qt.CheckState.Unchecked)
            self._list.addItem(item)

    def _chosen_groups(self) -> list[ChatGroup]:
        item, ticked = self._list.item, Qt.CheckState.Checked
        return [group for place, group in enumerate(self._groups) if item(place).checkState() == ticked]

    def _save_chosen_groups(self) -> None:
        chats = [group.id for group in self._chosen_groups()]
        self.apply(lambda: self.app.settings_file.set({"feishu.chats": chats}))
        self._test_chosen_groups()

    def _test_chosen_groups(self) -> None:
        if chosen := self._chosen_groups():
            self._call(lambda: setup.try_chats(self.app, chosen), self._show_findings, self._group_result)
        else:
            advice = tr("Tick the groups whose messages become notes.") if self._groups else ""
            _show_result(self._group_result, advice)

    def _show_findings(self, findings: SetupFindings) -> None:
        text = "\n".join(findings.problems) or tr("kbtray can read the ticked groups.")
        _show_result(self._group_result, text, is_error=bool(findings.problems))
        self._show_people(findings.people)

    def _show_people(self, people: list[Person]) -> None:
        self._user.offer({"": tr("Not chosen")} | {person.id: person.name for person in people})
        Form.reload(self)  # Select the saved user again. Our own `reload` could ask for the people anew.

    def _call(
        self, work: Callable[[], T], on_done: Callable[[T], object], result: Label, on_error: OnError = ignore
    ) -> None:
        """Call Feishu in the background, with the Connect button disabled. An error is shown in `result`."""

        def done(value: T) -> None:
            self._connect_button.setEnabled(True)
            on_done(value)

        def failed(error: KbtrayError) -> None:
            self._connect_button.setEnabled(True)
            _show_result(result, str(error), is_error=True)
            on_error(error)

        self._connect_button.setEnabled(False)
        self._calls.submit(work, done, failed)


def _show_result(result: Label, text: str, *, is_error: bool = False) -> None:
    """Put a message in a label, which is hidden while it is empty."""
    result.setText(text)
    change_role(result, "error" if is_error else "")
    result.setVisible(bool(text))
