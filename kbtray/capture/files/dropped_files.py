"""This module has the job that captures one file from the drop folder."""

import os
from pathlib import Path
from urllib.parse import unquote_to_bytes

from kbtray.capture import intake
from kbtray.capture.captures import Capture
from kbtray.capture.files import file_notes
from kbtray.capture.files.drop_folder import SEEN_STAMP, stamp_of
from kbtray.capture.files.shortcuts import link_in
from kbtray.capture.job_kinds import DroppedFile
from kbtray.context import Context
from kbtray.vault import origins


def save_dropped_file(context: Context, key: str, dropped: DroppedFile) -> None:
    """Capture a file, and only then mark it as seen. One that has gone is queued again when it is back."""
    path = Path(os.fsdecode(unquote_to_bytes(dropped.path)))
    if stamp := stamp_of(path):
        _save_once(context, file_notes.read_file(path), file_notes.name_of(path))
    context.state.set(SEEN_STAMP.of(key), stamp)


def _save_once(context: Context, data: bytes, name: str) -> None:
    """Save a file, or a shortcut's link. A note that the user deleted stays deleted, though its file is still there."""
    common = Capture(origins.DROP_FOLDER)
    if shortcut := link_in(data, name, common):
        if not context.vault.knows(intake.id_of(shortcut)):
            intake.save_link(context, shortcut)
    elif not context.vault.knows(file_notes.file_id(data)):
        file_notes.save_bytes(context, data, name, common)
