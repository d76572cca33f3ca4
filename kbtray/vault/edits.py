"""This module has the changes that kbtray makes to a note. None of them overwrites what the user wrote."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from kbtray.core.errors import KbtrayError
from kbtray.text.folding import one_line, printable
from kbtray.text.highlighting import changed_under_highlights, with_highlights
from kbtray.text.highlights import highlights_in, without_highlights
from kbtray.vault.aliases import alias_for, with_alias
from kbtray.vault.fields import as_users_title, changes_for, has_fingerprint, is_kbtrays, tag_name
from kbtray.vault.note import FAILED, REVIEW, Draft, Edit, Note, content_hash
from kbtray.vault.note import NEW_VERSION_SUFFIX as NEW_VERSION_SUFFIX
from kbtray.vault.relative_links import relative_link as relative_link
from kbtray.vault.rewriting import check_valid
from kbtray.vault.store import Vault

_TEXT_KEYS = (
    *("keywords", "author", "published", "summary", "suggested_tags"),
    *("type", "file", "attachment", "text_from", "kept_little"),
)


def write_content(vault: Vault, path: str, draft: Draft) -> Note:
    """Give a note its content, for the first time or anew. Its status is cleared, unless `draft.fields` sets one.

    - A text that the user has not edited is replaced, and kept as an earlier version. Its highlights carry over.
    - If the user wrote in the note before it had content, or broke its front matter, the content is appended.
    - Any other edited note keeps its text, and different content goes into a `.new-version.md` file beside it.
    """
    title = one_line(draft.title)
    is_new_version = False

    def offered(note: Note) -> dict[str, object]:
        fields = {"status": None, "error": None, **draft.fields}
        has_users_words = note.highlights or not note.is_untouched
        if fields["status"] == REVIEW and (has_users_words or not is_kbtrays(note.front, "status")):
            fields["status"] = None  # Review would hide the user's own words from a search.
        return fields

    def change(note: Note) -> Edit:
        nonlocal is_new_version
        is_new_version = False
        own_title, body = title_for(note, title), vault.relinked(printable(draft.body), note.path)
        if note.is_untouched:
            if _replaces_text(note, own_title, body):
                vault.versions.keep(note)
            fields = changes_for(note.front, offered(note), own_title)
            return Edit({**fields, "content_hash": content_hash(own_title, body)}, _carried_over(note, body))
        if note.front.is_broken:
            return Edit(body=_appended(note.body, body))
        if note.awaits_content or note.has_only_its_link:
            return Edit(changes_for(note.front, offered(note), own_title), _appended(note.body, body))
        same_text = (content_hash(title, body), content_hash(own_title, body))
        is_new_version = note.get("content_hash") not in same_text
        guards = {key: draft.fields[key] for key in ("private", "text_from") if draft.fields.get(key)}
        return Edit(changes_for(note.front, guards))

    with vault.locked():
        note = vault.read(path)
        status = str(offered(note)["status"])
        # Renaming comes first: after a crash between the two steps, the job is still there to do the second.
        if note.awaits_content or note.has_only_its_link or (note.status == REVIEW and status != REVIEW):
            note = _rename(vault, note, title_for(note, title), status)
        note = vault.edit(note.path, change)
        if is_new_version:
            _write_new_version(vault, note, Draft(title, vault.relinked(printable(draft.body), note.path)))
        return note


def title_for(note: Note, offered: str) -> str:
    """Return the title that a note should have when kbtray offers this one. A title that is the user's stays."""
    own = note.get("title")
    if note.is_titled_by_address:
        return offered
    if has_fingerprint(note.front, "title"):
        return offered if is_kbtrays(note.front, "title") else own
    # The note still has its first title. A bookmark's title is the user's, unless it is the page's title cut short.
    is_bookmarks = note.get("via") == "import" and not offered.startswith(own.rstrip(".… "))
    return own if is_bookmarks or not note.is_untouched else offered


def restore_content(vault: Vault, path: str, earlier: Note) -> Note:
    """Give a note an earlier text, at the user's request. The text that it has now is kept as a version too."""
    described = {key: earlier.front.values.get(key) for key in _TEXT_KEYS}

    def change(note: Note) -> Edit:
        vault.versions.keep(note)
        title = title_for(note, earlier.get("title"))
        # Its own highlights were carried over when it was replaced, so the user has removed any that are gone.
        body = vault.relinked(earlier.bare_body, note.path)
        written = content_hash(title, body) if earlier.is_untouched else earlier.get("content_hash")
        return Edit(
            {**changes_for(note.front, described, title), "content_hash": written}, _carried_over(note, body)
        )

    return vault.edit(path, change)


