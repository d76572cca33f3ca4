"""Commands, the keys that run them and the menus that list them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import QKeyCombination, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu

_MENU_WIDTH = 420


@dataclass(frozen=True)
class Command:
    """An entry of a menu, a button, or a key."""

    label: str
    run: Callable[[], object] | None = None  # without it or `children`, the entry only informs
    keys: str = ""
    checked: bool | None = None
    children: "Commands | None" = None


Commands = Iterable[Command | None]  # None is a separator


def pressed_keys(event: QKeyEvent) -> str:
    """Such as "Ctrl+Return". The keypad's keys count as the others."""
    key = Qt.Key.Key_Return if event.key() == Qt.Key.Key_Enter else Qt.Key(event.key())
    modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    return QKeySequence(QKeyCombination(modifiers, key)).toString()


def key_names(keys: str) -> str:
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")


def fill_menu(menu: QMenu, commands: Commands) -> None:
    for old in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
        old.deleteLater()
    menu.clear()
    for command in commands:
        if command is None:
            menu.addSeparator()
            continue
        text = menu.fontMetrics().elidedText(
            " ".join(command.label.split()), Qt.TextElideMode.ElideRight, _MENU_WIDTH
        )
        text = text.replace("&", "&&")
        if command.children is not None:
            # PySide never frees a submenu that `addMenu(text)` made, nor its entries.
            fill_menu(submenu := QMenu(text, menu), command.children)
            menu.addMenu(submenu)
            submenu.setEnabled(not submenu.isEmpty())
            continue
        action = menu.addAction(f"{text}\t{key_names(command.keys)}" if command.keys else text)
        action.setCheckable(command.checked is not None)
        action.setChecked(bool(command.checked))
        action.setEnabled(command.run is not None)
        if command.run:
            action.triggered.connect(lambda _=False, run=command.run: run())
