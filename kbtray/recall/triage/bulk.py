"""This module carries out one decision on many notes, as one step that can be stopped and undone."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from kbtray.core.errors import KbtrayError
from kbtray.recall.triage.decisions import Undo
from kbtray.vault.store import Vault

# The vault's lock is held this long at a time. The index hears of the notes only when it is let go, and then of so
# many that it leaves them to a child process, in place of competing with this thread.
_TURN_SECONDS = 1
_PAUSE_SECONDS = 0.06  # This lets a capture that waits for the lock take it, even in another process.
_PROGRESS_SECONDS = 0.15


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
    reported = time.monotonic()
    while waiting and not stop.is_set():
        deadline = time.monotonic() + _TURN_SECONDS
        try:
            with vault.locked():
                while waiting and not stop.is_set() and time.monotonic() < deadline:
                    _run(waiting.popleft(), result)
                    if waiting and time.monotonic() - reported >= _PROGRESS_SECONDS:
                        progress(len(steps) - len(waiting), len(steps))
                        reported = time.monotonic()
        except KbtrayError as error:  # The vault itself has gone, and what was done must still be undoable.
            result.errors.append(error)
            break
        if waiting:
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