def offer_fields(vault: Vault, path: str, offered: Mapping[str, object]) -> Note:
    """Write values that kbtray has worked out, wherever the user has not written their own."""
    return vault.edit(
        path, lambda note: Edit({} if note.front.is_broken else changes_for(note.front, offered))
    )


def swap_text(vault: Vault, path: str, swaps: dict[str, str]) -> Note:
    """Replace each key of `swaps` in the body with its value, such as an image's address with its saved path."""
    pattern = re.compile("|".join(map(re.escape, sorted(swaps, key=len, reverse=True))))
    return change_body(vault, path, lambda body: pattern.sub(lambda m: swaps[m[0]], body) if swaps else body)


def append_content(vault: Vault, path: str, markdown: str) -> Note:
    """Add late content at the end of the body, unless the body already has it."""
    return change_body(vault, path, lambda body: _appended(body, printable(markdown)))


def relink_attachments(vault: Vault, path: str) -> Note:
    """Repair a note's links to attachments, after it or some of its text has come from a folder of another depth."""
    return change_body(vault, path, lambda body: vault.relinked(body, path))


def mark_failed(vault: Vault, path: str, cause: str) -> Note:
    """Record why a note's content could not be had. A note that already has content is left alone."""

    def change(note: Note) -> Edit:
        failure = {"status": FAILED, "error": cause}
        return Edit(changes_for(note.front, failure)) if note.awaits_content else Edit()

    return vault.edit(path, change)


def annotate(
    vault: Vault,
    path: str,
    tags: Sequence[str] = (),
    remark: str = "",
    *,
    untags: Sequence[str] = (),
    title: str = "",
    private: bool | None = None,
    read: bool | None = None,
    starred: bool | None = None,
) -> Note:
    """Make the user's changes to any note. Tags and a remark are added to those that it has."""
    unwanted = {name.casefold() for tag in untags for name in (tag.removeprefix("#"), tag_name(tag))}

    def change(note: Note) -> Edit:
        fields = changes_for(note.front, {"tags": tags, "remark": printable(remark).strip()})
        wanted = fields.get("tags", note.items("tags"))
        assert isinstance(wanted, list)
        if (kept := [tag for tag in wanted if tag.removeprefix("#").casefold() not in unwanted]) != wanted:
            fields["tags"] = kept
        if one_line(title):
            fields |= _retitled(note, one_line(title))
        if private is False or (private and not note.is_private):
            fields |= dict.fromkeys(note.front.private_keys or ["private"], private)
        if read and (note.is_unread or not note.get("read")):
            fields["read"] = True
        elif read is False and not note.is_unread:
            fields["read"] = None if note.id else False  # A capture is unread without the key.
        if starred is not None and starred != note.is_starred:
            fields["starred"] = starred or None
        if untags or private or read is not None or starred is not None:
            check_valid(note.front)  # Broken front matter would otherwise seem to need no change.
        return Edit(fields)

    note = vault.edit(path, change)
    if private and note.kind == "feishu_message":  # Its words were copied into the articles that it links to.
        for article in filter(None, map(vault.find, note.items("links"))):
            if article.may_hold_message_words:
                offer_fields(vault, article.path, {"private": True})
    return note


def accept_review(vault: Vault, path: str) -> Note:
    """Take a short page out of review, because the user has decided to keep it."""
    with vault.locked():
        note = vault.read(path)
        if note.status == REVIEW:
            note = _rename(vault, note, note.title, "")
        return vault.edit(note.path, lambda note: Edit({"status": None} if note.status == REVIEW else {}))


def new_version_of(path: str) -> str:
    return path.removesuffix(".md") + NEW_VERSION_SUFFIX


def move_note(vault: Vault, note: Note, path: str) -> Note:
    """Move a capture to a path of kbtray's choosing, and keep the links in it and to it right."""
    with vault.locked():
        moved = vault.move(note, path)
        return _settle(vault, moved, note.title, note.status, [note.path]) if moved.path == path else moved


def repair_links(vault: Vault, note: Note, old_path: str) -> None:
    """Point kbtray's own links to a moved note at its new path.

    Such links are mutual, so the note's `links` has the ids of all the notes that link to it.
    """
    for other in filter(None, map(vault.find, note.items("links"))):
        old, new = relative_link(other.path, old_path), relative_link(other.path, note.path)
        with suppress(KbtrayError):  # A stale link is no reason to fail the capture.
            swap_text(vault, other.path, {f"]({old})": f"]({new})"})


