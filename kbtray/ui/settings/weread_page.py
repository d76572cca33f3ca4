"""This module holds the settings page for WeRead."""

from functools import partial

from kbtray.app import App
from kbtray.capture.books.feature import WEREAD
from kbtray.capture.books.job_kinds import SYNC_WEREAD
from kbtray.capture.books.weread.source import describe, queue_sync, start_afresh
from kbtray.core.i18n import tr
from kbtray.settings.credentials import WEREAD_API_KEY
from kbtray.settings.weread import KEY_PAGE
from kbtray.ui.common.background import in_background
from kbtray.ui.common.widgets import Label, button, change_role, row
from kbtray.ui.desktop.opening import open_link
from kbtray.ui.settings.form import Form
from kbtray.ui.settings.secret_field import SecretField


class WeReadPage(Form):
    """The WeReadPage keeps WeRead's key in the keychain, and shows how the sync is going."""

    def __init__(self, app: App) -> None:
        super().__init__(app, tr("WeRead"))
        self._state = Label()
        get_key = button(
            tr("Get a key…"), partial(self.apply, partial(open_link, KEY_PAGE, self.show_error_later))
        )
        hint = tr("Each book gets one note, with your highlights and thoughts. Nothing is changed in WeRead.")
        self._key = SecretField(self, WEREAD_API_KEY, self._key_changed)
        self.add(tr("Status"), self._state, row(button(tr("Sync now"), self._sync_now), None))
        self.add(tr("API key"), self._key.row, row(get_key, None))
        self.add(
            tr("Schedule"), self.switch(WEREAD.switch, tr("Bring in my highlights from WeRead")), hint=hint
        )
        self.add(tr("At most every"), self.number("weread.minutes", 10_080, tr(" minutes"), least=1))
        self.poll(1000, lambda: in_background(self._read_state, self._show_state, self.show_error))

    def reload(self) -> None:
        super().reload()
        self._key.reload()

    def _key_changed(self, is_stored: bool) -> None:
        """Follow the key with the switch, since giving one is asking for the sync."""
        start_afresh(self.app)
        self.app.settings_file.set({WEREAD.switch: is_stored})
        if is_stored:
            queue_sync(self.app, asked=False)

    def _sync_now(self) -> None:
        self.setFocus()  # WORKAROUND: On macOS a click leaves the focus in the field, which is not saved.
        self.apply(partial(queue_sync, self.app, asked=True))

    def _read_state(self) -> tuple[str, str]:
        return describe(self.app), self.app.ledger.error_about([SYNC_WEREAD.name])

    def _show_state(self, state: tuple[str, str]) -> None:
        detail, problem = state
        self._state.setText(problem or detail)
        change_role(self._state, "error" if problem else "")
