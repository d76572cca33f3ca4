"""This module makes the blocks that stand above a note's text: its title, origin, tags, summary and remark."""

from collections.abc import Iterator, Sequence

from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.recall.summaries.gist import joined, whole_sentences
from kbtray.ui.notes.describing import origin_of, reading_time, relative_date, value_name
from kbtray.ui.reader.blocks import cut_up
from kbtray.ui.reader.document import Block, Frame, Link, Style, letters_of
from kbtray.ui.reader.styled_text import StyledText, as_shown
from kbtray.vault.note import Note

_OPENING_BLOCKS = 8
_PADDING = "\N{NO-BREAK SPACE}" * 3


def with_header(hit: Hit, note: Note, body: Sequence[Block]) -> list[Block]:
    """Return the header's blocks followed by the body's, less a first heading that only repeats the title."""
    if (
        body
        and body[0].level
        and not _has_highlight(body[0])
        and letters_of(body[0].text) == letters_of(note.title)
    ):
        body = body[1:]
    return [*(piece for block in _header(hit, note, body) for piece in cut_up(block)), *body]


def _header(hit: Hit, note: Note, body: Sequence[Block]) -> Iterator[Block]:
    yield Block("title", as_shown(note.title))
    yield _about(hit, note)
    if note.tags or note.items("suggested_tags"):
        yield _tags(note)
    if note.awaits_content and note.get("error"):
        yield Block("error", as_shown(note.get("error")))
    if note.get("kept_little").lower() == "true":
        yield _offer_of_the_whole_page()
    summary = _beyond_opening(note.get("summary"), body)
    panel = (Frame("panel"),)
    for label, text in ((tr("Summary"), summary), (tr("Remark"), note.get("remark"))):
        if text:
            yield Block("label", label, frames=panel)
            yield Block("aside", as_shown(text).strip(), frames=panel)
    yield Block("gap" if summary or note.get("remark") else "rule")


def _about(hit: Hit, note: Note) -> Block:
    content = StyledText()
    status = value_name("status", note.status) if note.status else ""
    privacy = tr("Private") if note.is_private else ""
    parts = [origin_of(hit), relative_date(hit.time) if hit.time else "", reading_time(hit), status, privacy]
    for part in filter(None, parts):
        content.add(" · " if content.length else "")
        is_source = part is parts[0] and note.source
        content.add(part, Style.MUTED, Link("web", note.source) if is_source else None)
    return Block("about", content.text, content.spans)


def _offer_of_the_whole_page() -> Block:
    content = StyledText()
    content.add(f"{tr('This note keeps little of the page’s text.')} ", Style.MUTED)
    content.add(tr("Keep the whole page"), link=Link("whole page", ""))
    return Block("aside", content.text, content.spans)


def _tags(note: Note) -> Block:
    content = StyledText()

    def add_chip(label: str, style: Style, link: Link) -> None:
        content.add_unbroken(f"{_PADDING}{label}{_PADDING}", Style.CHIP | style, link)
        content.add("  ")

    for tag in note.tags:
        add_chip(f"#{tag}", Style.PLAIN, Link("tag", tag))
    if suggested := [tag for tag in note.items("suggested_tags") if tag not in note.tags]:
        content.add(f"{'  ' if note.tags else ''}{tr('Suggested')}   ")
        for tag in suggested:
            add_chip(f"+\N{NO-BREAK SPACE}{tag}", Style.MUTED, Link("suggestion", tag))
    return Block("tags", content.text, content.spans)


def _beyond_opening(summary: str, body: Sequence[Block]) -> str:
    """Return a summary without the sentences that the reader is about to meet anyway."""
    opening = letters_of("".join(block.text for block in body[:_OPENING_BLOCKS]))
    parts = (summary[start:end] for start, end in whole_sentences(summary))
    return joined([part for part in parts if letters_of(part) not in opening])


def _has_highlight(block: Block) -> bool:
    return any(span.highlight is not None for span in block.spans)
