"""This module finds out which desktop session kbtray runs in, and prepares Qt for it."""

import os
import sys

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.installation import loading_advice
from kbtray.core.loading import import_lock

# This keeps the user's own value of each environment variable that `prepare_qt` changed.
_replaced: dict[str, str | None] = {}


def prepare_qt() -> None:
    """Set what Qt reads at its start. Call this before the QApplication is made.

    WORKAROUND: On macOS, Qt gives a process that has no bundle a Dock icon unless it is told not to.
    """
    _explain_fatal_messages()
    if sys.platform == "darwin":
        _set_for_qt("QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM", "1")
    elif _uses_fcitx():
        # WORKAROUND: PySide6 has no fcitx plugin, but fcitx also answers on the IBus portal.
        _set_for_qt("QT_IM_MODULE", "ibus")
        _set_for_qt("IBUS_USE_PORTAL", "1")
        if modules := os.environ.get("QT_IM_MODULES"):
            _set_for_qt("QT_IM_MODULES", modules.replace("fcitx5", "ibus").replace("fcitx", "ibus"))


def finish_qt() -> None:
    """Hide the Dock icon on macOS. Call this once the QApplication exists."""
    if sys.platform == "darwin":
        import AppKit  # noqa: PLC0415

        # An accessory has no Dock icon, yet its windows can take the keyboard.
        policy = AppKit.NSApplicationActivationPolicyAccessory
        AppKit.NSApplication.sharedApplication().setActivationPolicy_(policy)


def child_environment() -> dict[str, str]:
    """Return the environment as the user set it, for the programs that kbtray starts."""
    return {name: value for name, value in {**os.environ, **_replaced}.items() if value is not None}


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def require_display() -> None:
    if not has_display():
        raise KbtrayError(tr("There is no display, so the tray cannot run. `kbtray daemon` needs none."))


def on_wayland() -> bool:
    """Tell whether the desktop is Wayland, even if Qt itself goes through XWayland."""
    return bool(os.environ.get("WAYLAND_DISPLAY")) or os.environ.get("XDG_SESSION_TYPE") == "wayland"


def _explain_fatal_messages() -> None:
    """Make Qt's failure to start end in a message that names the cause.

    WORKAROUND: Qt aborts and advises a reinstall, whatever the cause. Its other messages are dropped, because they
    may quote a note.
    """
    with import_lock:  # Commands that need no display import this module too.
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler  # noqa: PLC0415

    has_no_display = False

    def on_message(kind: QtMsgType, _: object, text: str) -> None:
        nonlocal has_no_display
        has_no_display |= text.startswith(("could not connect to display", "Failed to create wl_display"))
        if kind == QtMsgType.QtFatalMsg and "platform plugin" in text:
            if has_no_display:
                problem = tr("Cannot connect to the display. Run kbtray in your own desktop session.")
            else:
                problem = tr("Qt cannot start. {cure}", cure=loading_advice())
            print(f"kbtray: {problem}", file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(on_message)


def _uses_fcitx() -> bool:
    chosen = os.environ.get("QT_IM_MODULES") or os.environ.get("QT_IM_MODULE")
    if chosen:
        return "fcitx" in chosen
    # With no module named, Qt on Wayland reaches the input method through the compositor.
    return not on_wayland() and "fcitx" in os.environ.get("XMODIFIERS", "")


def _set_for_qt(name: str, value: str) -> None:
    _replaced.setdefault(name, os.environ.get(name))
    os.environ[name] = value
