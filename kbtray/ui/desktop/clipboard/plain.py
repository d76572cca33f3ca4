"""This module reaches the clipboard through pyperclip, which sees only plain text and no password manager's marker."""

import pyperclip

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.ui.desktop.clipboard.base import Clip, Clipboard


class PlainClipboard(Clipboard):
    """A PlainClipboard is the last resort on an unknown desktop. It refuses to watch, since it cannot spot secrets."""

    def _read(self) -> Clip:
        return Clip(text=paste_without_qt())

    def copy(self, text: str) -> None:
        copy_without_qt(text)

    def _start(self) -> None:
        raise KbtrayError(
            tr(
                "On this desktop kbtray cannot tell a copied password from a link, so it does not watch "
                "the clipboard. Save the clipboard from the menu, or run: kbtray add"
            )
        )


def paste_without_qt() -> str:
    try:
        return str(pyperclip.paste())
    except pyperclip.PyperclipException as cause:
        raise _unreachable() from cause


def copy_without_qt(text: str) -> None:
    try:
        pyperclip.copy(text)
    except pyperclip.PyperclipException as cause:
        raise _unreachable() from cause


def _unreachable() -> KbtrayError:
    return KbtrayError(tr("Cannot reach the clipboard. On Linux, install wl-clipboard or xclip."))
