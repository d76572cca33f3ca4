"""This module declares the jobs that make and finish notes. A job's key is its note's id, unless it says otherwise."""

from dataclasses import replace

import msgspec

from kbtray.capture.captures import Capture
from kbtray.capture.transcripts.recording import Recording
from kbtray.core.addresses import server_of
from kbtray.jobs.kinds import Job, JobKind, Lane, NoPayload

_PAGE_SECONDS = 300  # This covers a fetch, the wait for a browser, and the browser.


class ExtractOrder(msgspec.Struct, frozen=True):
    """An ExtractOrder says how to extract a stored page again."""

    whole_page: bool = False


class ImagesOrder(msgspec.Struct, frozen=True):
    """An ImagesOrder says which page a note's images belong to, and how far that page was trusted."""

    referer: str
    may_reach_private: bool
    refused: tuple[str, ...] = ()  # The user's browser could not have these, so they are not asked for again.


class AttachedFiles(msgspec.Struct, frozen=True):
    """These are the attachments whose text is to be added to a note."""

    files: dict[str, str]  # each file's name, by its path in the vault


class RecordingOrder(msgspec.Struct, frozen=True):
    """A RecordingOrder names a page's video or podcast, and says how far that page was trusted."""

    url: str
    via: str
    recording: Recording
    may_reach_private: bool = False


class DroppedFile(msgspec.Struct, frozen=True):
    """A DroppedFile is a file in the drop folder that has stopped changing."""

    path: str  # It is percent-encoded, since a file's name need not be UTF-8.
    stamp: str = ""


class BatchEntries(msgspec.Struct, frozen=True):
    """These are the links and texts of one import, or of one copy of many links."""

    entries: dict[str, Capture]  # by the id of the note that each will be


PAGE = JobKind(
    "page",
    Capture,
    Lane.FRESH,
    "kbtray.capture.pages.page_notes:capture_page",
    at_once=48,
    per_host=6,
    time_limit=_PAGE_SECONDS,
    follows_note=True,
    marks_note_failed=True,
)
# Old bookmarks are often dead, so their failures are quiet.
IMPORTED_PAGE = replace(
    PAGE, name="imported-page", lane=Lane.BACKGROUND, at_once=8, per_host=2, host_gap=0.5, is_quiet=True
)
DRAWN_PAGE = JobKind(
    "drawn-page",
    Capture,
    Lane.FRESH,
    "kbtray.capture.pages.drawn_pages:capture_drawn_page",
    at_once=2,
    time_limit=_PAGE_SECONDS,
    follows_note=True,
    marks_note_failed=True,
)
EXTRACT_AGAIN = JobKind(
    "extract-again",
    ExtractOrder,
    Lane.FRESH,
    "kbtray.capture.pages.page_notes:extract_stored_page",
    time_limit=_PAGE_SECONDS,
    follows_note=True,
)
IMAGES = JobKind(
    "images",
    ImagesOrder,
    Lane.BACKGROUND,
    "kbtray.capture.pages.image_downloads:save_images",
    at_once=4,
    follows_note=True,
)
IMPORTED_IMAGES = replace(IMAGES, name="imported-images", at_once=2)
PICTURE_TEXT = JobKind(
    "picture-text",
    NoPayload,
    Lane.BACKGROUND,
    "kbtray.capture.pages.picture_text:add_picture_text",
    follows_note=True,
    is_quiet=True,
)
SUBTITLES = JobKind(
    "subtitles",
    RecordingOrder,
    Lane.BACKGROUND,
    "kbtray.capture.transcripts.subtitles:add_subtitles",
    at_once=2,
    follows_note=True,
    is_quiet=True,
)
# Video sites turn away a computer that asks about hundreds of videos in a row.
IMPORTED_SUBTITLES = replace(SUBTITLES, name="imported-subtitles", at_once=1, host_gap=15, is_awaited=False)
FILE = JobKind(
    "file",
    Capture,
    Lane.BACKGROUND,
    "kbtray.capture.files.file_notes:read_into_note",
    at_once=2,
    follows_note=True,
    marks_note_failed=True,
)
ATTACHED_TEXT = JobKind(
    "attached-text",
    AttachedFiles,
    Lane.BACKGROUND,
    "kbtray.capture.files.file_notes:append_file_text",
    follows_note=True,
)
# The mirror reads a copied link to a Feishu document. It has a kind of its own, so as not to wait behind a wiki.
FEISHU_DOCUMENT = JobKind(
    "mirror-link",
    Capture,
    Lane.ENGINE,
    "kbtray.feishu.mirror.sync.captured_links:save_link",
    at_once=2,
    marks_note_failed=True,
)

FETCHING = (PAGE, IMPORTED_PAGE, FEISHU_DOCUMENT)
MAKING_TEXT = (PAGE, IMPORTED_PAGE, DRAWN_PAGE, EXTRACT_AGAIN, FILE)

# These two hold a capture that arrived while the vault was away.
HELD_TEXT = JobKind("text", Capture, Lane.ENGINE, "kbtray.capture.intake:save_held_text")
HELD_FILE = JobKind("held-file", Capture, Lane.BACKGROUND, "kbtray.capture.files.file_notes:save_held_file")

# These two are keyed by what they come from, since their notes do not exist yet.
BATCH = JobKind("import", BatchEntries, Lane.BACKGROUND, "kbtray.capture.batches:make_notes")
DROPPED_FILE = JobKind(
    "dropped-file", DroppedFile, Lane.BACKGROUND, "kbtray.capture.files.dropped_files:save_dropped_file"
)


def batch_job(key: str, entries: dict[str, Capture]) -> Job:
    """Make the job that writes the notes of many captures, which are given by their notes' ids."""
    return BATCH.job(key, BatchEntries(entries))


def page_job(capture: Capture, note_id: str) -> Job:
    """Make the job that fetches a link: at once, or at an import's pace."""
    return capture.job(IMPORTED_PAGE if capture.waits_its_turn else PAGE, note_id, server_of(capture.url))
