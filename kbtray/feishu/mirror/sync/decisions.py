"""This module decides whether a document must be read, and where it belongs. It does no I/O."""

from msgspec.structs import replace

from kbtray.feishu.mirror.model import ALONE, DocumentRecord, ListedDocument

OVERLAP_SECONDS = 600  # A modification time can lag behind the edit, and has only whole seconds.
_EMBED_SECONDS = 86400
CALLS = {"docx": 2, "sheet": 2, "bitable": 3, "file": 1}  # Reading a short one takes so many calls.


def merged(old: ListedDocument, new: ListedDocument) -> ListedDocument:
    """Combine two listings of a document, which several addresses may reach.

    The result has the newest facts, and whichever place tells more.
    """
    is_same_place = new.parent == old.parent
    # A page that was saved alone joins the tree that lists it, and is no longer asked for by itself.
    needs_place = old.absence or (old.root.endswith(ALONE) and not new.is_shortcut)
    if new.root == old.root or not old.folders or (needs_place and new.folders):
        takes_over = True
    elif not new.folders or new.is_shortcut:
        takes_over = False
    else:
        takes_over = old.is_shortcut or not is_same_place or len(new.folders) > len(old.folders)
    place = new if takes_over else old
    title, owner = new.title or old.title, new.owner or old.owner
    return replace(
        place,
        title=title,
        owner=owner,
        modified=new.modified,
        absence=new.absence,
        is_incomplete=new.is_incomplete,
    )


def is_due(
    entry: ListedDocument, record: DocumentRecord, checked_at: float, now: float, *, is_asked: bool
) -> bool:
    """Say whether the document's revision must be looked at. `entry` must already be merged with the record's."""
    old = record.entry
    if old.absence:
        return not entry.absence
    if old.is_incomplete or entry.absence or not entry.modified or entry.modified != old.modified:
        return True
    if entry.title != old.title or entry.modified > checked_at - OVERLAP_SECONDS:
        return True
    return record.has_embeds and (is_asked or now - checked_at > _EMBED_SECONDS)
