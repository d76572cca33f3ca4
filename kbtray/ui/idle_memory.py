"""Gives memory back while the tray is not being used."""

import ctypes
import linecache
import sys
from collections.abc import Callable

from PySide6.QtCore import QTimer

from kbtray.ui.common.ui_context import UiContext

_LOOK_MILLISECONDS = 10_000
_IDLE_SECONDS = 30


def free_memory_when_idle(ui: UiContext, is_in_use: Callable[[], bool]) -> None:
    app = ui.app

    def free_memory() -> None:
        if app.tokenizer.unload_if_idle(_IDLE_SECONDS):
            app.indexer.searcher.free_memory()
            app.vault.catalogue.free_memory()
            _trim_heap()

    def look() -> None:
        forget_sources()
        if not is_in_use():
            ui.work.submit(free_memory)

    timer = QTimer(ui, interval=_LOOK_MILLISECONDS)
    timer.timeout.connect(look)
    timer.start()


def forget_sources() -> None:
    """PySide reads and keeps the source of each module imported after it. Freed early, that memory is used again."""
    linecache.clearcache()


def _trim_heap() -> None:
    # glibc keeps what has been freed, for each thread, unless it is asked.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
