"""This module describes what the user can do as commands, so that one list serves menus, buttons and keys."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import QKeyCombination, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu

_MENU_WIDTH = 420

Action = Callable[[], object]


@dataclass(frozen=True)
class Command:
    """A Command is something that the user can choose from a menu, with a button or by pressing `keys`.

    With `children` it is a submenu. With neither those nor `run`, it is a greyed line of information. It has a tick
    box unless `checked` is None.
    """

    label: str
    run: Action | None = None
    keys: str = ""
    checked: bool | None = None
    children: "Commands | None" = None
    completion: str = ""  # what Tab puts into the field, if it is offered as the answer to a question


Commands = Iterable[Command | None]  # None is a separator


def command_for(keys: str, commands: Commands) -> Action | None:
    """Return what these keys do, if one of the commands has them."""
    return next((command.run for command in commands if command and command.keys == keys), None)


def pressed_keys(event: QKeyEvent) -> str:
    """Return a key press as text, such as "Ctrl+Return". The keypad's keys count as their main equivalents."""
    key = Qt.Key.Key_Return if event.key() == Qt.Key.Key_Enter else Qt.Key(event.key())
    modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    return QKeySequence(QKeyCombination(modifiers, key)).toString()


def key_names(keys: str) -> str:
    """Return keys such as "Ctrl+Return" as this system's users know them."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")


def fill_menu(menu: QMenu, commands: Commands) -> None:
    """Replace the menu's entries with these commands."""
    for old in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
        old.deleteLater()
    menu.clear()
    for command in commands:
        if command is None:
            menu.addSeparator()
            continue
        label = " ".join(command.label.split())
        text = menu.fontMetrics().elidedText(label, Qt.TextElideMode.ElideRight, _MENU_WIDTH)
        text = text.replace("&", "&&")  # Qt takes a single one for the mark of a shortcut.
        if command.children is not None:
            # WORKAROUND: PySide never frees a submenu that `addMenu(text)` made, nor its entries.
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
