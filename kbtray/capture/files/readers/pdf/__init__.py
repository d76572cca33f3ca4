"""This package reads PDF files, and hands each page that has no readable text to OCR."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pypdfium2
from pypdfium2 import raw

from kbtray.capture.files.readers import ocr
from kbtray.capture.files.readers.layout import signs, to_markdown
from kbtray.capture.files.readers.layout.headings import OutlineEntry
from kbtray.capture.files.readers.layout.page import Page
from kbtray.capture.files.readers.pdf.fonts import Fonts
from kbtray.capture.files.readers.pdf.pages import Unread, read_page, unmapped_characters
from kbtray.capture.files.readers.reading import FileText, left_out, password_error
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.installation import ocr_advice
from kbtray.text.folding import one_line
from kbtray.text.markdown import first_heading

_SCAN_PIXELS = 2000
_MOST_SCANNED_PAGES = 200
_SHORTEST_PAGE = (
    200  # A picture with fewer characters is a photograph or a diagram, which its text does not replace.
)
_OPENING = 2000  # A heading that comes after this many characters is no title.
_NOT_A_TITLE = re.compile(r"(?i)untitled.*|microsoft \w+ - .*|.*\.[a-z]{3,4}|powerpoint.*|幻灯片 ?\d*|无标题")


def read(path: Path) -> FileText:
    with _opened(path) as document:
        document.init_forms()
        names = (document.get_attachment(place).get_name() for place in range(document.count_attachments()))
        attached = [left_out(tr("an attached file ({name})", name=name)) for name in names]
        markdown = "\n\n".join(
            filter(None, [to_markdown(_pages(document), list(_outline(document))), *attached])
        )
        title = one_line(document.get_metadata_value("Title"))
        title = first_heading(markdown[:_OPENING]) if not title or _NOT_A_TITLE.fullmatch(title) else title
        return FileText(markdown, title, one_line(document.get_metadata_value("Author")))


def _opened(path: Path) -> Any:
    try:
        return pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise password_error() from error
        raise


def _pages(document: Any) -> list[Page]:
    pages: list[Page] = []
    unread, fonts = {}, Fonts()
    for place in range(len(document)):
        try:
            pdf_page = document[place]
        except pypdfium2.PdfiumError:
            if not pages:
                raise
            pages.append(
                Page([], 1, remarks=[left_out(tr("page {number}, which is damaged", number=place + 1))])
            )
            continue
        page, cause = read_page(pdf_page, place + 1, fonts)
        pages.append(page)
        if cause:
            unread[place] = cause
        pdf_page.close()
    can_recognise = ocr.is_installed() and len(unread) <= _MOST_SCANNED_PAGES
    if not can_recognise and list(unread.values()).count(Unread.SCAN) > len(pages) / 2:
        raise KbtrayError(
            tr("This PDF has more than the limit of {count} scanned pages.", count=_MOST_SCANNED_PAGES)
            if ocr.is_installed()
            else tr("This PDF is a scan, which needs OCR. {cure}", cure=ocr_advice())
        )
    for place, cause in unread.items():
        if not (can_recognise and _recognise(document[place], pages[place], cause)):
            pages[place].figures = [each for each in pages[place].figures if "\n" in each[1]]  # with labels
            pages[place].remarks.append(left_out(_name(cause, place + 1)))
    _name_logos_once(pages)
    return pages


def _name(cause: Unread, number: int) -> str:
    if cause is Unread.FONT:
        return unmapped_characters(number)
    return tr("page {number}, which is a picture", number=number)


def _recognise(pdf_page: Any, page: Page, cause: Unread) -> bool:
    """Give a page the text that OCR finds on it, and return whether it found any."""
    scale = _SCAN_PIXELS / max(pdf_page.get_size())
    if not (found := ocr.page_of(pdf_page.render(scale=scale).to_pil(), scale)).spans:
        return False
    # Typed text, such as a slide's title, is exact, and so it stays in place of what OCR makes of it.
    typed = [] if cause is Unread.FONT else page.spans
    known = signs.letters("".join(span.text for span in typed))
    added = [span for span in found.spans if not known or signs.letters(span.text) not in known]
    for span in typed:
        span.order = sum(other.baseline < span.baseline for other in found.spans)
    page.spans, page.height = [*typed, *added], found.height
    if cause is not Unread.FONT and sum(len(span.text) for span in added) > _SHORTEST_PAGE:
        page.figures = []
    return True


def _name_logos_once(pages: Sequence[Page]) -> None:
    """Keep only the first of the small figures that stand in the same place on most pages."""
    places = Counter(tuple(map(round, box)) for page in pages for box, _ in page.figures)
    seen = set()
    for page in pages:
        for box, markdown in list(page.figures):
            place = tuple(map(round, box))
            is_logo = places[place] > max(2, len(pages) / 2) and box.height < page.height / 6
            if is_logo and (key := (place, markdown.partition("\n")[2])) in seen:
                page.figures.remove((box, markdown))
            elif is_logo:
                seen.add(key)


def _outline(document: Any) -> Iterator[OutlineEntry]:
    for bookmark in document.get_toc():
        if (target := bookmark.get_dest()) and (page := target.get_index()) is not None:
            yield OutlineEntry(page, bookmark.level, bookmark.get_title())
