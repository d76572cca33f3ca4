"""This module manages the templates in the vault's `.kbtray/templates/`.

kbtray's own templates follow its version and language until the user edits them. A log in that folder holds the hash
of each text that kbtray has put there, which is how an unedited one is recognised.
"""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import current_language, tr
from kbtray.core.paths import RESOURCES
from kbtray.recall.periods import MONTH, WEEK, RequestError
from kbtray.storage.atomic import storage_errors, write_atomic
from kbtray.text.decoding import decode
from kbtray.text.folding import one_line
from kbtray.vault.note import Note
from kbtray.vault.store import Vault

TOPIC = "topic"
_OWN_ORDER = ("weekly", "monthly", "points", "brief", "todos")
_FOLDER = "templates"
_SHIPPED_LOG = ".shipped"
_LARGEST = 200_000


@dataclass(frozen=True)
class Template:
    """A Template is a Markdown file from which one kind of digest is made. Its `kind` is the file's name."""

    kind: str
    file: Path
    note: Note
    is_kbtrays_own: bool  # It is as shipped, so it needs no sandbox.

    @property
    def name(self) -> str:
        return one_line(self.note.get("name")) or self.kind

    @property
    def about(self) -> str:
        """Return what its digests cover: a topic, a week or a month."""
        return self.note.get("about") or TOPIC

    def check(self) -> None:
        if self.note.front.is_broken:
            message = tr("The front matter of {file} is not valid YAML. Please correct it.", file=self.file)
            raise KbtrayError(message)
        if self.about not in (TOPIC, WEEK, MONTH):
            raise KbtrayError(tr("In {file}, `about` must be topic, week or month.", file=self.file))
        if not self.note.body.strip():
            raise KbtrayError(tr("The template {file} is empty.", file=self.file))
        if len(self.note.text) > _LARGEST:
            raise KbtrayError(tr("{file} is too long for a template.", file=self.file))


def folder_of(vault: Vault) -> Path:
    """Return the folder of templates, after bringing kbtray's own in it up to date."""
    vault.layout.check()
    folder = vault.layout.own_folder / _FOLDER
    with storage_errors(folder):
        shipped = _shipped(folder)
        for original in _originals().glob("*.md"):
            text, file = _text(original), folder / original.name
            present = _text(file) if file.exists() else None
            if present is None or (present != text and _hash(present) in shipped):
                shipped = list(dict.fromkeys([*shipped, _hash(text)]))
                write_atomic(folder / _SHIPPED_LOG, "\n".join(shipped).encode())
                write_atomic(file, text.encode())
    return folder


def offered(vault: Vault | None) -> list[Template]:
    """Return kbtray's own templates, and then the user's. This writes nothing."""
    own = {file.stem: _text(file) for file in _originals().glob("*.md")}
    texts, folder = dict(own), vault.layout.own_folder / _FOLDER if vault else _originals()
    with storage_errors(folder):
        shipped = _shipped(folder)
        for file in folder.glob("[!.]*.md"):
            # An unedited copy under another name is a new kind, though its text is kbtray's.
            if file.is_file() and (_hash(text := _text(file)) not in shipped or file.stem not in own):
                texts[file.stem] = text
    return [
        Template(kind, folder / f"{kind}.md", Note(kind, texts[kind]), texts[kind] in own.values())
        for kind in sorted(texts, key=lambda kind: ((*_OWN_ORDER, kind).index(kind), kind))
    ]


def find_template(vault: Vault, kind: str) -> Template:
    """Return the template of this kind, or raise an error that says what is wrong with it."""
    folder_of(vault)
    templates = {each.kind: each for each in offered(vault)}
    if kind not in templates:
        kinds = ", ".join(templates)
        message = tr("There is no template called {kind}. Choose from: {kinds}.", kind=kind, kinds=kinds)
        raise RequestError(message)
    templates[kind].check()
    return templates[kind]


def _shipped(folder: Path) -> list[str]:
    """Return the hashes of the texts that kbtray has put into the folder."""
    log = folder / _SHIPPED_LOG
    return log.read_text("utf-8", "replace").split() if log.exists() else []


def _originals() -> Path:
    return RESOURCES / "templates" / current_language()


def _text(file: Path) -> str:
    """Read a template, without the spaces after a tag that would make Jinja leave a blank line."""
    return re.sub(r"(?<=%\})[ \t]+\n", "\n", "\n".join(decode(file.read_bytes())[0].splitlines()) + "\n")


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
