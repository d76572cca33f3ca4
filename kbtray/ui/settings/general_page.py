"""This module holds the first settings page."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLayout

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.key_combinations import parse_keys
from kbtray.ui.common.dialogs import choose_file
from kbtray.ui.common.widgets import button, row
from kbtray.ui.desktop.editors import check_program, installed_editors, programs_folder
from kbtray.ui.settings.form import Form
from kbtray.ui.settings.hotkey_field import HotkeyField


class GeneralPage(Form):
    """The GeneralPage sets the vault, the hotkeys, the editor and the look."""

    def __init__(self, app: App) -> None:
        super().__init__(app, tr("General"))
        self._hotkeys: dict[str, HotkeyField] = {}
        hint = tr("In a folder that already has notes, kbtray writes only under kbtray/. Nothing is moved.")
        self.add(tr("Vault"), self.folder("vault", app.choose_vault), hint=hint)
        hint = tr("Click the field and press the keys. Backspace clears it.")
        self.add(tr("Search hotkey"), self._hotkey("hotkey"), hint=hint)
        self.add(
            tr("Save hotkey"), self._hotkey("save_hotkey"), hint=tr("Saves whatever is on the clipboard.")
        )
        automatic = tr("Automatic")
        editor = self.choice(
            "editor", {"": automatic, "system": tr("The default app"), **installed_editors()}
        )
        browse = button(tr("Another program…"), self._choose_editor)
        hint = tr("Automatic means Obsidian for its vaults, and otherwise the default app.")
        self.add(tr("Open notes with"), row(editor, browse, grow=[editor]), hint=hint)
        languages = {"auto": tr("As the system"), "zh": "中文", "en": "English"}
        self.add(tr("Language"), self.choice("language", languages))
        themes = {"auto": tr("As the system"), "light": tr("Light"), "dark": tr("Dark")}
        self.add(tr("Theme"), self.choice("theme", themes))
        self.add(tr("Notifications"), self.switch("notifications", tr("Say when something has been saved")))

    def _hotkey(self, key: str) -> QLayout:
        field = self._hotkeys[key] = HotkeyField(partial(self._check_unused, key))
        field.chosen.connect(self.hide_error)
        field.chosen.connect(self.bind(key, field.show_keys, field.keys))
        field.refused.connect(self.show_error)
        return row(field, button(tr("Clear"), field.remove_keys), None)

    def _check_unused(self, key: str, keys: str) -> None:
        others = (field.keys() for other, field in self._hotkeys.items() if other != key)
        if (wanted := parse_keys(keys)) in map(parse_keys, filter(None, others)):
            raise KbtrayError(tr("{keys} is kbtray's other hotkey. Press different keys.", keys=wanted.label))

    def _choose_editor(self) -> None:
        def save(program: Path) -> None:
            check_program(program)
            self.app.settings_file.set({"editor": str(program)})

        if program := choose_file(tr("Choose a program"), programs_folder(), ""):
            self.apply(partial(save, program), reload=True)
