"""This module compares the notes, the tables and the archive with each other, and with Feishu."""

import random
from collections import Counter
from collections.abc import Iterator

import msgspec

from kbtray.context import Context
from kbtray.core.errors import KbtrayError, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.mirror.job_kinds import Order, VerifyOrder
from kbtray.feishu.mirror.model import DocumentRecord, ListedDocument, digest_of
from kbtray.feishu.mirror.render.failures import doubt_of
from kbtray.feishu.mirror.render.reading import read_document
from kbtray.feishu.mirror.storage.store import MirrorStore
from kbtray.feishu.mirror.sync.listing import Listing
from kbtray.feishu.mirror.sync.syncer import Syncer
from kbtray.jobs.state import StateKey
from kbtray.text.inert import inert
from kbtray.vault.edits import new_version_of


class Difference(msgspec.Struct, frozen=True):
    """A Difference is one way in which a mirrored document is not what it should be."""

    title: str
    url: str
    difference: str


class VerifyReport(msgspec.Struct):
    """A VerifyReport tells `kbtray feishu verify`, which may be another process, what its job found."""

    listed: int = 0
    mirrored: int = 0
    blocks: int = 0
    fetched: int = 0
    differences: list[Difference] = []

    def add(self, entry: ListedDocument, difference: str) -> None:
        self.differences.append(Difference(entry.title or entry.token, entry.url, difference))


LAST_REPORT = StateKey("mirror-verified", VerifyReport, VerifyReport())


def verify(context: Context, _: str, order: VerifyOrder) -> None:
    """Compare the roots' listings with the mirror, fetch a sample of the documents again, and store the report."""
    syncer = context.shared(Syncer)
    store, report = syncer.store, VerifyReport()
    store.vault.scan()
    listed: dict[str, ListedDocument] = {}
    records = store.archive.records()
    known, unlisted = [record.entry for record in records], set()
    for root in order.roots:
        listing = Listing(syncer.replies(), root, known)
        listed |= (found := {entry.token: entry for entry in listing.entries()})
        unlisted |= {entry.token for entry in listing.unlisted(found)}
        if problem := listing.problem():
            report.differences.append(Difference(root, root, str(problem)))
    records = [record for record in records if record.entry.token in listed or record.entry.token in unlisted]
    for token in sorted(listed.keys() - {record.entry.token for record in records}):
        report.add(listed[token], tr("It is in Feishu, but has not been mirrored."))
    for record in records:
        for difference in _local_differences(store, record):
            report.add(record.entry, difference)

    live = [record for record in records if not record.entry.absence]
    # Every document that the listing casts doubt on is fetched. Random others fill the sample up.
    doubtful = [record for record in live if _is_doubtful(record.entry, listed.get(record.entry.token))]
    others = [record for record in live if not _is_doubtful(record.entry, listed.get(record.entry.token))]
    sample = doubtful + random.sample(others, min(len(others), max(0, order.sample - len(doubtful))))
    for record in sample:
        if difference := _remote_difference(syncer, record, listed.get(record.entry.token)):
            report.add(record.entry, difference)
    for record in records:
        if record.entry.absence and record.entry.token in listed and listed[record.entry.token].folders:
            report.add(record.entry, tr("It is marked as gone, but Feishu lists it."))
    report.listed, report.mirrored, report.fetched = len(listed), len(live), len(sample)
    report.blocks = sum(record.blocks for record in live)
    context.state.set(LAST_REPORT, report)


def _is_doubtful(ours: ListedDocument, theirs: ListedDocument | None) -> bool:
    return theirs is None or theirs.modified not in (0, ours.modified)


def _local_differences(store: MirrorStore, record: DocumentRecord) -> Iterator[str]:
    """Yield how a document's tables, note and files differ from its archived replies."""
    try:
        document = store.stored_document(record)
    except KbtrayError as error:
        yield str(error)
        return
    blocks = store.tables.blocks(record.entry.token)
    if store.tables.digest(record.entry.token) is None:
        yield tr("It is missing from the tables. Run: kbtray feishu replay")
    elif len(blocks) != len(document.blocks):
        yield tr(
            "The tables hold {found} of its {count} blocks. Run: kbtray feishu replay",
            found=len(blocks),
            count=len(document.blocks),
        )
    elif digest_of(document.title, blocks) != document.digest:
        yield tr("Its blocks in the tables have been altered. Run: kbtray feishu replay")
    if not (note := store.vault.find(record.note_id)):
        yield tr("Its note is missing. Run: kbtray feishu replay")
        return
    if not note.is_untouched:
        # What the user adds is no difference. A line that is in neither version is.
        new_version = new_version_of(note.path)
        text = note.bare_body
        if (store.vault.root / new_version).exists():
            text = store.vault.read(new_version).bare_body + f"\n{text}"
        if count := _lines_lost(store.body_of(record, document)[0], inert(text)):
            yield tr("Lines of the document are missing from its note: {count}", count=count)
    if count := sum(not (store.vault.root / m.path).exists() for m in record.media.values() if m.path):
        yield tr("Images or attachments are missing from the vault: {count}", count=count)


def _lines_lost(wanted: str, found: str) -> int:
    """Count the wanted lines that are missing. A line to which the user has only added words is not missing."""
    ours, theirs = (Counter(filter(None, map(str.strip, text.splitlines()))) for text in (wanted, found))
    added = "\n".join(theirs - ours)
    return sum(count for line, count in (ours - theirs).items() if line not in added)


def _remote_difference(syncer: Syncer, record: DocumentRecord, listed: ListedDocument | None) -> str:
    """Fetch a document again, and return how it differs from the mirror, or "" if it does not."""
    entry = record.entry
    if listed is None and entry.kind != "docx":
        return tr("It is mirrored, but Feishu no longer lists it.")
    replies = syncer.replies(Order(record.entry.root, is_full=True), record)
    try:
        document = read_document(syncer.store.vault, entry, replies, syncer.names)
    except WaitError:
        raise
    except KbtrayError as error:
        return str(doubt_of(error, has_copy=True) or error)
    if failure := (None if record.is_unread else document.refusal) or replies.failure:
        return str(failure)
    if len(document.blocks) != record.blocks:
        count = len(document.blocks)
        return tr("It has {count} blocks in Feishu, and {found} here.", count=count, found=record.blocks)
    return "" if document.digest == record.digest else tr("Its content in Feishu differs from the mirror's.")
