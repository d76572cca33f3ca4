"""This module holds the settings page for the names and folders of new notes."""

from pathlib import PurePosixPath

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.settings.notes import DATED_NAME, FIELDS, NoteSettings
from kbtray.ui.common.background import in_background
from kbtray.ui.common.widgets import Label, change_role
from kbtray.ui.settings.form import Form
from kbtray.vault.names import example_path


class NamesPage(Form):
    """The NamesPage sets the patterns for a new note's path, and shows what they give while they are typed."""

    def __init__(self, app: App) -> None:
        super().__init__(app, tr("File names"))
        self._default_name, self._own_folder = DATED_NAME, ""
        self._name = self.text("notes.file_name")
        self._folder = self.text("notes.folder", tr("No subfolder"))
        self._example = Label()
        for field in (self._name, self._folder):
            field.textChanged.connect(self._show_example)
        self.add(tr("File name"), self._name)
        hint = tr("Both may use {fields}.", fields=" ".join(f"{{{name}}}" for name in FIELDS))
        self.add(tr("Folder"), self._folder, hint=hint)
        hint = tr("This applies to new notes. Those that you have are neither renamed nor moved.")
        self.add(tr("Example"), self._example, hint=hint)

    def reload(self) -> None:
        super().reload()

        def read() -> tuple[str, str]:
            layout = self.app.vault.layout
            return layout.default_file_name, layout.place("")

        in_background(read, self._follow_vault, self.show_error)

    def _follow_vault(self, found: tuple[str, str]) -> None:
        """Take in the vault's default pattern, and the folder in it that kbtray writes to."""
        self._default_name, self._own_folder = found
        self._name.setPlaceholderText(self._default_name)
        self._show_example()

    def _show_example(self) -> None:
        try:
            settings = NoteSettings(self._name.text().strip(), self._folder.text().strip())
        except KbtrayError as error:
            text, role = str(error), "error"
        else:
            text, role = str(PurePosixPath(self._own_folder, example_path(settings, self._default_name))), ""
        self._example.setText(text)
        change_role(self._example, role)
