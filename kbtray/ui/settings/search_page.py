"""This module holds the settings page for search."""

from functools import partial
from pathlib import Path

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.lexicon import DICTIONARY, SYNONYMS
from kbtray.ui.common.dialogs import choose_folder
from kbtray.ui.common.widgets import button, row
from kbtray.ui.desktop.opening import open_note
from kbtray.ui.settings.form import Form
from kbtray.ui.settings.model_installer import ModelInstaller


class SearchPage(Form):
    """The SearchPage installs the model for search by meaning, and sets how notes are ranked and which are left out."""

    def __init__(self, app: App) -> None:
        super().__init__(app, tr("Search"))
        installer = ModelInstaller(app, "primary")
        installer.setContentsMargins(0, 6, 0, 0)  # Its first line should be level with the caption.
        self.add(tr("Meaning"), installer)
        hint = tr("A Hugging Face id, or a folder on this computer.")
        self.add(tr("Model"), self.text("search.model"), hint=hint)
        weights = {0.8: tr("Mostly words"), 0.6: tr("Both"), 0.4: tr("Mostly meaning")}
        self.add(tr("Rank by"), self.choice("search.keyword_weight", weights))
        edit_dictionary = button(tr("Edit my dictionary"), partial(self._edit, DICTIONARY))
        edit_synonyms = button(tr("Edit synonyms"), partial(self._edit, SYNONYMS))
        self.add(tr("Words"), row(edit_dictionary, edit_synonyms, None))
        hint = tr("One to a line, relative to the vault.")
        add = row(button(tr("Add a folder…"), self._choose_excluded), None)
        self.add(tr("Excluded folders"), self.lines("search.excluded_folders"), add, hint=hint)

    def _choose_excluded(self) -> None:
        if folder := choose_folder(self, self.app.settings.vault):
            self.apply(partial(self._exclude, folder), reload=True)

    def _exclude(self, folder: Path) -> None:
        settings = self.app.settings
        vault, folder = Path(settings.vault).resolve(), folder.resolve()
        if vault not in folder.parents:
            raise KbtrayError(tr("Choose a folder inside the vault, which is {vault}.", vault=settings.vault))
        listed = dict.fromkeys([*settings.search.excluded_folders, folder.relative_to(vault).as_posix()])
        self.app.settings_file.set({"search.excluded_folders": list(listed)})

    def _edit(self, name: str) -> None:
        """Open the user's dictionary or synonyms in the system's editor."""
        failed = self.show_error_later
        self.apply(lambda: open_note(self.app.indexer.lexicon.file_to_edit(name), "system", failed))
