"""This module holds the settings page for the mirror of Feishu documents."""

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.mirror.feature import MIRROR
from kbtray.feishu.mirror.job_kinds import Order
from kbtray.feishu.mirror.source import MirrorSource, subscribed_roots
from kbtray.ui.common.background import in_background, on_gui
from kbtray.ui.common.widgets import Label, button, row
from kbtray.ui.settings.form import Form

_REFRESH_MILLISECONDS = 1500


class MirrorPage(Form):
    """The MirrorPage lists the subscriptions, shows how their sync is going, and sets the audit's rules."""

    def __init__(self, app: App) -> None:
        super().__init__(app, tr("Feishu documents"))
        self._state = Label(role="hint")
        self.poll(_REFRESH_MILLISECONDS, self._refresh)
        self._subscriptions = self.lines("mirror.subscriptions", 96)
        self._sync_button = button(tr("Sync now"), self._sync)
        self.add(
            tr("Subscriptions"),
            self._subscriptions,
            hint=tr(
                "Links to documents, wikis or folders, one to a line. Share each with a group that the bot is in. "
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

    def _refresh(self) -> None:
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
