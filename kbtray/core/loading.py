"""This module loads code on first use, so that each process pays only for what it runs.

Modules import at the top of the file. There are two exceptions, and both go through the lock below:

- A table names a handler, a command or a back end as "package.module:attribute", and `load` fetches it.
- A function imports a heavy module inside `with import_lock:`.
"""

import functools
import gc
import pkgutil
import threading
from typing import Any

# WORKAROUND: Python locks a module before its package. If one thread imports a package while another imports a
# module inside it, each waits for the other, and Python lets one of them go on with a half-made module.
import_lock = threading.RLock()


@functools.cache
def load(name: str) -> Any:
    """Return the object that is named as "package.module:attribute", or a module. Any thread may call this."""
    with import_lock:
        # Without a colon, a module that fails to import would be reported as a missing attribute.
        return pkgutil.resolve_name(name if ":" in name else f"{name}:")


def load_at_start(*names: str) -> Any:
    """Load these names with the garbage collector off, and return the last. Call it before any work starts.

    Importing makes no garbage, and looking for it would take a fifth of the time.
    """
    gc.disable()
    try:
        return [load(name) for name in names][-1]
    finally:
        gc.freeze()
        gc.enable()
