"""This module holds the settings page for search."""

from functools import partial

from PySide6.QtWidgets import QProgressBar

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.lexicon import DICTIONARY, SYNONYMS
from kbtray.ui.common.background import in_background, on_gui
from kbtray.ui.common.widgets import Label, button, row
from kbtray.ui.desktop.opening import open_note
from kbtray.ui.settings.form import Form

_REFRESH_MILLISECONDS = 2_000


class _Cancelled(KbtrayError):
    """The progress callback raises this to stop a download that the user has cancelled."""


class SearchPage(Form):
    """The SearchPage installs the model for search by meaning, and sets how notes are ranked and which are left out."""

    def __init__(self, app: App) -> None:
        super().__init__(app, tr("Search"))
        self._is_installing = False
        self._is_cancelled = False
        self._state = Label()
        self._bar = QProgressBar(maximum=1000)
        self._install = button(tr("Install the model"), partial(self._start_install, mirror=False), "primary")
        self._mirror = button(tr("Install from a mirror"), partial(self._start_install, mirror=True))
        self._cancel = button(tr("Cancel"), self._cancel_install)
        self.poll(_REFRESH_MILLISECONDS, self._refresh)
        self.add(tr("Meaning"), self._state, self._bar, row(self._install, self._mirror, self._cancel, None))
        hint = tr("A Hugging Face id, or a folder on this computer.")
        self.add(tr("Model"), self.text("search.model"), hint=hint)
        weights = {0.8: tr("Mostly words"), 0.6: tr("Both"), 0.4: tr("Mostly meaning")}
        self.add(tr("Rank by"), self.choice("search.keyword_weight", weights))
        edit_dictionary = button(tr("Edit my dictionary"), partial(self._edit, DICTIONARY))
        edit_synonyms = button(tr("Edit synonyms"), partial(self._edit, SYNONYMS))
        self.add(tr("Words"), row(edit_dictionary, edit_synonyms, None))
        hint = tr("One to a line, relative to the vault.")
        self.add(tr("Excluded folders"), self.lines("search.excluded_folders"), hint=hint)
        self._show((False, 0))

    def _refresh(self) -> None:
        def read() -> tuple[bool, int]:
            has_model = self.app.indexer.searcher.has_model
            return has_model, len(self.app.indexer.awaiting_vectors()) if has_model else 0

        in_background(read, self._show, self.show_error)

    def _show(self, found: tuple[bool, int]) -> None:
        """Show the model's state, given whether it is installed and how many notes it has still to read."""
        has_model, waiting = found
        for offer in (self._install, self._mirror):
            offer.setVisible(not has_model and not self._is_installing)
        for widget in (self._bar, self._cancel):
            widget.setVisible(self._is_installing)
        if self._is_installing:
            text = tr("Downloading. If it stops, it resumes from there.")
        elif not has_model:
            text = tr(
                "With a model, search also finds notes that say the same in other words, or in another "
                "language. It is a download of about 480 MB, and runs on this computer."
            )
        elif waiting:
            text = tr("The model is installed. Notes that it has still to read: {count}", count=waiting)
        else:
            text = tr("The model is installed, and has read every note.")
        self._state.setText(text)

    def _start_install(self, *, mirror: bool) -> None:
        def progress(done: int, total: int) -> None:
            if self._is_cancelled:
                raise _Cancelled
            on_gui(self._bar.setValue, 1000 * done // max(total, 1))

        self._is_installing, self._is_cancelled = True, False
        self._show((False, 0))
        install = partial(self.app.indexer.install_model, mirror=mirror, progress=progress)
        in_background(install, self._on_install_ended, self._on_install_ended)

    def _cancel_install(self) -> None:
        self._is_cancelled = True

    def _on_install_ended(self, result: object) -> None:
        self._is_installing = False
        if isinstance(result, KbtrayError) and not isinstance(result, _Cancelled):
            self.show_error(result)
        else:
            self.hide_error()
        self._refresh()

    def _edit(self, name: str) -> None:
        """Open the user's dictionary or synonyms in the system's editor."""
        failed = self.show_error_later
        self.apply(lambda: open_note(self.app.indexer.lexicon.file_to_edit(name), "system", failed))
