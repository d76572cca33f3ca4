"""Tries the desktop, for `kbtray doctor`."""

from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from kbtray.app import App
from kbtray.errors import KbtrayError
from kbtray.i18n import tr
from kbtray.keys import parse_keys
from kbtray.locks import Lock
from kbtray.ui.desktop.clipboard import open_clipboard
from kbtray.ui.desktop.hotkey import register_hotkey
from kbtray.ui.desktop.session import prepare_qt


def probe(app: App) -> str:
    prepare_qt()
    qt = QApplication(["kbtray"])
    clipboard = open_clipboard()
    clipboard.watch(lambda _: None)
    clipboard.stop()
    if app.settings.hotkey and not Lock(app.folders.data / "tray.lock").is_held_elsewhere():
        register_hotkey(parse_keys(app.settings.hotkey), lambda: None).release()
    if not QSystemTrayIcon.isSystemTrayAvailable():
        raise KbtrayError(no_tray_advice())
    return tr("The clipboard, the hotkey and the tray work ({platform}).", platform=qt.platformName())


def no_tray_advice() -> str:
    return tr(
        "This desktop shows no tray icons (GNOME needs the AppIndicator extension). "
        "The hotkey, or running kbtray again, opens the popup, whose Actions menu has everything."
    )
