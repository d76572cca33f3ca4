"""This module starts the tray. The dictionaries and the index are loaded only after its icon is up."""

import logging
import os
import signal
import socket
import sys

from PySide6.QtCore import QSocketNotifier
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from kbtray.core.logs import start_logging
from kbtray.core.paths import Folders
from kbtray.ui.common.theme import icon
from kbtray.ui.desktop.session import finish_qt, prepare_qt, require_display
from kbtray.ui.shell import Shell

log = logging.getLogger(__name__)

# Painting takes the interpreter lock many times, and each time a busy thread may hold it for this long.
SWITCH_SECONDS = 0.0005


def run(folders: Folders, *, opens_library: bool = False, path: str = "") -> None:
    """Run the tray until the user quits or a signal arrives, and then end the process."""
    qt, shell = start(folders)
    if opens_library:
        shell.open_library(path=path)
    _sockets = _quit_on_signals(qt)
    qt.exec()
    shell.stop()
    # Do not wait for threads, which may be in mid-request. Everything that matters is already on disk.
    os._exit(0)


def start(folders: Folders) -> tuple[QApplication, Shell]:
    """Build the whole tray and return it. The caller runs the event loop."""
    require_display()
    start_logging(folders.data)
    sys.setswitchinterval(SWITCH_SECONDS)
    prepare_qt()
    qt = QApplication(["kbtray"])
    finish_qt()
    qt.setQuitOnLastWindowClosed(False)
    qt.setDesktopFileName("kbtray")
    qt.setWindowIcon(icon("kbtray"))
    shell = Shell(qt, folders, QSystemTrayIcon(icon("kbtray")))
    sys.excepthook = lambda *fault: log.error("The interface met a fault", exc_info=fault)
    return qt, shell


def _quit_on_signals(qt: QApplication) -> tuple[socket.socket, socket.socket]:
    """Make SIGINT and SIGTERM end the event loop. The caller must keep the returned sockets open.

    WORKAROUND: Python handles a signal only while Python code runs, which it does not in Qt's idle loop. So each
    signal is written to a socket, and Qt calls Python to read it.
    """
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.fileno())
    notifier = QSocketNotifier(receiver.fileno(), QSocketNotifier.Type.Read, qt)
    notifier.activated.connect(lambda: receiver.recv(64))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: qt.exit())
    return receiver, sender
