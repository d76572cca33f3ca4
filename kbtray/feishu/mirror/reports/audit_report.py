"""This module writes an audit's findings as a note or as CSV."""

import csv
import io
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby

import msgspec

from kbtray.core.i18n import tr
from kbtray.feishu.mirror.reports.audit import AuditFinding
from kbtray.text.markdown import escape, link
from kbtray.vault.edits import write_content
from kbtray.vault.identity import origin_id
from kbtray.vault.note import Draft, Note
from kbtray.vault.store import Vault


def write_note(vault: Vault, findings: Sequence[AuditFinding]) -> Note:
    """Write the findings into the vault's one audit note, which is created the first time."""
    note_id = origin_id("digest", "feishu-audit")
    draft = Draft(tr("Audit of Feishu documents"), _markdown(findings), {"private": True})
    with vault.locked():
        if note := vault.find(note_id):
            return write_content(vault, note.path, draft)
        text = Note.new(note_id, "digest", draft, datetime.now().astimezone()).text
        note = vault.write_new(vault.layout.place(f"digests/feishu-audit-{note_id[:6]}.md"), text)
        vault.saved_ids.add(note_id)
        return note


def _markdown(findings: Sequence[AuditFinding]) -> str:
    titles = {
        "overdue": tr("Overdue"),
        "unowned": tr("To-dos without an owner"),
        "sensitive": tr("Sensitive content"),
        "stale": tr("Stale documents"),
        "pattern": tr("Your patterns"),
    }
    sections = []
    for rule, group in groupby(findings, lambda finding: finding.rule):
        lines = [
            f"- {link(' > '.join(filter(None, [each.document, each.section])), each.url)} · "
            + escape(": ".join(filter(None, [each.detail, each.text])))
            for each in group
        ]
        sections.append("\n".join([f"## {titles[rule]} ({len(lines)})\n", *lines]))
    return "\n\n".join(sections) or tr("Nothing was found.")


def as_csv(findings: Sequence[AuditFinding]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(AuditFinding.__struct_fields__)
    for finding in findings:
        # WORKAROUND: A spreadsheet would run a cell that starts like a formula.
        cells = msgspec.structs.astuple(finding)
        writer.writerow(f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell for cell in cells)
    return text.getvalue()
