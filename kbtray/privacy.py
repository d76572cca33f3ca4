"""This module decides what is private, and where a note may go. Every way out of this computer asks `may_send`.

There are two kinds of note that leave only where the settings allow it:

- A private note is marked `private: true`, or would be by today's rules, or holds words of a note that is.
- An own file is one that the user wrote, or a note made from a file on their disk.

A capture is first judged when it arrives, by `is_private_link` and `are_private_words`. The mark alone is not trusted
later, since the note, the settings and the notes that it links to may all have changed.
"""

import time
from enum import Enum

from kbtray.context import Context
from kbtray.core.addresses import entries_for_site, has_key_fragment, is_intranet
from kbtray.core.errors import Postponed
from kbtray.links.link_finding import find_links
from kbtray.links.one_time import is_secret
from kbtray.settings import Settings
from kbtray.settings.llm import LlmSettings
from kbtray.settings.section import SharingSection
from kbtray.settings.service_secrets import is_loopback
from kbtray.vault import note_links
from kbtray.vault.catalogue import own_addresses
from kbtray.vault.fields import is_declared_public
from kbtray.vault.loose_front_matter import says_private
from kbtray.vault.note import NEW_VERSION_SUFFIX, Edit, Note
from kbtray.vault.origins import origin_of

UNDO_SECONDS = 600  # how long the capture of a copied link can be undone
_WITHHELD = "(a link to a note that is withheld)"


class Destination(Enum):
    """A Destination is a place to which notes can be sent. Its value names the settings that say what may go."""

    MODEL = "llm"  # the language model
    SPEECH = "speech"  # the speech model, which goes by the language model's settings
    ASSISTANT = "mcp"  # an assistant that is connected over MCP
    BITABLE = "bitable"  # the table in Feishu
    CHAT = "reviews"  # a Feishu chat, which gets the digests and the bot's replies


def may_send(context: Context, note: Note, destination: Destination) -> bool:
    """Return whether any part of this note, or of its attachments, may go to the destination now.

    A model on this computer may read everything. Nothing else is given a note from an excluded folder, and a remote
    model is not given a copied link while its capture can still be undone.
    """
    settings = context.settings
    if destination is Destination.MODEL:
        if not _is_remote(settings.llm):
            return bool(settings.llm.base_url)
        if _seconds_to_undo(note):
            return False
    elif destination is Destination.SPEECH and is_loopback(settings.llm.speech_address):
        return True
    if settings.search.excludes(note.path):
        return False
    allowed: SharingSection = (
        settings.llm if destination is Destination.SPEECH else getattr(settings, destination.value)
    )
    # `note.kind` would miss a digest whose id the user removed, which is still made of other notes.
    if note.get("type") == "digest":
        return allowed.send_private and allowed.send_own_files  # Its sources may be private by now.
    if note.is_own_file and not allowed.send_own_files:
        return False
    if allowed.send_private:
        return True
    # A link gives away the title of the note that it leads to. For an assistant such links are taken out of the
    # text, so only the file's name can still hold one.
    text = _words_in_file_name(note) if destination is Destination.ASSISTANT else _outgoing_text(note)
    return not (_links_to_private_note(context, text) or _is_private(context, note))


def as_shown_to_assistant(context: Context, note: Note) -> Note:
    """Return the note without its links to notes that an assistant may not read, or the same object if it has none."""

    def is_withheld(other: Note) -> bool:
        return not may_send(context, other, Destination.ASSISTANT)

    if not any(map(is_withheld, note_links.linked_notes(context.vault, _outgoing_text(note)))):
        return note

    def shown(text: str) -> str:
        return note_links.replace_links(context.vault, text, is_withheld, _WITHHELD)

    # The summary has no markup, so a link's label cannot be found in it, and an alias repeats the title as it was.
    fields = {**note.front.values, "summary": None, "aliases": None}
    fields |= {key: shown(note.get(key)) for key in ("title", "author", "remark")}
    fields["tags"] = list(map(shown, note.tags))
    return Note(note.path, Note("", "").edited(Edit(fields, shown(note.body))))


def is_confidential(context: Context, note: Note) -> bool:
    """Return whether something that is made from this note, such as a digest, must be marked private."""
    if note.is_own_file or _is_private(context, note):
        return True
    return _links_to_private_note(context, _outgoing_text(note))


