"""What is private, and where a note may go. Every way out of this computer asks `may_send`."""

import time
from enum import Enum, auto

from kbtray.context import Context
from kbtray.core.addresses import has_key_fragment, is_intranet
from kbtray.core.errors import Postponed
from kbtray.links.link_finding import find_links
from kbtray.links.one_time import is_secret
from kbtray.settings import Settings
from kbtray.settings.llm import LlmSettings
from kbtray.settings.service_secrets import is_loopback
from kbtray.vault import note_links
from kbtray.vault.catalogue import own_addresses
from kbtray.vault.edits import NEW_VERSION_SUFFIX
from kbtray.vault.fields import is_declared_public
from kbtray.vault.loose_front_matter import says_private
from kbtray.vault.note import Edit, Note
from kbtray.vault.origins import origin_of

UNDO_SECONDS = 600
_WITHHELD = "(a link to a note that is withheld)"


class Destination(Enum):
    MODEL = auto()
    ASSISTANT = auto()
    BITABLE = auto()
    CHAT = auto()


def may_send(context: Context, note: Note, destination: Destination) -> bool:
    """Whether any of this note, or of its attachments, may go there now."""
    settings = context.settings
    if destination is Destination.MODEL:
        if not _is_remote(settings.llm):
            return bool(settings.llm.base_url)
        if _seconds_to_undo(note):
            return False
    if settings.search.excludes(note.path):
        return False
    send_private, send_own_files = _allowances(settings, destination)
    # By the key alone, since a digest whose id the user removed is still made of other notes.
    if note.get("type") == "digest":
        return send_private and send_own_files  # what it quotes may have been marked private since
    if note.is_own_file and not send_own_files:
        return False
    if send_private:
        return True
    # A link gives away its note's title. An assistant gets the text without such links, but with its file name.
    text = _origin_of_name(note) if destination is Destination.ASSISTANT else _outgoing_text(note)
    return not (_links_to_private_note(context, text) or _is_private(context, note))


def as_shown_to_assistant(context: Context, note: Note) -> Note:
    """The note without its links to notes that an assistant may not read. The same object if it has none."""

    def is_withheld(other: Note) -> bool:
        return not may_send(context, other, Destination.ASSISTANT)

    if not any(map(is_withheld, note_links.linked_notes(context.vault, _outgoing_text(note)))):
        return note

    def shown(text: str) -> str:
        return note_links.replace_links(context.vault, text, is_withheld, _WITHHELD)

    # A summary is made of sentences as they read, in which a link's label can no longer be told.
    fields = {**note.front.values, "summary": None}
    fields |= {key: shown(note.get(key)) for key in ("title", "author", "remark")}
    fields["tags"] = list(map(shown, note.tags))
    return Note(note.path, Note("", "").edited(Edit(fields, shown(note.body))))


def is_confidential(context: Context, note: Note) -> bool:
    """Whether something that is made from this note must be marked private."""
    return (
        note.is_own_file
        or _is_private(context, note)
        or _links_to_private_note(context, _outgoing_text(note))
    )


def is_private_link(url: str, settings: Settings) -> bool:
    """Whether the address alone shows that its note is private, before anything is fetched."""
    return is_intranet(url, settings.capture.trusted_hosts) or _gives_access(url)


def are_private_words(text: str, title: str, remark: str) -> bool:
    """Whether the text says that it is private, or any of them holds a link that nobody else may have."""
    return says_private(text) or any(map(_gives_access, find_links(f"{text}\n{title}\n{remark}")))


def depends_on_other_notes(note: Note) -> bool:
    """Whether marking another note private can change what `may_send` says of this one."""
    return bool(note.get("links")) or note_links.has_links(_outgoing_text(note))


def await_undo(context: Context, note: Note) -> None:
    """Postpone a job that would send a copied link's note to a remote model while it can still be undone."""
    if _is_remote(context.settings.llm) and (seconds := _seconds_to_undo(note)):
        raise Postponed(seconds + 1)


def _gives_access(url: str) -> bool:
    return has_key_fragment(url) or is_secret(url)


def _seconds_to_undo(note: Note) -> float:
    """How long a link that was merely copied can still be taken back. Zero for any other note."""
    age = time.time() - note.timestamp
    return UNDO_SECONDS - age if origin_of(note.get("via")).is_unasked and abs(age) < UNDO_SECONDS else 0


def _allowances(settings: Settings, destination: Destination) -> tuple[bool, bool]:
    """Whether the user lets private notes go there, and whether their own files."""
    match destination:
        case Destination.MODEL:
            return settings.llm.send_private, settings.llm.send_own_files
        case Destination.ASSISTANT:
            return settings.mcp.send_private, settings.mcp.send_own_files
        case Destination.BITABLE:
            return settings.bitable.send_private, settings.bitable.send_own_files
        case Destination.CHAT:
            return settings.reviews.send_private, settings.reviews.send_own_files


def _is_remote(settings: LlmSettings) -> bool:
    """Anything but this computer. Ollama passes its `-cloud` models on to its own servers."""
    is_cloud = any(name.endswith(("-cloud", ":cloud")) for name in (settings.model, settings.vision_model))
    return bool(settings.base_url) and (is_cloud or not is_loopback(settings.base_url))


def _is_private(context: Context, note: Note) -> bool:
    """Whether it is marked, or has words of a note that was marked after they had been copied."""
    if note.front.is_broken or _is_marked(note, context.settings):  # a broken one may say that it is
        return True
    vault = context.vault
    copies = [path for path in vault.catalogue.paths_with_id(note.id) if path != note.path]
    if note.path.endswith(NEW_VERSION_SUFFIX):
        copies.append(note.path.removesuffix(NEW_VERSION_SUFFIX) + ".md")
    if any(other.is_private for other, _ in vault.read_many([(path, "") for path in copies])):
        return True
    if not note.may_hold_message_words or is_declared_public(note.front):
        return False
    paths = [(path, "") for other in note.items("links") for path in vault.catalogue.paths_for(other)]
    return any(other.kind == "feishu_message" and other.is_private for other, _ in vault.read_many(paths))


def _is_marked(note: Note, settings: Settings) -> bool:
    """A note may be older than the rule or the setting that would mark it, or may have been edited since."""
    if note.is_private or is_declared_public(note.front):
        return note.is_private
    own_text = note.body if note.id and not (note.source or note.attachment) else ""
    if are_private_words(own_text, note.get("title"), note.get("remark")):
        return True
    return any(is_private_link(url, settings) for url in {note.source, *own_addresses(note)} if url)


def _links_to_private_note(context: Context, text: str) -> bool:
    settings, linked = context.settings, note_links.linked_notes(context.vault, text)
    return any(settings.search.excludes(other.path) or _is_marked(other, settings) for other in linked)


def _outgoing_text(note: Note) -> str:
    """The parts of a note that any destination is given."""
    return "\n".join([*map(note.get, ("title", "author", "tags", "remark", "summary")), note.body])


def _origin_of_name(note: Note) -> str:
    """The words that kbtray named the file by. A text's title is the start of its first line."""
    first_line = "" if note.is_of_a_link else note.body.partition("\n")[0]
    return f"{note.get('title')}\n{first_line}" if note.id else ""
