"""This module folds two notes into one when they prove to be the same article under two addresses."""

from contextlib import suppress
from urllib.parse import urlsplit

from kbtray.capture.pages.late_text import without_late_text
from kbtray.capture.pages.redirects import names_same_article
from kbtray.capture.pages.walls import proven_addresses
from kbtray.core.addresses import is_web_address
from kbtray.core.errors import KbtrayError
from kbtray.text.overlap import is_same_text
from kbtray.vault.catalogue import likeness_keys, own_addresses
from kbtray.vault.identity import likeness_key, link_id
from kbtray.vault.note import Note
from kbtray.vault.store import Vault
from kbtray.vault.twins import fold, is_kbtrays_file

_MOST_CANDIDATES = 20  # Some sites give all their pages one canonical address.


def fold_with_twin(vault: Vault, note: Note) -> Note:
    """Fold the note with any other that is proven to be of the same article, and return the one that stays."""
    if note.status:
        return note
    keys = sorted(likeness_keys(note))
    paths = dict.fromkeys(path for key in keys for path in vault.catalogue.paths_for(key)[-_MOST_CANDIDATES:])
    for path in paths:
        with suppress(KbtrayError):  # If folding fails, both notes are still whole.
            other = vault.read(path)
            is_twin = other.id != note.id and _are_twins(note, other)
            if is_twin and is_kbtrays_file(vault, note) and is_kbtrays_file(vault, other):
                note = fold(vault, note, other)
    return note


def _are_twins(note: Note, other: Note) -> bool:
    """Return whether two notes are of one article.

    A redirect to the other's own address is proof. A canonical or mobile address counts only with the same text.
    """
    if _leads_to(note, other) or _leads_to(other, note):
        return True
    # The server never sees a fragment, so it sends the same page for each.
    if urlsplit(note.source).fragment != urlsplit(other.source).fragment:
        return False
    shared = _claimed_pages(note) & _proven_pages(other) or _claimed_pages(other) & _proven_pages(note)
    texts = (without_late_text(each).body for each in (note, other))
    return bool(shared) and note.title == other.title and is_same_text(*texts)


def _leads_to(note: Note, other: Note) -> bool:
    """Return whether one of the note's addresses, or the page that it was led to, is known to be the other's."""
    theirs = set(map(link_id, proven_addresses(other)))
    if theirs & set(map(link_id, proven_addresses(note))):
        return True
    shared = theirs & set(map(link_id, own_addresses(note)))
    # The page may yet prove to be a wall. A link that is folded into a short link to it could never be retried.
    return bool(shared) and (link_id(other.source) in shared or note.timestamp < other.timestamp)


def _claimed_pages(note: Note) -> set[str]:
    """Return the keys of the pages that the note is known to be, or says that it is in its canonical address."""
    return set(map(likeness_key, filter(is_web_address, [*proven_addresses(note), note.get("canonical")])))


def _proven_pages(note: Note) -> set[str]:
    """Return the keys of the pages that the note is known to be.

    A canonical address alone proves nothing, since every page behind a paywall may give the paywall's.
    """
    proven, canonical = proven_addresses(note), note.get("canonical")
    if is_web_address(canonical) and any(names_same_article(url, canonical) for url in proven):
        proven.append(canonical)
    return set(map(likeness_key, proven))
