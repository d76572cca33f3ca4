"""This module keeps the parsed documents and the state of the sync in SQLite. `replay` can rebuild them."""

from collections.abc import Collection, Sequence
from pathlib import Path

import msgspec

from kbtray.core.events import Events
from kbtray.feishu.mirror.model import Block, DocumentRecord, Run
from kbtray.storage.database import Database

_VERSION = 1
_SCHEMA = """
CREATE TABLE documents (
    token TEXT PRIMARY KEY, node TEXT, kind TEXT, title TEXT, url TEXT, owner TEXT, modified INTEGER,
    note_id TEXT, path TEXT, absence TEXT, revision INTEGER, digest TEXT);
CREATE INDEX documents_by_node ON documents (node);
CREATE TABLE blocks (
    document TEXT, position INTEGER, id TEXT, parent TEXT, type TEXT, depth INTEGER, text TEXT,
    runs TEXT, attributes TEXT, cells TEXT, problem TEXT, PRIMARY KEY (document, position));
CREATE TABLE links (target TEXT, document TEXT, PRIMARY KEY (target, document)) WITHOUT ROWID;
CREATE INDEX links_by_document ON links (document);
CREATE TABLE sync_state (document TEXT PRIMARY KEY, checked_at REAL, has_old_links INTEGER)
"""


class MirrorDatabase:
    """A MirrorDatabase holds each document's blocks and links, so that reports and link repairs need not parse it."""

    def __init__(self, file: Path, events: Events) -> None:
        self._db = Database(file, [_SCHEMA], events, derived_version=_VERSION)

    def store(
        self, record: DocumentRecord, blocks: Sequence[Block] | None, links: set[str], checked_at: float
    ) -> None:
        """Store a document in one transaction. Pass None for `blocks`, or 0 for `checked_at`, to keep them.

        If its note is new or has moved, the documents that link to it are marked as having old links.
        """
        entry, token = record.entry, record.entry.token
        with self._db.transaction() as db:
            before = db.execute("SELECT path, node FROM documents WHERE token = ?", (token,)).fetchone()
            about = (token, entry.node, entry.kind, entry.title, entry.url, record.owner, record.changed_at)
            state = (record.note_id, record.path, entry.absence, record.revision, record.digest)
            db.execute("REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", about + state)
            if blocks is not None:
                db.execute("DELETE FROM blocks WHERE document = ?", (token,))
                rows = ((token, place, *_row(block)) for place, block in enumerate(blocks))
                db.executemany("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            db.execute("DELETE FROM links WHERE document = ?", (token,))
            db.executemany("INSERT INTO links VALUES (?, ?)", [(target, token) for target in links])
            db.execute(
                """INSERT INTO sync_state VALUES (?1, ?2, 0)
                ON CONFLICT DO UPDATE SET checked_at = iif(?2, ?2, checked_at), has_old_links = 0""",
                (token, checked_at),
            )
            if before != (record.path, entry.node):
                db.execute(
                    """UPDATE sync_state SET has_old_links = 1
                    WHERE document != ?1 AND document IN (SELECT document FROM links WHERE target IN (?1, ?2))""",
                    (token, entry.node),
                )

    def expect(self, records: Collection[DocumentRecord]) -> None:
        """Say where these notes lie before they are stored, so that a link to one is right the first time."""
        rows = [(record.entry.token, record.entry.node, record.path) for record in records]
        with self._db.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO documents (token, node, path) VALUES (?, ?, ?)", rows)

    def blocks(self, token: str) -> list[Block]:
        columns = "id, type, parent, depth, runs, attributes, cells, problem"
        rows = self._db.rows(f"SELECT {columns} FROM blocks WHERE document = ? ORDER BY position", token)
        return [_block(*row) for row in rows]

    def digest(self, token: str) -> str | None:
        digest: str | None = self._db.value("SELECT digest FROM documents WHERE token = ?", token)
        return digest

    def checked_at(self, token: str) -> float:
        return float(self._db.value("SELECT checked_at FROM sync_state WHERE document = ?", token) or 0)

    def with_old_links(self) -> list[str]:
        """Return the tokens of the documents whose links need repair."""
        return self._db.column("SELECT document FROM sync_state WHERE has_old_links")

    def path_of(self, token_or_node: str) -> str | None:
        sql = "SELECT path FROM documents WHERE token = ?1 OR node = ?1"
        return self._db.value(sql, token_or_node) or None


def _row(block: Block) -> tuple[object, ...]:
    as_json = (msgspec.json.encode(value).decode() for value in (block.runs, block.attributes, block.cells))
    return block.id, block.parent, block.type, block.depth, block.text, *as_json, block.problem


def _block(
    block_id: str, kind: str, parent: str, depth: int, runs: str, attributes: str, cells: str, problem: str
) -> Block:
    decode = msgspec.json.decode
    content = decode(runs, type=list[Run]), decode(attributes), decode(cells, type=list[list[Run]])
    return Block(block_id, kind, parent, depth, *content, problem)
