"""This module tries the desktop for `kbtray doctor`, which runs it in a child."""

import sys
from collections.abc import Iterator

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.installation import system_advice
from kbtray.core.key_combinations import parse_keys
from kbtray.storage.locks import Lock
from kbtray.ui.desktop.clipboard import open_clipboard
from kbtray.ui.desktop.hotkey import register_hotkey
from kbtray.ui.desktop.session import prepare_qt


def probe(app: App) -> str:
    """Return a line that says that the desktop works, or raise an error with a line for each problem."""
    prepare_qt()
    qt = QApplication(["kbtray"])
    if problems := list(_problems(app)):
        raise KbtrayError("\n".join(problems))
    return tr("The clipboard, the hotkey and the tray work ({platform}).", platform=qt.platformName())


def no_tray_advice() -> str:
    return tr(
        "This desktop shows no tray icons (GNOME needs the AppIndicator extension). "
        "The hotkey, or running kbtray again, opens the popup, whose Actions menu has everything."
    )


def _problems(app: App) -> Iterator[str]:
    try:
        clipboard = open_clipboard()
        clipboard.watch(lambda _: None)
        clipboard.stop()
    except KbtrayError as error:
        yield str(error)
    try:
        if app.settings.hotkey and not Lock(app.folders.data / "tray.lock").is_held_elsewhere():
            register_hotkey(parse_keys(app.settings.hotkey), lambda: None).release()
    except KbtrayError as error:
        yield str(error)
    if not QSystemTrayIcon.isSystemTrayAvailable():
        yield no_tray_advice()
    if sys.platform == "linux" and not QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese):
        cure = system_advice({"Noto Sans CJK": "fonts-noto-cjk"})
        yield tr("No font here has Chinese characters. {cure}", cure=cure)
