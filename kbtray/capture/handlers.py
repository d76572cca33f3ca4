"""What runs each kind of job. Only a process that runs one loads this."""

from collections.abc import Callable

from kbtray.capture import batches, intake
from kbtray.capture.files import drop_folder, file_notes
from kbtray.capture.pages import images, page_notes, redo
from kbtray.context import Context
from kbtray.jobs.ledger import Job

HANDLERS: dict[str, Callable[[Context, Job], object]] = {
    intake.PAGE: page_notes.capture_page,
    intake.IMPORTED_PAGE: page_notes.capture_page,
    intake.EXTRACT_AGAIN: redo.extract_stored_page,
    intake.IMPORT: batches.make_notes,
    intake.DROPPED_FILE: drop_folder.save_dropped_file,
    intake.IMAGES: images.save_images,
    intake.IMPORTED_IMAGES: images.save_images,
    intake.FILE: file_notes.read_into_note,
    intake.HELD_FILE: file_notes.save_held_file,
    intake.ATTACHED_TEXT: file_notes.append_file_text,
}
