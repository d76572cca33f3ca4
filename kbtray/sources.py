"""What the engine needs of a source that runs by itself. Its switch is the setting `sources.<name>`."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class SourceState:
    detail: str = ""  # one line for the tray menu and `kbtray status`
    problem: str = ""


class Source(Protocol):
    """No method blocks. A source publishes `SourceChanged` when its state changes."""

    name: str

    def start(self) -> None:
        """May follow `stop`."""

    def stop(self) -> None: ...

    def check_now(self) -> None: ...

    def state(self) -> SourceState: ...
