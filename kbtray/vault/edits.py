"""The ways in which a note may change. None of them overwrites what the user wrote."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from urllib.parse import quote

from kbtray.errors import KbtrayError
from kbtray.text.folding import one_line, printable
from kbtray.vault.note import FAILED, REVIEW, Draft, Edit, Note, content_hash
from kbtray.vault.store import Vault

NEW_VERSION_SUFFIX = ".new-version.md"


def write_content(vault: Vault, path: str, draft: Draft) -> Note:
    """Give a note its content, for the first time or anew. `draft.fields` may set `status`; else it is cleared."""
    title = one_line(draft.title)
    fields = {"status": None, "error": None, **draft.fields}
    body = printable(draft.body)
    is_new_version = False

    def change(note: Note) -> Edit:
        nonlocal is_new_version
        is_new_version = False
        if note.is_untouched:
            return Edit({"title": title, **fields, "content_hash": content_hash(title, body)}, body)
        if note.front.is_broken:
            return Edit(body=_appended(note.body, body))
        if note.awaits_content:
            return Edit(fields, _appended(note.body, body))
        is_new_version = note.get("content_hash") != content_hash(title, body)
        return Edit()

    with vault.locked():
        note = vault.read(path)
        # Renaming comes first: after a crash between the two steps, the job is still there to do the second.
        if note.awaits_content or (note.status == REVIEW and fields["status"] != REVIEW):
            note = _rename(vault, note, title, str(fields["status"]))
        note = vault.edit(note.path, change)
        if is_new_version:
            _write_new_version(vault, note, Draft(title, body))
        return note


def swap_text(vault: Vault, path: str, swaps: dict[str, str]) -> Note:
    """Replace addresses in the body."""
    pattern = re.compile("|".join(map(re.escape, sorted(swaps, key=len, reverse=True))))
    return _change_body(vault, path, lambda body: pattern.sub(lambda m: swaps[m[0]], body) if swaps else body)


def append_content(vault: Vault, path: str, markdown: str) -> Note:
    """Add late content, once, below whatever is there."""
    return _change_body(vault, path, lambda body: _appended(body, printable(markdown)))


def mark_failed(vault: Vault, path: str, cause: str) -> Note:
    return vault.edit(
        path, lambda note: Edit({"status": FAILED, "error": cause} if note.awaits_content else {})
    )


def annotate(vault: Vault, path: str, tags: Sequence[str] = (), remark: str = "") -> Note:
    """Add tags and a remark to those that the note has."""

    def change(note: Note) -> Edit:
        fields: dict[str, object] = {}
        if (merged := merge_tags(note.tags, tags)) != note.tags:
            fields["tags"] = merged
        if (joined := merge_remarks(note.get("remark"), remark)) != note.get("remark"):
            fields["remark"] = joined
        return Edit(fields)

    return vault.edit(path, change)


def accept_review(vault: Vault, path: str) -> Note:
    """The user has decided to keep a short page."""
    with vault.locked():
        note = vault.read(path)
        if note.status == REVIEW:
            note = _rename(vault, note, note.title, "")
        return vault.edit(note.path, lambda note: Edit({"status": None} if note.status == REVIEW else {}))


def merge_tags(existing: Sequence[str], added: Iterable[str]) -> list[str]:
    # Obsidian's tags have no spaces.
    tidy = ("-".join(one_line(tag).lstrip("#").split()) for tag in added if tag not in existing)
    return [*existing, *(tag for tag in dict.fromkeys(tidy) if tag and tag not in existing)]


def merge_remarks(existing: str, added: str) -> str:
    added = printable(added).strip()
    return (
        existing if f"\n{added}\n" in f"\n{existing}\n" or not added else f"{existing}\n{added}".lstrip("\n")
    )


def new_version_of(path: str) -> str:
    return path.removesuffix(".md") + NEW_VERSION_SUFFIX


def relative_link(from_path: str, to_path: str) -> str:
    """The target to write in a Markdown link from one file of the vault to another."""
    relative = posixpath.relpath(to_path, posixpath.dirname(from_path) or ".")
    return re.sub(r"[\s()<>#?%]", lambda match: quote(match[0], safe=""), relative)


def repair_links(vault: Vault, note: Note, old_path: str) -> None:
    """kbtray's own links are mutual: `links` lists the ids of the notes that link to this one."""
    for other in filter(None, map(vault.find, note.items("links"))):
        old, new = relative_link(other.path, old_path), relative_link(other.path, note.path)
        with suppress(KbtrayError):  # a link is not worth failing the capture for
            swap_text(vault, other.path, {f"]({old})": f"]({new})"})


def relabel_links(vault: Vault, note: Note, old: str, new: str) -> None:
    """Change the end of the label of kbtray's own links to this note, in notes that the user has not edited."""

    def change(other: Note) -> Edit:
        target = f"]({relative_link(other.path, note.path)})"
        body = other.body.replace(old + target, new + target)
        if body == other.body or not other.is_untouched:
            return Edit()
        return Edit({"content_hash": content_hash(other.get("title"), body)}, body)

    for other in filter(None, map(vault.find, note.items("links"))):
        with suppress(KbtrayError):
            vault.edit(other.path, change)


def _change_body(vault: Vault, path: str, changed: Callable[[str], str]) -> Note:
    """A note that the user had not edited still counts as unedited."""

    def change(note: Note) -> Edit:
        if (body := changed(note.body)) == note.body:
            return Edit()
        fields = {"content_hash": content_hash(note.get("title"), body)} if note.is_untouched else {}
        return Edit(fields, body)

    return vault.edit(path, change)


def _rename(vault: Vault, note: Note, title: str, status: str) -> Note:
    """Unless it has been moved already: by the user, or by a try that was cut short before the links."""
    old_home = vault.home_of(note, note.title, note.status)
    if note.path == old_home:
        note = vault.move(note, vault.home_of(note, title, status))
    if note.path != old_home:
        repair_links(vault, note, old_home)
    return note


def _appended(body: str, addition: str) -> str:
    return body if addition.strip() in body else f"{body}\n\n{addition}"


def _write_new_version(vault: Vault, note: Note, draft: Draft) -> None:
    path = new_version_of(note.path)
    fields = {"title": draft.title, "source": note.source or None, "private": note.is_private or None}
    fresh = Edit({**fields, "content_hash": content_hash(draft.title, draft.body)}, draft.body)
    if (vault.root / path).exists():
        vault.edit(
            path, lambda old: fresh if old.is_untouched else Edit(body=_appended(old.body, draft.body))
        )
    else:
        vault.write_new(path, Note(path, "").edited(fresh))
