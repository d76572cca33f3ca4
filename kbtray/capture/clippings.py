"""This module recognises a link that another clipper has saved in the vault, so that it is not saved a second time.

Such a clipping is the user's own file. It never gets an id, so no job rewrites it and no undo can trash it.
"""

from kbtray.capture.captures import Capture
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.vault import origins
from kbtray.vault.catalogue import clipping_key, document_key
from kbtray.vault.edits import annotate
from kbtray.vault.identity import link_id
from kbtray.vault.note import Note
from kbtray.vault.store import Vault
from kbtray.vault.tags import tag_name
from kbtray.vault.twins import note_to_join

_QUICKLY_SCANNED = 3_000  # notes


def look_for_new_clippings(vault: Vault, capture: Capture) -> None:
    """Bring the catalogue up to date, unless that would be slow and the engine is keeping it so anyway.

    Only commands and assistants save with no engine running. A newly adopted vault has few notes in its catalogue,
    so it is scanned too. A batch has scanned already.
    """
    may_lack_engine = capture.via in (origins.CLI, origins.MCP)
    if not capture.is_bulk and (may_lack_engine or vault.catalogue.count() < _QUICKLY_SCANNED):
        vault.catch_up()


def find_clipping(vault: Vault, url_id: str) -> Note | None:
    """Return the user's own file whose `source` or `url` is the address with this id."""
    if not (paths := vault.catalogue.paths_for(clipping_key(url_id))):
        return None
    vault.scan(paths)
    return next(iter(vault.read_all(vault.catalogue.paths_for(clipping_key(url_id)))), None)


def saved_note(vault: Vault, url: str) -> Note | None:
    """Return the note that a link already has, whoever made it. Nothing is written."""
    return vault.find(link_id(url)) or _others_note(vault, url)


def note_of_page(vault: Vault, capture: Capture) -> Note | None:
    """Return the note that a capture's page has: kbtray's, the Feishu mirror's or another clipper's."""
    url_id = link_id(capture.url)
    if not vault.catalogue.paths_for(url_id):
        look_for_new_clippings(vault, capture)
    return note_to_join(vault, url_id, capture.collected_at) or _others_note(vault, capture.url)


def _others_note(vault: Vault, url: str) -> Note | None:
    mirrored = vault.read_all(vault.catalogue.paths_for(document_key(url)))
    return next(iter(mirrored), None) or find_clipping(vault, link_id(url))


def join_clipping(vault: Vault, url_id: str, capture: Capture) -> Note | None:
    """Return the link's clipping, with any tags, remark or private mark that came with the capture added to it.

    Return None if there is none, or if it cannot take those words, which then need a note of their own.
    """
    if not (clipping := find_clipping(vault, url_id)):
        return None
    if capture.via == origins.FEISHU:  # Its words may be anybody's, and the message or the row keeps them.
        return clipping
    # An import makes tags of a bookmark's folders, which is no reason to change the user's file.
    folders = f"/{tag_name(capture.folder.replace(',', ' '))}/"
    tags = [tag for tag in capture.tags if f"/{tag}/" not in folders]
    try:
        return annotate(vault, clipping.path, tags, capture.remark, private=capture.is_private or None)
    except (WaitError, PassingError):
        raise
    except KbtrayError:
        return None
