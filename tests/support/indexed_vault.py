"""Notes written as files, indexed and searched inside the test's own process."""

import contextlib
import hashlib
import json
from pathlib import PurePosixPath

import psutil

from kbtray.index.job_kinds import EmbedOrder, IndexOrder


def captured(name, body, **fields):
    """The text of a note as kbtray would have saved it."""
    note_id = hashlib.sha256(name.encode()).hexdigest()[:16]
    fields = {"id": note_id, "title": name, "type": "web", "collected_at": "2026-05-10T12:00:00", **fields}
    lines = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    return f"---\n{lines}---\n\n{body}\n"


def model_processes(kb):
    """The model's processes that this test has started."""
    found = []
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            if "serve-model" in child.cmdline():
                found.append(child)
    return found


class IndexedVault:
    def __init__(self, kb):
        self.kb = kb
        self.app = kb.app
        self.app.vault.layout.check()
        self.indexer = kb.app.indexer
        self.searcher = self.indexer.searcher

    def put(self, **notes):
        """`put(a="text")` writes `a.md`."""
        for name, text in notes.items():
            self.kb.write(f"{name}.md", text)
        self.sync()

    def sync(self, rebuild=False):
        self.indexer.sync(IndexOrder(rebuild=rebuild), after_scan=lambda: None)
        if self.searcher.has_model:
            self.indexer.embed(EmbedOrder())

    def ranked(self, query, mode="keyword", limit=1000):
        return [PurePosixPath(hit.path).stem for hit in self.searcher.search(query, limit, mode).hits]

    def found(self, query, mode="keyword"):
        return set(self.ranked(query, mode))

    def doc_ids(self):
        """A note gets a new one each time that it is indexed."""
        rows = self.indexer.store.db.rows("SELECT path, id FROM docs")
        return {PurePosixPath(path).stem: doc_id for path, doc_id in rows}
