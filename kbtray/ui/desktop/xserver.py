"""This module opens connections to the X server beside Qt's own, for what Qt does not offer."""

from Xlib import error
from Xlib.display import Display

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr


def connect() -> Display:
    try:
        display = Display()
    except (error.DisplayError, error.ConnectionClosedError, OSError) as cause:
        raise KbtrayError(tr("Cannot reach the X server: {cause}", cause=cause)) from cause
    # WORKAROUND: python-xlib prints every error, and other programs' windows may vanish at any moment.
    display.set_error_handler(lambda *_: None)
    return display