def is_private_link(url: str, settings: Settings) -> bool:
    """Return whether the address alone shows that its note is private, before anything is fetched."""
    is_declared_open = bool(entries_for_site(url, settings.extension.public_sites))
    return (is_intranet(url, settings.capture.trusted_hosts) and not is_declared_open) or _gives_access(url)


def are_private_words(text: str, title: str, remark: str) -> bool:
    """Return whether the text says that it is private, or any of the three holds a link that gives access."""
    return says_private(text) or any(map(_gives_access, find_links(f"{text}\n{title}\n{remark}")))


def depends_on_other_notes(note: Note) -> bool:
    """Return whether marking another note private can change what `may_send` says of this one."""
    return bool(note.get("links")) or note_links.has_links(_outgoing_text(note))


def await_undo(context: Context, note: Note) -> None:
    """Postpone a job that would send a copied link's note to a remote model while it can still be undone."""
    if _is_remote(context.settings.llm) and (seconds := _seconds_to_undo(note)):
        raise Postponed(seconds + 1)


def _gives_access(url: str) -> bool:
    """Return whether the link holds a key or a token, so that anyone who saw it could use it."""
    return has_key_fragment(url) or is_secret(url)


def _seconds_to_undo(note: Note) -> float:
    """Return how long the capture of a merely copied link can still be undone, or zero for any other note."""
    age = time.time() - note.timestamp
    return UNDO_SECONDS - age if origin_of(note.get("via")).is_unasked and abs(age) < UNDO_SECONDS else 0


def _is_remote(settings: LlmSettings) -> bool:
    """Return whether the model runs anywhere but on this computer. Ollama passes its cloud models on to its servers."""
    is_cloud = any(name.endswith(("-cloud", ":cloud")) for name in (settings.model, settings.vision_model))
    return bool(settings.base_url) and (is_cloud or not is_loopback(settings.base_url))


def _is_private(context: Context, note: Note) -> bool:
    """Return whether the note is private itself, or shares its words with a note that was marked later.

    Broken front matter counts as private, since it may say so. Words are shared with a copy of the note, with
    the note whose new version this is, and with a Feishu message that gave it a title, tags or a remark.
    """
    if note.front.is_broken or _is_private_itself(note, context.settings):
        return True
    vault = context.vault
    copies = [path for path in vault.catalogue.paths_with_id(note.id) if path != note.path]
    if note.path.endswith(NEW_VERSION_SUFFIX):
        copies.append(note.path.removesuffix(NEW_VERSION_SUFFIX) + ".md")
    if any(other.is_private for other in vault.read_all(copies)):
        return True
    if not note.may_hold_message_words or is_declared_public(note.front):
        return False
    linked = [path for other in note.items("links") for path in vault.catalogue.paths_for(other)]
    return any(other.kind == "feishu_message" and other.is_private for other in vault.read_all(linked))


def _is_private_itself(note: Note, settings: Settings) -> bool:
    """Return whether the note is marked private, or would be if it arrived today.

    It may be older than the rule or the setting that would mark it, or may have been edited since. If the user has
    declared it public, their word holds.
    """
    if note.is_private or is_declared_public(note.front):
        return note.is_private
    own_text = note.body if note.id and not (note.source or note.attachment) else ""
    remarks = "\n".join([note.get("remark"), *(highlight.comment for highlight in note.highlights)])
    if are_private_words(own_text, note.get("title"), remarks):
        return True
    return any(is_private_link(url, settings) for url in {note.source, *own_addresses(note)} if url)


def _links_to_private_note(context: Context, text: str) -> bool:
    """Return whether the text links to a note that is private or lies in an excluded folder."""
    settings, linked = context.settings, note_links.linked_notes(context.vault, text)
    return any(settings.search.excludes(each.path) or _is_private_itself(each, settings) for each in linked)


def _outgoing_text(note: Note) -> str:
    """Return all the parts of a note that some destination is given."""
    return "\n".join([*map(note.get, ("title", "author", "tags", "remark", "summary")), note.body])


def _words_in_file_name(note: Note) -> str:
    """Return the words from which kbtray made the file's name. A text's title is the start of its first line."""
    first_line = "" if note.is_of_a_link else note.body.partition("\n")[0]
    return f"{note.get('title')}\n{first_line}" if note.id else ""
