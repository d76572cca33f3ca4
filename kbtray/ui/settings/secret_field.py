"""This module holds the control in which a key is typed. The key goes to the keychain, and is never shown again."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from kbtray.core.i18n import tr
from kbtray.settings.service_secrets import ServiceSecret
from kbtray.ui.common.background import in_background
from kbtray.ui.common.widgets import button, row
from kbtray.ui.settings.form import Form


class SecretField(QLineEdit):
    """A SecretField stores one of `credentials.NAMES`. Add its `row` to the page, and call `reload` with the page's.

    `changed` is called off the GUI thread, and is told whether there is a key now.
    """

    def __init__(self, form: Form, name: str, changed: Callable[[bool], object] = lambda _: None) -> None:
        super().__init__(echoMode=QLineEdit.EchoMode.Password)
        self._form, self._name, self._changed = form, name, changed
        self.editingFinished.connect(self._store)
        self.row = row(self, button(tr("Remove"), lambda: self._save("")))

    def reload(self) -> None:
        in_background(lambda: bool(self._secret().get(claim=False)), self._show, lambda _: self._show(False))

    def _secret(self) -> ServiceSecret:
        return ServiceSecret.in_use(self._form.app.credentials, self._form.app.settings, self._name)

    def _show(self, is_stored: bool) -> None:
        self.setPlaceholderText(tr("Stored in the system keychain") if is_stored else tr("None"))

    def _store(self) -> None:
        if key := self.text().strip():
            self.clear()
            self._save(key)

    def _save(self, key: str) -> None:
        def save() -> None:
            if key:
                self._secret().set(key)
            else:
                self._secret().delete()
            self._changed(bool(key))

        self._form.apply(save, reload=True)
