"""This module sets up the log file, which never holds secrets, addresses or the text of a note."""

import logging
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

FILE_NAME = "kbtray.log"


class _WithoutMessages(logging.Formatter):
    """This formatter leaves out an exception's message, which often quotes the data that caused it."""

    def formatException(self, ei: Any) -> str:
        kind, _, frames = ei
        return f"{''.join(traceback.format_tb(frames))}{kind.__name__}"


def start_logging(folder: Path) -> None:
    handler = RotatingFileHandler(
        folder / FILE_NAME, maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True
    )
    handler.setFormatter(_WithoutMessages("%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"))
    logging.getLogger("kbtray").addHandler(handler)
    logging.getLogger("kbtray").setLevel(logging.INFO)
    # Libraries log addresses and page text; without a handler, Python would print them.
    logging.getLogger().addHandler(logging.NullHandler())
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # A full disk is reported to the user by whatever else meets it.
