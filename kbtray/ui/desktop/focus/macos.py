"""This module moves the focus on macOS."""

import os

import AppKit
from PySide6.QtWidgets import QWidget

from kbtray.ui.desktop.focus.base import Focus


class MacFocus(Focus):
    """A MacFocus switches between applications, since an app stays in front even after its last window is hidden."""

    def _focus_holder(self) -> int:
        front = AppKit.NSWorkspace.sharedWorkspace().frontmostApplication()
        process = int(front.processIdentifier()) if front else 0
        return 0 if process == os.getpid() else process

    def _force_focus(self, window: QWidget) -> None:
        # WORKAROUND: macOS often declines the newer `activate()`.
        AppKit.NSApplication.sharedApplication().activateIgnoringOtherApps_(True)
        window.activateWindow()

    def _return_to(self, previous: int) -> None:
        if application := AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_(previous):
            application.activateWithOptions_(AppKit.NSApplicationActivateIgnoringOtherApps)
