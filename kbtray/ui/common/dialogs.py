"""Questions that take a window of their own."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from kbtray.core.i18n import tr
from kbtray.ui.common.windows import bring_forward

_open: set[QInputDialog] = set()  # they have no parent to keep them


def ask_for_text(question: str, on_answer: Callable[[str], object], title: str = "kbtray") -> None:
    """Does not wait. An empty answer is none."""
    dialog = QInputDialog(None, Qt.WindowType.WindowStaysOnTopHint)
    _open.difference_update([each for each in _open if not each.isVisible()])
    _open.add(dialog)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setOkButtonText(tr("OK"))
    dialog.setCancelButtonText(tr("Cancel"))
    dialog.resize(420, dialog.sizeHint().height())
    dialog.textValueSelected.connect(lambda text: text.strip() and on_answer(text.strip()))
    bring_forward(dialog)


def choose_folder(parent: QWidget, start: str = "") -> Path | None:
    dialog = QFileDialog(parent, tr("Choose a folder"), start, fileMode=QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _choose(dialog)


def choose_file(title: str, start: str, kinds: str) -> Path | None:
    return _choose(QFileDialog(None, title, start, kinds, fileMode=QFileDialog.FileMode.ExistingFile))


def _choose(dialog: QFileDialog) -> Path | None:
    # Qt's own Chinese lacks these two.
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, tr("&Look in:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, tr("Files of &type:"))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
