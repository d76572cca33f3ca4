"""This module finds and writes the transcripts in a note, and the line of advice that stands in for a missing one.

The note alone says whether it has a transcript, so that the answer is the same after a crash and on every computer.
"""

import re

from kbtray.capture.transcripts.paragraphs import to_markdown
from kbtray.capture.transcripts.recording import Transcript
from kbtray.context import Context
from kbtray.core.i18n import tr
from kbtray.jobs.shared_kinds import SUMMARY
from kbtray.text import moments
from kbtray.text.keywords import keywords
from kbtray.text.markdown import escape
from kbtray.vault.edits import append_content, change_body, offer_fields
from kbtray.vault.note import Note

_ADVICE = re.compile(rf"\n*^{moments.ADVICE}$", re.MULTILINE)


def has_transcript(note: Note, file_name: str = "") -> bool:
    """Return whether the note has any transcript or, if an attachment is named, one that links to it."""
    return any(file_name in section for section in moments.SECTION.findall(note.bare_body))


def without_transcripts(body: str) -> str:
    return _ADVICE.sub("", moments.SECTION.sub("", body))


def carried_over(note: Note, body: str) -> str:
    """Return a new body for a note, with the transcripts or the advice that it has now."""
    kept = [*moments.SECTION.findall(note.bare_body), *map(str.strip, _ADVICE.findall(note.bare_body))]
    kept = [] if moments.SECTION.search(body) else [part for part in kept if part not in body]
    return "\n\n".join([body.rstrip("\n"), *kept]) if kept else body


def write(
    context: Context, note_id: str, transcript: Transcript, file_name: str = "", stand_in: str = ""
) -> None:
    """Append a transcript in place of any advice, and of the `stand_in` line. An empty one only removes the advice.

    `file_name` is as for `has_transcript`.
    """
    vault, markdown = context.vault, to_markdown(transcript)
    if not (note := vault.find(note_id)):
        return
    if not markdown:
        advise(context, note_id, "")
        return
    words = keywords(context.tokenizer, note.title, f"{markdown}\n\n{note.bare_body}")
    with vault.locked():
        if not (note := vault.find(note_id)) or has_transcript(note, file_name):
            return
        # This comes first, so that private words are never in an unmarked note.
        offer_fields(vault, note.path, {"keywords": words, "private": transcript.is_private})
        change_body(vault, note.path, lambda body: _ADVICE.sub("", body).replace(stand_in, ""))
        append_content(vault, note.path, f"## {tr('Transcript')}\n\n{markdown}")
    if context.settings.reviews.summaries and not note.get("summary"):
        context.ledger.add(SUMMARY.job(note.id))


def advise(context: Context, note_id: str, advice: str) -> None:
    """Say at the end of the note what the user can do to get its transcript. No advice removes the line."""
    vault, line = context.vault, f"*{escape(tr('Transcript: {advice}', advice=advice))}*"
    with vault.locked():
        if (note := vault.find(note_id)) and not (advice and line in note.bare_body):
            change_body(vault, note.path, lambda body: _ADVICE.sub("", body))
            if advice:
                append_content(vault, note.path, line)
