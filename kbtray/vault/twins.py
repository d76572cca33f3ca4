"""Two notes that prove to be one are folded into the earlier."""

from collections.abc import Iterable

from kbtray.errors import KbtrayError
from kbtray.text.markdown import escape, fenced
from kbtray.vault.catalogue import own_addresses
from kbtray.vault.edits import merge_remarks, merge_tags, repair_links, write_content
from kbtray.vault.identity import link_id
from kbtray.vault.names import is_capture_name
from kbtray.vault.note import Draft, Edit, Note
from kbtray.vault.store import Vault

_CONTENT_KEYS = ("keywords", "author", "published", "canonical", "summary")
_LINK_KEYS = ("links", "shared_in")
_OWN_KEYS = {
    *_LINK_KEYS,
    *_CONTENT_KEYS,
    *("id", "title", "type", "source", "collected_at", "tags", "remark", "urls", "status", "error"),
    *("content_hash", "via", "private"),
}


def fold(vault: Vault, first: Note, second: Note) -> Note:
    """Every word of the user's reaches the note that stays, and only then does the other go to the trash."""
    with vault.locked():
        keep, drop = sorted((vault.read(first.path), vault.read(second.path)), key=_age)
        if keep.front.is_broken or drop.front.is_broken:
            return first
        if keep.status and not drop.awaits_content and drop.is_untouched and keep.status != drop.status:
            content = {key: drop.front.verbatim(key) for key in _CONTENT_KEYS if key in drop.front.spans}
            draft = Draft(drop.title, drop.body, {**content, "status": drop.status or None})
            keep = write_content(vault, keep.path, draft)
        keep = vault.edit(keep.path, lambda note: _absorb(note, drop))
        repair_links(vault, keep, drop.path)
        vault.trash(drop.path)
        return keep


def fold_repeated_ids(vault: Vault, note_ids: Iterable[str]) -> None:
    """Two computers saved the same thing. A copy that the user or a sync tool made is left alone."""
    for note_id in note_ids:
        paths = [path for path in vault.catalogue.paths_for(note_id) if is_capture_name(path, note_id)]
        try:
            notes = [vault.read(path) for path in paths] if len(paths) > 1 else []
            for other in notes[1:]:
                if other.id == notes[0].id and other.collected_at != notes[0].collected_at:
                    notes[0] = fold(vault, notes[0], other)
        except KbtrayError:
            continue  # both notes are still whole, and the next scan tries again


def _age(note: Note) -> tuple[float, str]:
    return note.collected_at.timestamp() if note.collected_at else 0, note.path


def _absorb(keep: Note, drop: Note) -> Edit:
    known = {link_id(url) for url in own_addresses(keep)}
    urls = [*keep.items("urls"), *(url for url in own_addresses(drop) if link_id(url) not in known)]
    fields: dict[str, object] = {
        "tags": merge_tags(keep.tags, drop.tags),
        "remark": merge_remarks(keep.get("remark"), drop.get("remark")) or None,
        "urls": urls or None,
        **{key: list(dict.fromkeys([*keep.items(key), *drop.items(key)])) or None for key in _LINK_KEYS},
        "private": keep.is_private or drop.is_private or None,
    }
    additions = []
    if not drop.is_untouched:
        additions += [f"## {escape(drop.title)}"] * (drop.title != keep.title) + [drop.body]
        if keep.awaits_content and not drop.awaits_content:
            fields |= {"status": None, "error": None}
    for key in [key for key in drop.front.spans if key not in _OWN_KEYS]:
        if key not in keep.front.spans:
            fields[key] = drop.front.verbatim(key)
        elif keep.front.verbatim(key).split() != drop.front.verbatim(key).split():
            additions.append(fenced(drop.front.verbatim(key), "yaml"))
    additions = [addition for addition in additions if addition not in keep.body]
    return Edit(fields, "\n\n".join([keep.body, *additions]) if additions else None)
