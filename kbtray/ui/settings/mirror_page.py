"""This module holds the settings page for the mirror of Feishu documents."""

from functools import partial

from kbtray.app import App
from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.mirror.feature import MIRROR
from kbtray.feishu.mirror.job_kinds import Order
from kbtray.feishu.mirror.source import MirrorSource, subscribed_roots
from kbtray.feishu.setup import authorising
from kbtray.ui.common.background import in_background, on_gui
from kbtray.ui.common.widgets import Label, button, change_role, row
from kbtray.ui.common.windows import bring_forward
from kbtray.ui.feishu.document_picker import DocumentPicker
from kbtray.ui.feishu.scan_box import ScanBox
from kbtray.ui.settings.form import Form

_REFRESH_MILLISECONDS = 1500


class MirrorPage(Form):
    """The MirrorPage gets the user's consent, lists the subscriptions, shows their sync, and sets the audit's rules."""

    def __init__(self, app: App) -> None:
        super().__init__(app, tr("Feishu documents"))
        self._state, self._access = Label(role="hint"), Label()
        self._has_offered_scan = self._had_ended = False
        self.poll(_REFRESH_MILLISECONDS, self._refresh)
        self._withdraw = button(
            tr("Stop reading as me"), partial(self.apply, self._forget_grant, reload=True)
        )
        self._scan = ScanBox(app, partial(authorising.Authorisation, app), self._withdraw)
        self._scan.finished.connect(self._on_authorised)
        self._picker: DocumentPicker | None = None
        self._choose = button(tr("Choose documents…"), self._open_picker)
        self._subscriptions = self.lines("mirror.subscriptions", 96)
        self._sync_button = button(tr("Sync now"), self._sync)
        self.add(tr("Access"), self._access, self._scan)
        self.add(
            tr("Subscriptions"),
            row(self._choose, None),
            self._subscriptions,
            hint=tr(
                "You can also paste links to documents, wikis or folders, one to a line. "
                "The first sync takes two API calls for each document, and one for each image."
            ),
        )
        self.add(tr("Schedule"), self.switch(MIRROR.switch, tr("Keep the subscriptions in sync")))
        self.add(tr("Sync every"), self.number("mirror.every_hours", 24 * 30, tr(" hours"), least=1))
        self.add("", row(self._sync_button, self._state, spacing=12, grow=[self._state]))
        choices = {"ask": tr("Ask me"), "save": tr("Save them through the API"), "skip": tr("Ignore them")}
        self.add(tr("Copied document links"), self.choice("mirror.copied_links", choices))
        hint = tr(
            "Feishu's replies are stored outside the vault. The newest for each document is always kept."
        )
        self.add(tr("Keep old revisions"), self.number("mirror.keep_raw_days", 36500, tr(" days")), hint=hint)
        self.add_heading(tr("Audit"))
        self.add(tr("Stale after"), self.number("mirror.stale_days", 36500, tr(" days"), least=1))
        hint = tr("Regular expressions, one to a line, for “kbtray feishu audit” to report.")
        self.add(tr("Your patterns"), self.lines("mirror.patterns", 60), hint=hint)

    def reload(self) -> None:
        super().reload()
        as_user = self.app.settings.feishu.as_user
        text = tr("Scan again") if as_user else tr("Read my documents, with a scan")
        self._scan.label_button(text, is_next_step=not as_user)
        self._withdraw.setVisible(as_user)
        self._has_offered_scan = False

    def _read_access(self) -> tuple[str, bool]:
        """Return a sentence about what the mirror can read, and whether the user's grant has ended."""
        if any(outage.code is ErrorCode.FEISHU_GRANT for outage in self.app.ledger.outages()):
            return tr("Your authorisation to read Feishu documents has ended. Your notes are kept."), True
        return authorising.reading_as(self.app), False

    def _show_access(self, text: str, has_ended: bool) -> None:
        """Say what can be read. If the grant has ended, the code appears at once, since the tray sends people here."""
        self._access.setText(text)
        change_role(self._access, "error" if has_ended else "")
        if has_ended and not self._has_offered_scan:
            self._has_offered_scan = True
            self._scan.start()
        elif self._had_ended and not has_ended:  # The user may have authorised in a terminal.
            self._scan.cancel()
        self._had_ended = has_ended

    def _on_authorised(self) -> None:
        self.reload()
        self._has_offered_scan = True  # A look at the ledger from before the scan may still be on its way.
        self._refresh()
        if not subscribed_roots(self.app) and self.isVisible():
            self._open_picker()

    def _forget_grant(self) -> None:
        authorising.withdraw(self.app)
        on_gui(self._scan.outcome.tell)

    def _open_picker(self) -> None:
        self._choose.setFocus()  # This saves what has been typed into the subscriptions.
        self.apply(lambda: on_gui(self._show_picker))

    def _show_picker(self) -> None:
        self._picker = DocumentPicker(self.app, self)
        self._picker.accepted.connect(self.reload)
        bring_forward(self._picker)

    def _refresh(self) -> None:
        in_background(self._read_access, lambda access: self._show_access(*access), self.show_error)
        in_background(
            MirrorSource(self.app).state,
            lambda state: self._state.setText(state.problem or state.detail),
            self.show_error,
        )

    def _sync(self) -> None:
        def queue() -> None:
            if not (roots := subscribed_roots(self.app)):
                on_gui(self.go_to, self._subscriptions)
                raise KbtrayError(tr("Add a link to the subscriptions first."))
            self.app.ledger.add(*(Order(root, is_asked=True).job() for root in roots))

        # WORKAROUND: On macOS a click leaves the focus in the field, which is saved only when it is left.
        self._sync_button.setFocus()
        self.apply(queue)
