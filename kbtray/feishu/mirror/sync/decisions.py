"""Decides what to read and where it belongs. Touches nothing."""

from msgspec.structs import replace

from kbtray.feishu.mirror.model import ALONE, DocumentRecord, ListedDocument

# A modification time can lag behind the edit, and has only whole seconds.
OVERLAP_SECONDS = 600
_EMBED_SECONDS = 86400
# For a short document with nothing embedded.
CALLS = {"docx": 2, "sheet": 2, "bitable": 3, "file": 1}


def merged(old: ListedDocument, new: ListedDocument) -> ListedDocument:
    """A document can be reached by several addresses. It keeps the fullest of their places."""
    facts = {
        "title": new.title or old.title,
        "owner": new.owner or old.owner,
        "modified": new.modified,
        "absence": new.absence,
    }
    is_same_place = new.parent == old.parent
    # A page that was saved alone joins the tree that lists it, and is no longer asked for by itself.
    is_homeless = old.absence or (old.root.endswith(ALONE) and not new.is_shortcut)
    if new.root == old.root or not old.folders or (is_homeless and new.folders):
        takes_over = True
    elif not new.folders or new.is_shortcut:
        takes_over = False
    else:
        takes_over = old.is_shortcut or not is_same_place or len(new.folders) > len(old.folders)
    return replace(new if takes_over else old, **facts)


def is_due(
    entry: ListedDocument, card: DocumentRecord, checked_at: float, now: float, *, is_asked: bool
) -> bool:
    """Whether the document's revision must be looked at. `entry` is already merged with the card's."""
    old = card.entry
    if old.absence:
        return not entry.absence
    if entry.absence or not entry.modified or entry.modified != old.modified:
        return True
    if entry.title != old.title or entry.modified > checked_at - OVERLAP_SECONDS:
        return True
    return card.has_embeds and (is_asked or now - checked_at > _EMBED_SECONDS)
