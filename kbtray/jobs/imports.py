"""Jobs import their libraries late, and on several threads at once."""

import builtins
import functools
import threading
from typing import Any


@functools.cache
def import_one_at_a_time() -> None:
    """Python locks each module by itself. If one thread imports a package while another imports a module in it,
    each waits for the other, and Python lets one go on with half a module.
    """
    lock, unlocked = threading.RLock(), builtins.__import__

    def locked(*arguments: Any, **options: Any) -> Any:
        with lock:
            return unlocked(*arguments, **options)

    builtins.__import__ = locked
