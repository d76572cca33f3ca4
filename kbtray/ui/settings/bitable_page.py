"""This module holds the settings page for the table in Feishu that lists the notes."""

from functools import cached_property

from PySide6.QtWidgets import QLineEdit

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter
from kbtray.feishu.bitable import orders
from kbtray.feishu.bitable.feature import BITABLE
from kbtray.feishu.bitable.job_kinds import SYNC
from kbtray.feishu.bitable.source import state_of
from kbtray.ui.common.background import in_background
from kbtray.ui.common.commands import Action
from kbtray.ui.common.widgets import Label, button, row
from kbtray.ui.desktop.opening import open_link
from kbtray.ui.settings.form import Form
from kbtray.vault.schedule_owner import is_scheduled_elsewhere, take_over_schedules


class BitablePage(Form):
    """The BitablePage makes a table or adopts one of the user's, shares it, and sets what may go into it."""

    def __init__(self, app: App) -> None:
        super().__init__(app, tr("Feishu Bitable"))
        self._is_busy = False
        self._link = QLineEdit(placeholderText=tr("Paste the link of a table that you have"))
        self._member = QLineEdit(placeholderText=tr("An email address, or a group's id (oc_…)"))
        self._status = Label()
        self._create_button = button(tr("Make a table"), self._create, "primary")
        self._adopt_button = button(tr("Use this table"), self._adopt)
        self._share_button = button(tr("Share"), self._share)
        self._sync_button = button(tr("Sync now"), lambda: self._run(self._sync))
        self._open_button = button(tr("Open the table"), self._open)
        self._take_over_button = button(tr("Sync from this computer"), self._take_over)
        for field, action in ((self._link, self._adopt_button), (self._member, self._share_button)):
            field.returnPressed.connect(action.click)
            field.textChanged.connect(self._enable_buttons)
        for later in (self._sync_button, self._open_button, self._take_over_button):
            later.hide()  # Otherwise the page would start out wide enough for all of them.
        minutes = self.number("bitable.minutes", 10_080, tr(" minutes"), least=1)

        buttons = self._create_button, self._sync_button, self._open_button, self._take_over_button
        self.add(tr("Status"), self._status, row(*buttons, None))
        hint = tr(
            "Add the Feishu app to your table first. Missing columns are added, and its links are captured."
        )
        self.add(tr("Table"), row(self._link, self._adopt_button), hint=hint)
        hint = tr("They can read and edit every row.")
        self.add(tr("Share with"), row(self._member, self._share_button), hint=hint)
        self.add(tr("Schedule"), self.switch(BITABLE.switch, tr("Keep the table in sync")))
        hint = tr("Less often when the month's Feishu calls would not last.")
        self.add(tr("At most every"), minutes, hint=hint)
        hint = tr("A row holds the title, link, summary, tags, remark, read state and date, never the text.")
        self.add_privacy_switches(tr("May be sent"), "bitable", hint)

    def reload(self) -> None:
        super().reload()
        url = self.app.settings.bitable.url
        if not self._link.isModified():
            self._link.setText(url)
            self._link.setCursorPosition(0)
        self._create_button.setVisible(not url)
        self._sync_button.setVisible(bool(url))
        self._open_button.setVisible(bool(url))
        self._take_over_button.hide()
        self._enable_buttons()
        if not url:
            invitation = tr("With a table in Feishu, you can browse, tag and add notes from your phone.")
            self._status.setText(invitation)
        elif not self._is_busy:
            in_background(self._read_status, self._show_status, self.show_error)

    @cached_property
    def _waiter(self) -> JobWaiter:
        return JobWaiter(self.app)

    def _read_status(self) -> tuple[str, str, bool]:
        """Return the sync's state, its problem if it has one, and whether another computer does the syncing."""
        state = state_of(self.app)
        failure = self.app.ledger.error_about([SYNC.name])
        return state.detail, failure or state.problem, is_scheduled_elsewhere(self.app.vault)

    def _show_status(self, status: tuple[str, str, bool]) -> None:
        detail, problem, is_elsewhere = status
        self._status.setText(detail)
        self._take_over_button.setVisible(is_elsewhere)
        if problem and self._error.isHidden():
            self.show_error(KbtrayError(problem))

    def _enable_buttons(self) -> None:
        url, is_free = self.app.settings.bitable.url, not self._is_busy
        self._create_button.setEnabled(is_free)
        self._sync_button.setEnabled(is_free)
        self._adopt_button.setEnabled(is_free and self._link.text().strip() not in ("", url))
        self._share_button.setEnabled(is_free and bool(url and self._member.text().strip()))

    def _create(self) -> None:
        if members := list(filter(None, [self.app.settings.feishu.user_id, self._member.text().strip()])):
            self._connect(members, is_new=True)
        else:
            advice = tr("Enter your Feishu email under Share with, so that you can open the table.")
            self.show_error(KbtrayError(advice))
            self.go_to(self._member)

    def _adopt(self) -> None:
        self._connect([], url=self._link.text().strip(), field=self._link)

    def _share(self) -> None:
        self._connect([self._member.text().strip()], field=self._member)

    def _open(self) -> None:
        self.apply(lambda: open_link(self.app.settings.bitable.url, self.show_error_later))

    def _take_over(self) -> None:
        self.apply(lambda: take_over_schedules(self.app.vault), reload=True)

    def _connect(
        self, members: list[str], *, url: str = "", is_new: bool = False, field: QLineEdit | None = None
    ) -> None:
        """Make a table, adopt the one at `url` or keep the current one. Then share it with `members`, and sync."""

        warnings: list[str] = []

        def connect() -> None:
            finish = self._waiter.finish
            warnings.extend(orders.connect_table(self.app, finish, url=url, is_new=is_new, members=members))

        def sync_after() -> None:
            self._link.setModified(False)
            if members:
                self._member.clear()
            self._run(self._sync)
            if warnings:
                self.show_error(KbtrayError("\n".join(warnings)))

        self._run(connect, sync_after, field)

    def _sync(self) -> None:
        orders.sync_now(self.app, self._waiter.finish)

    def _run(self, work: Action, then: Action | None = None, field: QLineEdit | None = None) -> None:
        """Call Feishu with the buttons disabled. If that fails, the focus goes to `field`, whose text was sent.

        It has its own thread, so that a first sync does not hold up saving.
        """

        def end(error: KbtrayError | None) -> None:
            self._is_busy = False
            if error:
                self.show_error(error)
                if field:
                    self.go_to(field)
            elif then:
                then()
            self.reload()

        self._is_busy = True
        self.hide_error()
        self._enable_buttons()
        self._status.setText(tr("Talking to Feishu…"))
        in_background(work, lambda _: end(None), end)
