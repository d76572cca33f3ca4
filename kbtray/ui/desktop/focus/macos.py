"""macOS gives focus to applications, and an app stays in front even after its last window is hidden."""

import os

import AppKit
from PySide6.QtWidgets import QWidget

from kbtray.ui.desktop.focus.base import Focus


class MacFocus(Focus):
    def _current(self) -> int:
        front = AppKit.NSWorkspace.sharedWorkspace().frontmostApplication()
        process = int(front.processIdentifier()) if front else 0
        return 0 if process == os.getpid() else process

    def _insist(self, window: QWidget) -> None:
        # The newer `activate()` is often declined.
        AppKit.NSApplication.sharedApplication().activateIgnoringOtherApps_(True)
        window.activateWindow()

    def _return_to(self, previous: int) -> None:
        if application := AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_(previous):
            application.activateWithOptions_(AppKit.NSApplicationActivateIgnoringOtherApps)
