"""This module asks the user for a line of text, a folder or a file."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from kbtray.core.i18n import tr
from kbtray.ui.common.windows import bring_forward

_open: set[QInputDialog] = set()  # They have no parent, so this keeps them alive.


def ask_for_text(question: str, on_answer: Callable[[str], object], title: str = "kbtray") -> None:
    """Show a question and return at once. `on_answer` is called later, unless the answer is empty."""

    def accept(text: str) -> None:
        if answer := text.strip():
            on_answer(answer)

    dialog = QInputDialog(None, Qt.WindowType.WindowStaysOnTopHint)
    _open.difference_update([each for each in _open if not each.isVisible()])
    _open.add(dialog)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setOkButtonText(tr("OK"))
    dialog.setCancelButtonText(tr("Cancel"))
    dialog.resize(420, dialog.sizeHint().height())
    dialog.textValueSelected.connect(accept)
    bring_forward(dialog)


def choose_folder(parent: QWidget, start: str = "") -> Path | None:
    """Wait for the user to choose a folder. Return None if they cancel."""
    dialog = QFileDialog(parent, tr("Choose a folder"), start, fileMode=QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _choose(dialog)


def choose_file(title: str, start: str, kinds: str) -> Path | None:
    """Wait for the user to choose a file that matches Qt's filter `kinds`. Return None if they cancel."""
    return _choose(QFileDialog(None, title, start, kinds, fileMode=QFileDialog.FileMode.ExistingFile))


def _choose(dialog: QFileDialog) -> Path | None:
    # WORKAROUND: Qt's own Chinese translation lacks these two labels.
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, tr("&Look in:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, tr("Files of &type:"))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
