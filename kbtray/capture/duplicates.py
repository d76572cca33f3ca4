"""The same article under two addresses is one note."""

from contextlib import suppress

from kbtray.errors import KbtrayError
from kbtray.text.markdown import readable
from kbtray.vault.catalogue import likeness_keys, own_addresses
from kbtray.vault.identity import link_id
from kbtray.vault.note import Note
from kbtray.vault.store import Vault
from kbtray.vault.twins import fold

_SAME = 0.9
_SHINGLE = 8
_ENOUGH_TEXT = 50_000
_MOST_CANDIDATES = 20  # some sites give every page one canonical address


def fold_with_twin(vault: Vault, note: Note) -> Note:
    """A redirect proves that two notes are one. A canonical or mobile address needs the same text as well."""
    keys = sorted(likeness_keys(note))
    paths = dict.fromkeys(path for key in keys for path in vault.catalogue.paths_for(key)[-_MOST_CANDIDATES:])
    for path in paths if not note.status else ():
        with suppress(KbtrayError):  # both notes are still whole
            other = vault.read(path)
            if other.id != note.id and (_shares_address(note, other) or _is_same_text(note, other)):
                note = fold(vault, note, other)
    return note


def _shares_address(note: Note, other: Note) -> bool:
    shared = {*map(link_id, own_addresses(note))} & {*map(link_id, own_addresses(other))}
    return bool(shared)


def _is_same_text(note: Note, other: Note) -> bool:
    ours, theirs = _shingles(note), _shingles(other)
    return note.title == other.title and len(ours & theirs) > _SAME * len(ours | theirs)


def _shingles(note: Note) -> set[str]:
    text = "".join(readable(note.body)[0].split())[:_ENOUGH_TEXT]
    return {text[start : start + _SHINGLE] for start in range(len(text) - _SHINGLE + 1)}