def relabel_links(vault: Vault, note: Note, old: str, new: str) -> None:
    """Change the end of the label of kbtray's own links to this note, in notes that the user has not edited."""

    def change(other: Note) -> Edit:
        target = f"]({relative_link(other.path, note.path)})"
        body = changed_under_highlights(other.body, lambda text: text.replace(old + target, new + target))
        if body == other.body or not other.is_untouched:
            return Edit()
        return Edit({"content_hash": content_hash(other.get("title"), body)}, body)

    for other in filter(None, map(vault.find, note.items("links"))):
        with suppress(KbtrayError):
            vault.edit(other.path, change)


def _replaces_text(note: Note, title: str, body: str) -> bool:
    return not note.has_only_its_link and (not _has_text(note, body) or note.get("title") != title)


def _has_text(note: Note, body: str) -> bool:
    return note.bare_body == without_highlights(body).strip("\n")


def _carried_over(note: Note, body: str) -> str:
    """Return a new body with the note's highlights. The same text again leaves them exactly as they are."""
    return note.body if _has_text(note, body) else with_highlights(body, note.highlights)


def _retitled(note: Note, title: str) -> dict[str, object]:
    """Return the changes that set the user's title. An unedited text stays unedited, so it can still be replaced."""
    if not note.id:
        return {} if title == note.get("title") else {"title": title}
    fields = as_users_title(note.front, title)
    return {**fields, "content_hash": content_hash(title, note.body)} if note.is_untouched else fields


def change_body(vault: Vault, path: str, changed: Callable[[str], str]) -> Note:
    """Change the body on kbtray's behalf, so that a note that the user had not edited still counts as unedited."""

    def change(note: Note) -> Edit:
        if (body := changed_under_highlights(note.body, changed)) == note.body:
            return Edit()
        fields = {"content_hash": content_hash(note.get("title"), body)} if note.is_untouched else {}
        return Edit(fields, body)

    return vault.edit(path, change)


def _rename(vault: Vault, note: Note, title: str, status: str) -> Note:
    """Move the note to where its new title and status belong, unless it has already left its old place.

    The user may have moved it. So may an earlier try that was cut short, which is why links are repaired either
    way.
    """
    places = vault.places
    if places.is_at_home(note):
        moved = vault.move(note, places.home_of(note, title, status))
        places.remove_empty_folders(note.path)
        return _settle(vault, moved, title, status, [note.path])
    old_homes = places.likely_homes(note, note.title, note.status)
    old_homes = [path for path in old_homes if not (vault.root / path).exists()]
    if note.path in places.likely_homes(note, title, status):
        return _settle(vault, note, title, status, old_homes)
    for path in old_homes:
        repair_links(vault, note, path)
    return note


def _settle(vault: Vault, note: Note, title: str, status: str, old_paths: Sequence[str]) -> Note:
    """Finish a move: repair the links to the note and in it, and record its path. It is safe to repeat."""

    def record_path(note: Note) -> Edit:
        changes = {} if note.front.is_broken else vault.places.arrival_changes(note, title, status)
        return Edit(changes and with_alias(note.front, changes, alias_for(title, note.path, note.source)))

    for path in old_paths:
        if path != note.path:
            repair_links(vault, note, path)
    if vault.relinked(note.body, note.path) != note.body:
        note = relink_attachments(vault, note.path)
    return vault.edit(note.path, record_path) if record_path(note).fields else note


def _appended(body: str, addition: str) -> str:
    """Return the body with the addition at the end of its text, which is ahead of any quoted highlights."""
    if without_highlights(addition).strip() in (bare := without_highlights(body)):
        return body
    return with_highlights(f"{bare}\n\n{addition}", highlights_in(body))


def _write_new_version(vault: Vault, note: Note, draft: Draft) -> None:
    """Write the content into the file beside an edited note. If the user has edited that file too, append to it."""
    path = new_version_of(note.path)
    fields = {"title": draft.title, "source": note.source or None, "private": note.is_private or None}
    fresh = Edit({**fields, "content_hash": content_hash(draft.title, draft.body)}, draft.body)
    if not (vault.root / path).exists():
        vault.write_new(path, Note(path, "").edited(fresh))
        return

    def change(old: Note) -> Edit:
        if old.front.is_broken:
            return Edit(body=_appended(old.body, draft.body))
        marks = changes_for(old.front, {"private": note.is_private})
        if not old.is_untouched:
            return Edit(marks, _appended(old.body, draft.body))
        if _replaces_text(old, draft.title, draft.body):
            vault.versions.keep(old)
        renewed = {**marks, "title": draft.title, "content_hash": fresh.fields["content_hash"]}
        return Edit(renewed, _carried_over(old, draft.body))

    vault.edit(path, change)
