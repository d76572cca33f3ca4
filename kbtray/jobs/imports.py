"""Jobs import their libraries late, and on several threads at once."""

import builtins
import functools
import sys
from typing import Any


@functools.cache
def import_packages_first() -> None:
    """Python locks a module before its package. If one thread imports a package while another imports a module in
    it, each waits for the other, and Python lets one go on with half a module.

    One lock around all imports would do too, but the GUI thread would wait for whatever a job is loading.
    """
    plain = builtins.__import__

    def in_order(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if not level and "." in name and name not in sys.modules:
            in_order(name.rpartition(".")[0])
        return plain(name, globals, locals, fromlist, level)

    builtins.__import__ = in_order
