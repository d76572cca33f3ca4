"""Setting Feishu up: the console's steps, the credentials, the groups, and what to do with them."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu import setup
from kbtray.feishu.inbox.feature import INBOX
from kbtray.feishu.setup import ChatGroup, Person, SetupFindings
from kbtray.settings.feishu import FEISHU_URL, LARK_URL
from kbtray.ui.common.background import WorkQueue, on_gui
from kbtray.ui.common.widgets import Label, button, change_role, row
from kbtray.ui.desktop.opening import open_link
from kbtray.ui.settings.controls import Choice
from kbtray.ui.settings.form import Form

T = TypeVar("T")


class FeishuPage(Form):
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
        if not self._groups:  # opening the page costs no call
            self._calls.submit(lambda: setup.remembered(self.app), self._show_remembered, self.show_error)

    def _add_console_steps(self) -> None:
        self.add_heading(tr("1. Create an app"))
        self._service = Choice({FEISHU_URL: tr("Feishu"), LARK_URL: "Lark"})
        self._service.activated.connect(self._show_steps)
        console = button(tr("Open the console"), self._open_console)
        self._steps, self._scopes = Label(), Label()
        selectable = Qt.TextInteractionFlag
        self._scopes.setTextInteractionFlags(
            selectable.TextSelectableByMouse | selectable.TextSelectableByKeyboard
        )
        self._scopes.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._direct = self.switch("feishu.direct_messages", tr("Save your direct messages to the bot too"))
        self._reaction = self.choice(
            "feishu.reaction", {"": tr("No reaction"), "DONE": "DONE", "OK": "OK", "THUMBSUP": "👍"}
        )
        self._direct.clicked.connect(self._show_steps)
        self._reaction.activated.connect(self._show_steps)
        self.add(tr("Service"), row(self._service, console, None))
        self.add(tr("Steps"), self._steps)
        self.add(tr("Permissions"), self._scopes)
        self.add("", self._direct)
        self.add(
            tr("Reaction"),
            self._reaction,
            hint=tr("Marks each saved message, so that the phone knows. It costs one call."),
        )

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
        self.add(
            tr("Starting date"), self.text("feishu.since", tr("All history, or a date such as 2026-01-31"))
        )
        self._list = QListWidget()
        self._list.setFixedHeight(104)
        self._list.itemChanged.connect(self._choose_groups)
        self._group_result = Label(tr("Connect to see the groups that the bot is in."))
        self.add(tr("Groups"), self._list, self._group_result)
        self._user = self.choice("feishu.user_id", {"": tr("Not chosen")})
        self.add(
            tr("You are"),
            self._user,
            hint=tr("Only your direct messages are saved, and only your links use the browser's sign-ins."),
        )

    def _add_options(self) -> None:
        self.add_heading(tr("4. Receive"))
        self.add(tr("Inbox"), self.switch(INBOX.switch, tr("Save what is sent to the bot and its groups")))
        live = self.switch("feishu.long_connection", tr("Keep a long connection"))
        self.add(tr("Instant delivery"), live, hint=setup.step_after_login())
        self.add(
            tr("Calls a month"),
            self.number("feishu.monthly_calls", 100_000_000),
            hint=tr(
                "All the apps of a free organisation share one quota. Use 0 on a paid plan, which has none."
            ),
        )

    def _open_console(self) -> None:
        url = setup.console_url(self._service.currentData())
        self.apply(lambda: open_link(url, partial(on_gui, self.show_error)))

    def _show_steps(self) -> None:
        steps = setup.steps_before_login(self._service.currentData())
        self._steps.setText("\n".join(f"• {step}" for step in steps))
        needed = setup.scopes(
            direct_messages=self._direct.isChecked(), reaction=bool(self._reaction.currentData())
        )
        self._scopes.setText("\n".join(needed))

    def _connect(self) -> None:
        login = self._service.currentData(), self._app_id.text().strip(), self._secret.text().strip()

        def logged_in(_: None) -> None:
            self._secret.clear()
            self._app_id.setModified(False)
            self.reload()
            self._call(lambda: setup.list_groups(self.app), listed, self._login_result)

        def listed(groups: list[ChatGroup]) -> None:
            _tell(
                self._login_result,
                tr("Feishu accepted the App ID and App Secret.") if groups else setup.no_groups(),
            )
            self._show_groups(groups)
            self._try_chosen()

        if self._connect_button.isEnabled():
            _tell(self._login_result, tr("Connecting…"))
            self._call(lambda: setup.log_in(self.app, *login), logged_in, self._login_result)

    def _show_remembered(self, remembered: tuple[list[ChatGroup], list[Person]]) -> None:
        if not self._groups:
            self._show_groups(remembered[0])
            self._show_people(remembered[1])

    def _show_groups(self, groups: list[ChatGroup]) -> None:
        chosen, listed = self.app.settings.feishu.chats, {group.id for group in groups}
        self._groups = groups + [ChatGroup(chat_id, chat_id) for chat_id in chosen if chat_id not in listed]
        self._list.clear()
        if self._groups:
            _tell(self._group_result, tr("Tick the groups whose messages become notes."))
        for group in self._groups:
            item = QListWidgetItem(group.name)
            item.setCheckState(Qt.CheckState.Checked if group.id in chosen else Qt.CheckState.Unchecked)
            self._list.addItem(item)

    def _chosen(self) -> list[ChatGroup]:
        states = (self._list.item(place).checkState() for place in range(self._list.count()))
        return [
            group for group, state in zip(self._groups, states, strict=True) if state == Qt.CheckState.Checked
        ]

    def _choose_groups(self) -> None:
        chats = [group.id for group in self._chosen()]
        self.apply(lambda: self.app.settings_file.set({"feishu.chats": chats}))
        self._try_chosen()

    def _try_chosen(self) -> None:
        if chosen := self._chosen():
            self._call(lambda: setup.try_chats(self.app, chosen), self._show_findings, self._group_result)
        else:
            _tell(
                self._group_result, tr("Tick the groups whose messages become notes.") if self._groups else ""
            )

    def _show_findings(self, findings: SetupFindings) -> None:
        text = "\n".join(findings.problems) or tr("kbtray can read the ticked groups.")
        _tell(self._group_result, text, is_error=bool(findings.problems))
        self._show_people(findings.people)

    def _show_people(self, people: list[Person]) -> None:
        self._user.offer({"": tr("Not chosen")} | {person.id: person.name for person in people})
        Form.reload(self)

    def _call(self, work: Callable[[], T], on_done: Callable[[T], object], result: Label) -> None:
        def done(value: T) -> None:
            self._connect_button.setEnabled(True)
            on_done(value)

        def failed(error: KbtrayError) -> None:
            self._connect_button.setEnabled(True)
            _tell(result, str(error), is_error=True)

        self._connect_button.setEnabled(False)
        self._calls.submit(work, done, failed)


def _tell(result: Label, text: str, *, is_error: bool = False) -> None:
    result.setText(text)
    change_role(result, "error" if is_error else "")
    result.setVisible(bool(text))
