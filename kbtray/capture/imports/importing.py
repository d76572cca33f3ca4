"""This module puts a whole export into the ledger in one step. One job then makes its notes, and others fetch them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from kbtray.capture import intake
from kbtray.capture.captures import Capture
from kbtray.capture.clippings import find_clipping
from kbtray.capture.files.file_notes import name_of, read_file
from kbtray.capture.imports.entries import Skipped
from kbtray.capture.imports.formats import read_export
from kbtray.capture.job_kinds import batch_job
from kbtray.context import Context
from kbtray.vault.fields import merge_remarks, merge_tags
from kbtray.vault.identity import origin_id
from kbtray.vault.store import Vault


@dataclass(frozen=True)
class ImportSummary:
    """An ImportSummary counts what became of an export's entries."""

    added: int
    known: int  # saved before, or saved and then deleted
    skipped: list[Skipped]
    repeated: int  # entries that were merged into an earlier one for the same link


def read_entries(path: Path) -> tuple[dict[str, Capture], list[Skipped], int]:
    """Return each link or text once by its note's id, the entries that were neither, and the count of repeats."""
    entries: dict[str, Capture] = {}
    skipped: list[Skipped] = []
    export = read_export(read_file(path), name_of(path))
    for entry in export:
        if isinstance(entry, Skipped):
            skipped.append(entry)
            continue
        if first := entries.get(note_id := intake.id_of(entry)):
            tags, remark = merge_tags(first.tags, entry.tags), merge_remarks(first.remark, entry.remark)
            entry = msgspec.structs.replace(first, tags=tuple(tags), remark=remark)
        entries[note_id] = entry
    return entries, skipped, len(export) - len(entries) - len(skipped)


def import_file(context: Context, path: Path) -> ImportSummary:
    """Queue an export's entries. If the same export is still queued, all of them count as known."""
    entries, skipped, repeated = read_entries(path)
    key = f"import:{origin_id('import', ' '.join(entries))}"
    known = len(entries) if context.ledger.about([key]) else _count_known(context.vault, entries)
    context.ledger.add(batch_job(key, entries))
    return ImportSummary(len(entries) - known, known, skipped, repeated)


def _count_known(vault: Vault, note_ids: Iterable[str]) -> int:
    """Count the entries that kbtray or another clipper has saved. With no tray running, only a scan can tell."""
    vault.catch_up()
    return sum(vault.knows(note_id) or bool(find_clipping(vault, note_id)) for note_id in note_ids)
