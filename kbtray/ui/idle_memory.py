"""This module gives memory back to the system while the tray is not being used."""

import ctypes
import gc
import linecache
import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QPixmapCache

from kbtray.ui.common.background import timer
from kbtray.ui.common.ui_context import UiContext

_CHECK_MILLISECONDS = 10_000
_IDLE_SECONDS = 30
_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES = -3, 4 << 20


class IdleMemory:
    """IdleMemory watches for a lull in searching and indexing, and then unloads the dictionary and the caches."""

    def __init__(self, ui: UiContext, is_in_use: Callable[[], bool]) -> None:
        self._ui, self._is_in_use = ui, is_in_use
        self._has_leftovers = False
        timer(ui, _CHECK_MILLISECONDS, self._check, repeats=True).start()
        # WORKAROUND: Once a large picture has been freed, glibc serves such sizes from heaps that it cannot trim.
        _call_glibc("mallopt", _M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES)

    def on_window_deleted(self) -> None:
        """Have the next check free what a window has left behind, even if nothing was searched for."""
        self._has_leftovers = True

    def _check(self) -> None:
        drop_cached_source_code()
        if self._is_in_use():
            return
        has_leftovers, self._has_leftovers = self._has_leftovers, False
        if has_leftovers:
            gc.collect()  # Qt's objects must be freed on the GUI thread.
            QPixmapCache.clear()
        self._ui.work.submit(partial(self._free_caches, has_leftovers))

    def _free_caches(self, has_leftovers: bool) -> None:
        app = self._ui.app
        if app.tokenizer.unload_if_idle(_IDLE_SECONDS) or has_leftovers:
            app.indexer.searcher.free_memory()
            app.vault.catalogue.free_memory()
            # WORKAROUND: glibc keeps what each thread has freed, unless it is asked to trim.
            _call_glibc("malloc_trim", 0)


def drop_cached_source_code() -> None:
    """Free the source code that Python has cached. The sooner this is done, the more of that memory is used again.

    WORKAROUND: PySide reads the source of each module that is imported after it, and `linecache` keeps it all.
    """
    linecache.clearcache()


def _call_glibc(name: str, *arguments: int) -> None:
    """Call a function of glibc's allocator. Other systems have none, and need none."""
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
