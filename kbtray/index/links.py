"""Where Obsidian's `[[links]]` and `![[images]]` lead."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from kbtray.index.storage.store import IndexStore
from kbtray.vault import listing
from kbtray.vault.linked_folders import LinkedFolders


def resolve_link(root: Path, store: IndexStore, name: str, from_path: str) -> str | None:
    """The path in the vault for what stands between the brackets. Of several, the nearest to `from_path`."""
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
    found = [path for (path,) in store.db.rows(sql, f"/{target.removesuffix('.md')}.md/")]
    if not found and posixpath.splitext(target)[1]:
        found = [path for path in _files(root) if f"/{path}".lower().endswith(f"/{target.lower()}")]
    if not found:
        sql = """SELECT path FROM docs WHERE title = ?1 COLLATE NOCASE
            OR id IN (SELECT id FROM facets WHERE name = 'alias' AND value = ?1 COLLATE NOCASE)"""
        found = [path for (path,) in store.db.rows(sql, target)]
    inside = (path for path in found if _is_inside(root, path))
    return min(
        inside, key=lambda path: (posixpath.relpath(path, folder or ".").count("/"), path), default=None
    )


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
