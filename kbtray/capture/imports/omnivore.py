"""This module reads Omnivore's export, which is a JSON array with one object for each saved page.

In the ZIP, a page's article is beside that file in `content/SLUG.html`, and its highlights in `highlights/SLUG.md`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import msgspec

from kbtray.capture.captures import Capture
from kbtray.capture.imports.entries import Entry, ExportFile, Skipped, StoredArticle, entry, time_of
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.text.folding import one_line
from kbtray.text.highlight_writing import written_comment
from kbtray.text.highlights import Highlight
from kbtray.text.shown import ShownText
from kbtray.text.syntax import parse

# Omnivore's own server for pictures closed with it. The picture's first address follows this.
_PICTURE_PROXY = re.compile(r"https://[\w-]+\.omnivore-image-cache\.app/[^/\s\"]*/(?=https?://)")
_LABELS = re.compile(r"#[^\s#][^\n]*")
# A note may open with "#1" or a hashtag too, but then it reads as a sentence.
_SENTENCE = re.compile(r"[,!?，。！？；]|\.(?: |$)|(?: [^\s#]+){4}")
# Omnivore ends a highlight with a space, which tells it from a quotation that the user typed in a note.
_SPACED_QUOTE = re.compile(r"(?:\A|\n\n)>(?:[^\n]|\n(?!\n))* (?=\n\n|\Z)")
# A note on the whole page is followed by an empty line of its own, besides the one between entries.
_AFTER_PAGE_NOTE = re.compile(r"\n{4,}|\n\n\Z")


class _Item(msgspec.Struct, rename="camel"):
    url: str | None = None
    title: str | None = None
    labels: list[str | dict[str, Any]] | None = None
    saved_at: str | float | None = None
    slug: str | None = None
    author: str | None = None
    published_at: str | float | None = None


@dataclass
class _Annotations:
    """These are what one file of highlights holds."""

    quotes: list[tuple[str, list[str]]] = field(default_factory=list)  # each with its note's paragraphs
    labels: list[str] = field(default_factory=list)
    page_notes: list[str] = field(default_factory=list)


def recognises(file: ExportFile) -> bool:
    return isinstance(file.json, list) and any(isinstance(item, dict) and "url" in item for item in file.json)


def read(file: ExportFile) -> Iterator[Entry]:
    for item in file.json_as(list[_Item]):
        texts, article = [], f"content/{item.slug}.html"
        for name in (article, f"highlights/{item.slug}.md"):
            try:
                texts.append(file.text_beside(name))
            except KbtrayError as error:
                texts.append("")
                yield Skipped(tr("{cause} The link is imported without it.", cause=error), name)
        notes = _annotations_in(texts[1])
        labels = [each if isinstance(each, str) else str(each.get("name", "")) for each in item.labels or ()]
        link = entry(
            item.url or "",
            title=item.title or "",
            tags=[*labels, *notes.labels],
            remark="\n".join(notes.page_notes),
            saved_at=time_of(item.saved_at),
        )
        if not isinstance(link, Capture) or not (texts[0].strip() or notes.quotes):
            yield link
            continue
        published = time_of(item.published_at)
        yield StoredArticle(
            link,
            partial(_article, file, article) if texts[0].strip() else None,
            [_highlight(quote, "\n".join(paragraphs)) for quote, paragraphs in notes.quotes],
            one_line(item.author or ""),
            published.date().isoformat() if published else "",
        )


def _article(file: ExportFile, name: str) -> str:
    return _PICTURE_PROXY.sub("", file.text_beside(name))


def _annotations_in(markdown: str) -> _Annotations:
    """Read the entries: each is a quotation with its labels and note below it, or else a note on the whole page."""
    found = _Annotations()
    parts = _AFTER_PAGE_NOTE.split(markdown)
    ending = " " if _SPACED_QUOTE.search(markdown) else ""  # An editor may have trimmed the lines.

    def is_quote(paragraph: str) -> bool:
        return paragraph.startswith(">") and paragraph.endswith(ending)

    for number, part in enumerate(parts, 1):
        paragraphs = [each.strip("\n") for each in part.split("\n\n") if each.strip()]
        has_page_note = number < len(parts) and paragraphs and not is_quote(paragraphs[-1])
        last = [paragraphs.pop().strip()] if has_page_note else []
        note, may_have_labels = found.page_notes, False
        for paragraph in paragraphs:
            if is_quote(paragraph):
                found.quotes.append((re.sub(r"(?m)^> ?", "", paragraph.strip()), note := []))
            elif may_have_labels and _LABELS.fullmatch(paragraph) and not _SENTENCE.search(paragraph):
                found.labels += paragraph[1:].split(" #")
            else:
                note.append(paragraph.strip())
            may_have_labels = is_quote(paragraph)
        found.page_notes += last
    return found


def _highlight(quote: str, note: str) -> Highlight:
    """Return a highlight as it reads, since Omnivore keeps the links and emphasis of its passage as Markdown."""
    text = ShownText(quote, parse(quote)).text.strip() or quote
    return Highlight(text, note, written_comment=written_comment(note))
