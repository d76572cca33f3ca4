"""This module has the job that adds a recording's subtitles to its note. No failure here changes the note's status."""

from contextlib import suppress
from functools import partial

from kbtray.capture.job_kinds import RecordingOrder
from kbtray.capture.transcripts import feeds, sections, video_sites
from kbtray.capture.transcripts.access import Access, with_least_trust
from kbtray.capture.transcripts.cues import read_cues
from kbtray.capture.transcripts.recording import Cue, Recording, Transcript, best_first
from kbtray.context import Context
from kbtray.core.addresses import site_of
from kbtray.core.errors import ErrorCode, KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.vault.origins import origin_of

_MOST_TRIED = 3  # tracks
# A page's own codes would have the tray offer cures for a page that has been saved.
_CODES = {ErrorCode.SIGN_IN: ErrorCode.TRANSCRIPT_SIGN_IN, ErrorCode.OLD_YT_DLP: ErrorCode.OLD_YT_DLP}


def add_subtitles(context: Context, note_id: str, order: RecordingOrder) -> None:
    """Write the subtitles into the note, if there are any. This is the handler of `SUBTITLES` jobs."""
    note = context.vault.find(note_id)
    if not note or sections.has_transcript(note):
        return
    try:
        transcript = with_least_trust(context, order, partial(_fetch, order.recording))
    except WaitError:
        raise
    except KbtrayError as error:
        advice = _advice(error, order)
        sections.advise(context, note_id, advice)
        failure = (PassingError if isinstance(error, PassingError) else KbtrayError)(
            tr("Transcript: {advice}", advice=advice or error)
        )
        failure.code = _CODES.get(error.code, ErrorCode.TRANSCRIPT)
        raise failure from error
    sections.write(context, note_id, transcript)


def chapters_of(recording: Recording, access: Access) -> list[Cue]:
    """Return the recording's chapters. A transcript is worth having without them, so a failure gives none."""
    with suppress(KbtrayError):
        return read_cues(access.get(recording.chapters)) if recording.chapters else []
    return []


def _fetch(recording: Recording, access: Access) -> Transcript:
    """Return the best subtitles that can be had, or no cues if the recording has none."""
    for feed in () if recording.tracks else recording.feeds:
        if episode := feeds.with_episode(recording, feed, _feed(feed, access)):
            recording = episode
            break
    if recording.is_on_video_site and not recording.tracks:
        return video_sites.read_subtitles(recording, access)
    failures = []
    for track in best_first(recording.tracks, recording.language)[:_MOST_TRIED]:
        try:
            if cues := read_cues(access.get(track.address)):
                return Transcript(cues, chapters_of(recording, access), recording.stem)
        except (WaitError, PassingError):
            raise  # The best track is worth waiting for.
        except KbtrayError as error:
            failures.append(error)
    if failures:
        raise failures[0]
    return Transcript()


def _feed(url: str, access: Access) -> bytes:
    """Return a feed, or nothing if it cannot be had. Most feeds have no transcripts, so that is no loss to report."""
    try:
        return access.get(url)
    except (WaitError, PassingError):
        raise
    except KbtrayError:
        return b""


def _advice(error: KbtrayError, order: RecordingOrder) -> str:
    """Return what the user can do about a failure, if there is anything."""
    if error.code is ErrorCode.OLD_YT_DLP:
        return tr(
            "kbtray's copy of yt-dlp is too old for this site. Run kbtray doctor to see how to update it."
        )
    if error.code is not ErrorCode.SIGN_IN:
        return ""
    if not origin_of(order.via).may_use_sign_ins:
        return tr(
            "The subtitles need a sign-in, which kbtray uses only for your own links. Copy this link yourself."
        )
    site = site_of(order.recording.page)
    return tr(
        "The subtitles need a sign-in. Sign in from the tray menu, or run: kbtray sign-in {site}", site=site
    )
