"""Starting the tray. Dictionaries and the index are loaded after the icon is up."""

import logging
import os
import signal
import socket
import sys

from PySide6.QtCore import QSocketNotifier, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from kbtray.errors import KbtrayError
from kbtray.i18n import tr
from kbtray.logs import start_logging
from kbtray.paths import Folders
from kbtray.ui.desktop.session import finish_qt, has_display, prepare_qt
from kbtray.ui.shell import Shell
from kbtray.ui.theme import icon

log = logging.getLogger(__name__)

# Painting takes the interpreter lock many times, and each time waits this long for a busy thread.
SWITCH_SECONDS = 0.0005


def run(folders: Folders) -> None:
    if not has_display():
        raise KbtrayError(tr("There is no display, so the tray cannot run. `kbtray daemon` needs none."))
    start_logging(folders.data)
    sys.setswitchinterval(SWITCH_SECONDS)
    prepare_qt()
    qt = QApplication(["kbtray"])
    finish_qt()
    # From here on Qt only grumbles, about portals and fonts, and may quote a note while it does.
    qInstallMessageHandler(lambda *_: None)
    qt.setQuitOnLastWindowClosed(False)
    qt.setDesktopFileName("kbtray")
    qt.setWindowIcon(icon("kbtray"))
    shell = Shell(qt, folders, QSystemTrayIcon(icon("kbtray")))
    sys.excepthook = lambda *fault: log.error("The interface met a fault", exc_info=fault)
    wakers = _quit_on_signals(qt)
    qt.exec()
    shell.stop()
    del wakers
    # Threads may be in mid-request, and everything that matters is already on disk.
    os._exit(0)


def _quit_on_signals(qt: QApplication) -> object:
    """Python handles a signal only when it runs, so a socket wakes it from Qt's loop."""
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.fileno())
    notifier = QSocketNotifier(receiver.fileno(), QSocketNotifier.Type.Read, qt)
    notifier.activated.connect(lambda: receiver.recv(64))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: qt.exit())
    return receiver, sender
