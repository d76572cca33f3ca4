"""This module exports mirrored documents as files that can be used without the vault."""

import posixpath
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.mirror.model import Block
from kbtray.feishu.mirror.render.inline import destination
from kbtray.feishu.mirror.reports.mirrored_documents import MirroredDocument
from kbtray.feishu.mirror.storage.notes import FOLDER
from kbtray.feishu.mirror.storage.store import MirrorStore
from kbtray.feishu.note_text import linked_path
from kbtray.storage.atomic import storage_errors
from kbtray.text.markdown import escape
from kbtray.vault.edits import relative_link

_SUFFIXES = {"markdown": ".md", "text": ".txt", "json": ".json"}
_MARK = ".kbtray-export"  # This file marks a folder as an earlier export, which may be written over.
_TARGET = re.compile(r"\]\(([^\s()<>:]+)\)")
_MOST_INDENT = 10


def export(
    store: MirrorStore, documents: Iterable[MirroredDocument], form: str, folder: Path
) -> Iterator[Path]:
    """Write each document into `folder` as "markdown", "text" or "json", and yield each file once it is written."""
    documents = list(documents)
    _prepare_folder(store, folder)
    names = {each.note.path: _name_of(store, each, form) for each in documents}
    urls = {record.path: record.entry.url for record in store.archive.records()}
    for document in documents:
        file = folder / names[document.note.path]
        with storage_errors(folder):
            if form == "markdown":
                text = _as_markdown(store, document, folder, names, urls)
            elif form == "text":
                text = as_text(document)
            else:
                text = msgspec.json.format(msgspec.json.encode(as_json(store, document))).decode()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(f"{text}\n".encode())
        yield file


def as_text(document: MirroredDocument) -> str:
    """Return a document as plain text, with its lists indented."""
    lines, list_depths = [document.record.entry.title, ""], list[int]()
    for block in document.blocks:
        list_depths = [depth for depth in list_depths if depth < block.depth]
        if block.type != "page" and block.text.strip():
            lines.append("  " * min(len(list_depths), _MOST_INDENT) + _marker(block) + block.text)
        if _marker(block) and len(list_depths) < _MOST_INDENT:
            list_depths.append(block.depth)
    return "\n".join(lines)


def _marker(block: Block) -> str:
    if block.type == "todo":
        return "[x] " if block.attributes.get("done") else "[ ] "
    return "- " if block.type in ("bullet", "ordered") else ""


def as_json(store: MirrorStore, document: MirroredDocument) -> dict[str, Any]:
    record, entry = document.record, document.record.entry
    return {
        "id": record.note_id,
        "doc_id": entry.token,
        "type": entry.kind,
        "title": entry.title,
        "url": entry.url,
        "path": str(store.vault.root / document.note.path),
        "folders": entry.folders,
        "owner": record.owner,
        "modified_at": document.modified_at and document.modified_at.isoformat(),
        "revision": record.revision,
        "state": entry.absence or "ok",
        "tags": document.note.tags,
        "blocks": [
            msgspec.to_builtins(msgspec.structs.asdict(block)) | {"order": order, "text": block.text}
            for order, block in enumerate(document.blocks)
        ],
    }


def _prepare_folder(store: MirrorStore, folder: Path) -> None:
    """Make the folder, and refuse one that is in the vault or holds anything but an earlier export."""
    if folder.resolve().is_relative_to(store.vault.root.resolve()):
        raise KbtrayError(tr("Export to a folder outside the vault, or each note would be in it twice."))
    with storage_errors(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        has_files = any(not entry.name.startswith(".") for entry in folder.iterdir())
        if has_files and not (folder / _MARK).exists():
            message = tr("{folder} already has files in it. Choose a new or empty folder.", folder=folder)
            raise KbtrayError(message)
        (folder / _MARK).touch()


def _name_of(store: MirrorStore, document: MirroredDocument, form: str) -> str:
    home = document.record.home.removeprefix(store.vault.layout.place(f"{FOLDER}/"))
    return home.removesuffix(".md") + _SUFFIXES[form]


def _as_markdown(
    store: MirrorStore, document: MirroredDocument, folder: Path, names: dict[str, str], urls: dict[str, str]
) -> str:
    """Return the note as the user has it, and copy its attachments.

    A link to a document that is not part of the export leads to Feishu again.
    """
    note, vault = document.note, store.vault

    def carried_over(match: re.Match[str]) -> str:
        path = linked_path(note.path, match[1])
        if posixpath.dirname(path) == vault.layout.place("attachments") and (vault.root / path).is_file():
            name = f"attachments/{PurePosixPath(path).name}"
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(vault.root / path, folder / name)
        elif path in names:
            name = names[path]
        else:
            return f"]({destination(urls[path])})" if path in urls else match[0]
        return f"]({relative_link(names[note.path], name)})"

    return f"# {escape(note.title)}\n\n{_TARGET.sub(carried_over, note.body)}"
