"""This module gives memory back to the system while the tray is not being used."""

import ctypes
import linecache
import sys
from collections.abc import Callable

from kbtray.ui.common.background import timer
from kbtray.ui.common.ui_context import UiContext

_CHECK_MILLISECONDS = 10_000
_IDLE_SECONDS = 30


def free_memory_when_idle(ui: UiContext, is_in_use: Callable[[], bool]) -> None:
    """Keep checking for a lull in searching and indexing, and then unload the dictionary and the caches."""
    app = ui.app

    def free_memory() -> None:
        if app.tokenizer.unload_if_idle(_IDLE_SECONDS):
            app.indexer.searcher.free_memory()
            app.vault.catalogue.free_memory()
            _trim_heap()

    def check() -> None:
        drop_cached_source_code()
        if not is_in_use():
            ui.work.submit(free_memory)

    timer(ui, _CHECK_MILLISECONDS, check, repeats=True).start()


def drop_cached_source_code() -> None:
    """Free the source code that Python has cached. The sooner this is done, the more of that memory is used again.

    WORKAROUND: PySide reads the source of each module that is imported after it, and `linecache` keeps it all.
    """
    linecache.clearcache()


def _trim_heap() -> None:
    """Return freed memory to the system.

    WORKAROUND: glibc keeps what each thread has freed, unless it is asked to trim.
    """
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
