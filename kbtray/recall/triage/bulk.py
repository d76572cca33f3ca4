"""This module carries out one decision on many notes, as one step that can be stopped and undone."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from kbtray.core.errors import KbtrayError
from kbtray.recall.triage.decisions import Undo
from kbtray.vault.store import Vault

# The vault's lock is held this long at a time. Listeners then hear of many notes at once, and no capture waits long.
_TURN_SECONDS = 0.2
_PAUSE_SECONDS = 0.005  # This lets a thread that waits for the lock take it.


@dataclass
class BulkResult:
    """A BulkResult has what undoes each step that was done, in the order of undoing, and why any others failed."""

    undos: list[Undo] = field(default_factory=list)
    errors: list[KbtrayError] = field(default_factory=list)
    left: int = 0  # the steps that were not tried, because the user stopped it


def run_all(
    vault: Vault,
    steps: Sequence[Callable[[], object]],
    progress: Callable[[int, int], object],
    stop: threading.Event,
) -> BulkResult:
    """Run steps that each return their own undo, if they have one. A step that fails does not stop the others."""
    result, waiting = BulkResult(), deque(steps)
    while waiting and not stop.is_set():
        deadline = time.monotonic() + _TURN_SECONDS
        try:
            with vault.locked():
                while waiting:
                    _run(waiting.popleft(), result)
                    if time.monotonic() >= deadline:
                        break
        except KbtrayError as error:  # The vault itself has gone, and what was done must still be undoable.
            result.errors.append(error)
            break
        if waiting:
            progress(len(steps) - len(waiting), len(steps))
            time.sleep(_PAUSE_SECONDS)
    result.undos.reverse()
    result.left = len(waiting)
    return result


def _run(step: Callable[[], object], result: BulkResult) -> None:
    try:
        if callable(undo := step()):
            result.undos.append(undo)
    except KbtrayError as error:
        result.errors.append(error)
