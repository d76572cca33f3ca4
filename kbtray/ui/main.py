"""Starting the tray. Dictionaries and the index are loaded after the icon is up."""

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

# Painting takes the interpreter lock many times, and each time waits this long for a busy thread.
SWITCH_SECONDS = 0.0005


def run(folders: Folders) -> None:
    qt, shell = start(folders)
    wakers = _quit_on_signals(qt)
    qt.exec()
    shell.stop()
    del wakers
    # Threads may be in mid-request, and everything that matters is already on disk.
    os._exit(0)


def start(folders: Folders) -> tuple[QApplication, Shell]:
    """The whole tray, with its event loop still to be run."""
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
