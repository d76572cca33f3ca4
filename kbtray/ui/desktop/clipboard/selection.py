"""This module fetches the X11 clipboard without ever waiting for its owner.

WORKAROUND: Qt's own reads hold the GUI thread for 5 to 15 seconds when the owner is frozen or exits mid-request,
and every copy made meanwhile is lost. Here any number of requests are under way at once.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from Xlib import X
from Xlib.ext import xfixes
from Xlib.protocol import request

from kbtray.ui.desktop import xserver

# Answers arrive in this many window properties, used in turn. Reusing one drops its unanswered request.
_PROPERTIES = 32


@dataclass
class Transfer:
    """A Transfer is one request to the X11 clipboard for one format (its "target"), with as much of the answer as
    has arrived.

    It is `misdirected` if the clipboard changed owner before the request arrived. The answer then comes from an
    owner whose formats were never checked for a secret.
    """

    target: int
    time: int
    serial: int
    limit: int
    on_done: Callable[["Transfer"], None]
    content: bytearray = field(default_factory=bytearray)
    size: int = 0
    in_chunks: bool = False
    misdirected: bool = False

    @property
    def is_usable(self) -> bool:
        return not self.misdirected and self.size <= self.limit


class X11Selection:
    """An X11Selection is one thread's connection to the clipboard. Call `process` whenever `fileno()` is readable.

    `on_new_owner` is given the window and the time of each new copy.
    """

    def __init__(self, on_new_owner: Callable[[int, int], None]) -> None:
        self.display = xserver.connect()
        self._on_new_owner = on_new_owner
        self._clipboard = self.atom("CLIPBOARD")
        self._chunked = self.atom("INCR")
        self._window = self.display.screen().root.create_window(
            0, 0, 1, 1, 0, X.CopyFromParent, event_mask=X.PropertyChangeMask
        )
        self._properties = itertools.cycle([self.atom(f"KBTRAY_{number}") for number in range(_PROPERTIES)])
        self._transfers: dict[int, Transfer] = {}
        self.display.xfixes_query_version()
        managing = self.atom("CLIPBOARD_MANAGER")
        claimed = xfixes.XFixesSetSelectionOwnerNotifyMask
        # A clipboard manager's exit must be noticed too, because its window ids go to the next program.
        ended = xfixes.XFixesSelectionWindowDestroyNotifyMask | xfixes.XFixesSelectionClientCloseNotifyMask
        self.display.xfixes_select_selection_input(self._window, self._clipboard, claimed)
        self.display.xfixes_select_selection_input(self._window, managing, claimed | ended)
        # This window belongs to the clipboard manager, which keeps an entry when its owner quits.
        self.manager = _window_id(self.display.get_selection_owner(managing))

    def fileno(self) -> int:
        return int(self.display.fileno())

    def close(self) -> None:
        self.display.close()

    def atom(self, name: str) -> int:
        return int(self.display.get_atom(name))

    def same_program(self, window: int, other: int) -> bool:
        """Tell whether two windows belong to one program. The server gives each connection its own range of ids."""
        return not (window ^ other) & ~self.display.display.info.resource_id_mask

    def ask(self, target: int, time: int, limit: int, on_done: Callable[[Transfer], None]) -> None:
        """Request one format of at most `limit` bytes. `process` calls `on_done` when the answer is complete."""
        destination = next(self._properties)
        sent = request.ConvertSelection(
            display=self.display.display,
            requestor=self._window,
            selection=self._clipboard,
            target=target,
            property=destination,
            time=time,
        )
        self._transfers[destination] = Transfer(target, time, sent._serial, limit, on_done)
        self.display.flush()

    def process(self) -> None:
        """Handle every event that has arrived, without waiting for more."""
        while self.display.pending_events():
            event = self.display.next_event()
            if event.type == self.display.extension_event.SetSelectionOwnerNotify[0]:
                self._owner_changed(event)
            elif event.type == X.SelectionNotify:
                self._answered(event)
            elif event.type == X.PropertyNotify and event.state == X.PropertyNewValue:
                transfer = self._transfers.get(event.atom)
                if transfer and transfer.in_chunks:
                    self._collect(event.atom)

    def _owner_changed(self, event: Any) -> None:
        if event.selection != self._clipboard:
            self.manager = _window_id(event.owner)
            return
        for transfer in self._transfers.values():
            # An event carries the 16-bit number of the last request that the server had handled.
            if 0 < (transfer.serial - event.sequence_number) % 0x10000 < 0x8000:
                transfer.misdirected = True
        self._on_new_owner(_window_id(event.owner), event.selection_timestamp)

    def _answered(self, event: Any) -> None:
        for destination, transfer in self._transfers.items():
            if transfer.target != event.target or event.time not in (transfer.time, X.CurrentTime):
                continue
            if event.property == destination:
                self._collect(destination)
                return
            if event.property == X.NONE:
                transfer.on_done(self._transfers.pop(destination))
                return

    def _collect(self, destination: int) -> None:
        """Read an answer, or its next chunk, from the property in which the owner has put it."""
        transfer = self._transfers[destination]
        # WORKAROUND: Some owners serve nobody else until a transfer ends, so unwanted chunks are deleted unread.
        words = (transfer.limit - transfer.size) // 4 + 1 if transfer.is_usable else 0
        reply = self._window.get_property(destination, X.AnyPropertyType, 0, words)
        self._window.delete_property(destination)
        if reply and reply.property_type == self._chunked:
            transfer.in_chunks = True
        else:
            chunk = bytes(reply.value) if reply else b""
            size = len(chunk) + reply.bytes_after if reply else 0
            transfer.content += chunk
            transfer.size += size
            if not (transfer.in_chunks and size):
                transfer.on_done(self._transfers.pop(destination))
        self.display.flush()


def _window_id(window: Any) -> int:
    """Return a window's id. python-xlib gives a window object, or the number 0 for no window."""
    return int(window.id) if window else X.NONE
