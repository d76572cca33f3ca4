"""This module reads one Feishu document of any kind into blocks."""

from dataclasses import dataclass

from kbtray.core.errors import KbtrayError, Postponed, WaitError
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.client import Client
from kbtray.feishu.api.refusals import broken_off
from kbtray.feishu.api.shapes import Json, items_of, objects, part, whole_number
from kbtray.feishu.mirror.model import Block, ListedDocument, Run, digest_of
from kbtray.feishu.mirror.render import grids
from kbtray.feishu.mirror.render.downloads import download
from kbtray.feishu.mirror.render.grid_replies import was_read_as_grid
from kbtray.feishu.mirror.render.names import Names
from kbtray.feishu.mirror.render.parsing import parse
from kbtray.feishu.mirror.render.replies import Replies, UnreadableError
from kbtray.feishu.mirror.render.runs import clean
from kbtray.text.folding import one_line
from kbtray.text.markdown import prose
from kbtray.vault.attachments import save_attachment
from kbtray.vault.store import Vault

_SETTLING_SECONDS = 60  # how long to leave a document that was edited while it was being read


@dataclass(frozen=True)
class ParsedDocument:
    """A ParsedDocument is the content of a document, sheet, base or uploaded file, ready to be rendered."""

    title: str
    blocks: list[Block]
    revision: int = 0
    owner: str = ""
    refusal: KbtrayError | None = None  # why it has only a placeholder

    @property
    def digest(self) -> str:
        return digest_of(self.title, self.blocks)


def read_document(vault: Vault, entry: ListedDocument, replies: Replies, names: Names) -> ParsedDocument:
    """Read a document through `replies`. If a docx itself cannot be read, raise the client's error."""

    def name_of(user: str) -> str:
        return names.of(replies, user) if user else ""

    title, revision, refusal = entry.title, 0, None
    if entry.kind == "docx":
        meta = part(replies.pages(endpoints.DOCUMENT, token=entry.token)[0], "document")
        title, revision = clean(meta.get("title")), whole_number(meta.get("revision_id"))
        blocks = parse(_block_items(replies, entry.token, revision), replies, name_of)
    else:
        try:
            blocks = _other_blocks(vault, replies, entry)
        except WaitError:
            raise
        except KbtrayError as error:
            blocks, refusal = [Block("", entry.kind, problem=str(error))], error
        title = title or (blocks[0].attributes.get("name", "") if blocks else "")
    title = one_line(title) or tr("Untitled")
    return ParsedDocument(title, blocks, revision, name_of(entry.owner), refusal)


def _other_blocks(vault: Vault, replies: Replies, entry: ListedDocument) -> list[Block]:
    """Read anything but a docx. A kind that the API cannot read becomes one block, shown as a placeholder."""
    if entry.kind == "sheet":
        return _spreadsheet(replies, entry.token)
    if entry.kind == "bitable":
        return _base(replies, entry.token)
    return _file(vault, replies, entry) if entry.kind == "file" else [Block("", entry.kind)]


def _block_items(replies: Replies, token: str, revision: int) -> list[Json]:
    """Return a docx's raw blocks. Raise Postponed if it was edited between two pages, which may then not fit
    together.

    A single page is always consistent. If it is newer than `revision`, the next sync merely reads it again.
    """

    def fetch(client: Client) -> list[Json]:
        pages = list(client.pages(endpoints.BLOCKS, bulk=True, token=token))
        if not items_of(pages):  # Even an empty document has its page block.
            raise broken_off()
        if sum(bool(page.get("items")) for page in pages) > 1:
            meta = part(client.call(endpoints.DOCUMENT, bulk=True, token=token), "document")
            if whole_number(meta.get("revision_id")) != revision:
                raise Postponed(_SETTLING_SECONDS)
        return pages

    key = endpoints.BLOCKS.path.format(token=token)
    return items_of(replies.record(key, fetch, version=revision))


def _spreadsheet(replies: Replies, token: str) -> list[Block]:
    blocks: list[Block] = []
    for sheet in objects(replies.pages(endpoints.SHEETS, token=token)[0].get("sheets")):
        sheet_id = clean(sheet.get("sheet_id"))
        is_grid = sheet.get("resource_type") != "bitable" or was_read_as_grid(replies, token, sheet_id)
        block = Block(f"/{sheet_id}", "sheet" if is_grid else "bitable")
        blocks += [_heading(block, sheet.get("title")), block]
        try:
            if is_grid:
                blocks += grids.sheet_rows(replies, block, token, sheet_id, sheet)
            else:
                blocks += grids.tab_rows(replies, block, token, sheet_id)
        except UnreadableError as error:
            block.problem = str(error)
    return blocks


def _base(replies: Replies, token: str) -> list[Block]:
    blocks: list[Block] = []
    for table in items_of(replies.pages(endpoints.TABLES, token=token)):
        block = Block(f"/{clean(table.get('table_id'))}", "bitable")
        blocks += [_heading(block, table.get("name")), block]
        try:
            blocks += grids.base_rows(replies, block, token, block.id[1:])
        except UnreadableError as error:
            block.problem = str(error)
    return blocks


def _heading(block: Block, title: object) -> Block:
    return Block(f"{block.id}/title", "heading", runs=[Run(clean(title))], attributes={"level": 2})


def _file(vault: Vault, replies: Replies, entry: ListedDocument) -> list[Block]:
    """Save an uploaded file as an attachment, and return one block that holds its text."""

    def fetch(client: Client) -> list[Json]:
        with import_lock:  # Only uploaded files need the readers.
            from kbtray.capture.files import readers  # noqa: PLC0415

        fetched = download(client, endpoints.FILE, entry.token, entry.title)
        name = entry.title or fetched.file_name
        path = save_attachment(vault, fetched.body, readers.suffix_of(name, fetched.body))
        try:
            return [{"path": path, "name": name, "markdown": readers.read(vault.root / path, name).markdown}]
        except KbtrayError as error:
            return [{"path": path, "name": name, "problem": str(error)}]

    key = endpoints.FILE.path.format(token=entry.token)
    file = replies.record(key, fetch, version=entry.modified or None)[0]
    markdown, problem = clean(file.get("markdown")), file.get("problem", "")
    attributes = {"path": file["path"], "name": clean(file["name"]), "markdown": markdown}
    return [Block("", "upload", runs=[Run(prose(markdown))], attributes=attributes, problem=problem)]
