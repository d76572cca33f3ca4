"""This module looks at a note's page again, to see where its recording is now."""

from msgspec.structs import replace

from kbtray.capture.captures import Capture
from kbtray.capture.extraction import extract
from kbtray.capture.job_kinds import RecordingOrder
from kbtray.capture.pages import stored_pages
from kbtray.capture.pages.articles import order_for
from kbtray.capture.pages.fetch_errors import OneTimeLinkError
from kbtray.capture.pages.fetching import Fetched, fetch
from kbtray.capture.transcripts.recording import Recording
from kbtray.context import Context
from kbtray.core.errors import NoTranscriptError, WaitError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_DRAWN_PAGE
from kbtray.links.one_time import is_secret
from kbtray.vault.note import Note


def order_of(context: Context, note: Note) -> RecordingOrder:
    """Return the order for the page's recording. Addresses of sound expire, so a fresh page is preferred."""
    fetched = (
        Fetched(error=OneTimeLinkError()) if is_secret(note.source) else fetch(context, Capture.of_note(note))
    )
    if isinstance(fetched.error, WaitError):
        raise fetched.error
    page, recording = (fetched.page, fetched.article.recording) if fetched.article else (None, None)
    # A stranger may not be shown the player that the user's browser was.
    if (not recording or note.is_from_browser) and (stored := stored_pages.load_page(context, note.id)):
        found = extract(stored.body, stored.url, stored.content_type, largest=LARGEST_DRAWN_PAGE).recording
        if found or not page:
            page, recording = stored, found
    if not page:
        raise fetched.error or NoTranscriptError(tr("No video or podcast was found on this page."))
    recording = recording or Recording(page.url)
    # yt-dlp may know the player of a page that names no file.
    return order_for(
        note, page, replace(recording, is_on_video_site=recording.is_on_video_site or not recording.file)
    )
