"""The page that makes or adopts the Bitable, and says what may go into it."""

from collections.abc import Callable
from functools import cached_property, partial

from PySide6.QtWidgets import QLineEdit

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter
from kbtray.feishu.bitable import orders
from kbtray.feishu.bitable.feature import BITABLE
from kbtray.feishu.bitable.job_kinds import SYNC
from kbtray.feishu.bitable.source import state_of
from kbtray.ui.common.background import in_background, on_gui
from kbtray.ui.common.widgets import Label, button, row
from kbtray.ui.desktop.opening import open_link
from kbtray.ui.settings.form import Form
from kbtray.vault.schedule_owner import is_scheduled_elsewhere, take_over_schedules


class BitablePage(Form):
    def __init__(self, app: App) -> None:
        super().__init__(app, tr("Feishu Bitable"))
        self._is_busy = False
        self.link = QLineEdit(placeholderText=tr("Paste the link of a table that you have"))
        self.member = QLineEdit(placeholderText=tr("An email address, or a group's id (oc_…)"))
        self.status = Label()
        self.create_button = button(tr("Make a table"), self._create, "primary")
        self.adopt_button = button(tr("Use this table"), self._adopt)
        self.share_button = button(tr("Share"), self._share)
        self.sync_button = button(tr("Sync now"), lambda: self._work(self._sync))
        self.open_button = button(tr("Open the table"), self._open)
        self.keep_button = button(tr("Sync from this computer"), self._keep_here)
        for field, action in ((self.link, self.adopt_button), (self.member, self.share_button)):
            field.returnPressed.connect(action.click)
            field.textChanged.connect(self._enable)
        for later in (self.sync_button, self.open_button, self.keep_button):
            later.hide()  # or the page would start out wide enough for all of them
        minutes = self.number("bitable.minutes", 10_080, tr(" minutes"), least=1)

        buttons = row(self.create_button, self.sync_button, self.open_button, self.keep_button, None)
        self.add(tr("Status"), self.status, buttons)
        self.add(
            tr("Table"),
            row(self.link, self.adopt_button),
            hint=tr(
                "Add the Feishu app to your table first. Missing columns are added, and its links are captured."
            ),
        )
        self.add(
            tr("Share with"),
            row(self.member, self.share_button),
            hint=tr("They can read and edit every row."),
        )
        self.add(tr("Schedule"), self.switch(BITABLE.switch, tr("Keep the table in sync")))
        self.add(
            tr("At most every"), minutes, hint=tr("Less often when the month's Feishu calls would not last.")
        )
        self.add(tr("May be sent"), self.switch("bitable.send_private", tr("Private notes")))
        self.add(
            "",
            self.switch("bitable.send_own_files", tr("My own files, which kbtray did not write")),
            hint=tr(
                "A row holds the title, link, summary, tags, remark, read state and date, never the text."
            ),
        )

    def reload(self) -> None:
        super().reload()
        url = self.app.settings.bitable.url
        if not self.link.isModified():
            self.link.setText(url)
            self.link.setCursorPosition(0)
        self.create_button.setVisible(not url)
        self.sync_button.setVisible(bool(url))
        self.open_button.setVisible(bool(url))
        self.keep_button.hide()
        self._enable()
        if not url:
            self.status.setText(
                tr("With a table in Feishu, you can browse, tag and add notes from your phone.")
            )
        elif not self._is_busy:
            in_background(self._read_status, self._show_status, self.show_error)

    @cached_property
    def _waiter(self) -> JobWaiter:
        return JobWaiter(self.app)

    def _read_status(self) -> tuple[str, str, bool]:
        state = state_of(self.app)
        failure = self.app.ledger.error_about([SYNC.name])
        return state.detail, failure or state.problem, is_scheduled_elsewhere(self.app.vault)

    def _show_status(self, status: tuple[str, str, bool]) -> None:
        detail, problem, is_elsewhere = status
        self.status.setText(detail)
        self.keep_button.setVisible(is_elsewhere)
        if problem and self._error.isHidden():
            self.show_error(KbtrayError(problem))

    def _enable(self) -> None:
        url, is_free = self.app.settings.bitable.url, not self._is_busy
        self.create_button.setEnabled(is_free)
        self.sync_button.setEnabled(is_free)
        self.adopt_button.setEnabled(is_free and self.link.text().strip() not in ("", url))
        self.share_button.setEnabled(is_free and bool(url and self.member.text().strip()))

    def _create(self) -> None:
        if members := list(filter(None, [self.app.settings.feishu.user_id, self.member.text().strip()])):
            self._connect(members, is_new=True)
        else:
            self.show_error(
                KbtrayError(tr("Enter your Feishu email under Share with, so that you can open the table."))
            )
            self.member.setFocus()

    def _adopt(self) -> None:
        self._connect([], url=self.link.text().strip())

    def _share(self) -> None:
        self._connect([self.member.text().strip()])

    def _open(self) -> None:
        self.apply(lambda: open_link(self.app.settings.bitable.url, partial(on_gui, self.show_error)))

    def _keep_here(self) -> None:
        self.apply(lambda: take_over_schedules(self.app.vault), reload=True)

    def _connect(self, members: list[str], *, url: str = "", is_new: bool = False) -> None:
        def connect() -> None:
            orders.connect_table(self.app, self._waiter.finish, url=url, is_new=is_new, members=members)

        def carry_on() -> None:
            self.link.setModified(False)
            if members:
                self.member.clear()
            self._work(self._sync)

        self._work(connect, carry_on)

    def _sync(self) -> None:
        orders.sync_now(self.app, self._waiter.finish)

    def _work(self, work: Callable[[], object], then: Callable[[], object] | None = None) -> None:
        """On a thread of its own: a first sync must not hold up the saving of settings."""

        def end(error: KbtrayError | None) -> None:
            self._is_busy = False
            if error:
                self.show_error(error)
            elif then:
                then()
            self.reload()

        self._is_busy = True
        self.hide_error()
        self._enable()
        self.status.setText(tr("Talking to Feishu…"))
        in_background(work, lambda _: end(None), end)
