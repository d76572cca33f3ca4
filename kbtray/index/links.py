"""This module finds the file that one of Obsidian's `[[links]]` or `![[images]]` leads to."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from kbtray.index.storage.store import IndexStore
from kbtray.vault import listing
from kbtray.vault.linked_folders import LinkedFolders


def resolve_link(root: Path, store: IndexStore, name: str, from_path: str) -> str | None:
    """Return the path in the vault that the text between the brackets names, or None if there is none.

    It is tried as a path, as a file name, and as a title or alias. Of several files, the nearest to `from_path`
    wins.
    """
    target = name.partition("|")[0].partition("#")[0].strip().rstrip("\\")
    if not target:
        return from_path
    folder = posixpath.dirname(from_path)
    for base in (folder, ""):
        for suffix in (".md", ""):
            path = posixpath.normpath(posixpath.join(base, target.lstrip("/") + suffix))
            if _is_inside(root, path):
                return path
    sql = "SELECT path FROM docs WHERE instr(lower('/' || path || '/'), lower(?))"
    found = store.db.column(sql, f"/{target.removesuffix('.md')}.md/")
    if not found and posixpath.splitext(target)[1]:
        found = [path for path in _files(root) if f"/{path}".lower().endswith(f"/{target.lower()}")]
    if not found:
        sql = """SELECT path FROM docs WHERE title = ?1 COLLATE NOCASE
            OR id IN (SELECT id FROM facets WHERE name = 'alias' AND value = ?1 COLLATE NOCASE)"""
        found = store.db.column(sql, target)
    inside = sorted(path for path in found if _is_inside(root, path))
    return min(inside, key=lambda path: posixpath.relpath(path, folder or ".").count("/"), default=None)


def _is_inside(root: Path, path: str) -> bool:
    file = root / path
    try:
        return not listing.is_hidden(path) and file.is_file() and bool(LinkedFolders(root).path_of(file))
    except (OSError, ValueError):
        return False


def _files(root: Path) -> Iterator[str]:
    for start in ("", *LinkedFolders(root).targets):
        for folder, folders, names in os.walk(root / start):
            prefix = Path(folder).relative_to(root).as_posix()
            folders[:] = [name for name in folders if not listing.is_hidden(name)]
            yield from (f"{prefix}/{name}".removeprefix("./") for name in names)
