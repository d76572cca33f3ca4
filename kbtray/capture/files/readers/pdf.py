"""This module reads PDF files, and hands each page that is only a picture to OCR."""

import ctypes
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pypdfium2
from pypdfium2 import raw

from kbtray.capture.files.readers import ocr
from kbtray.capture.files.readers.layout import PageLine, to_markdown
from kbtray.capture.files.readers.pdf_tables import TableFinder
from kbtray.capture.files.readers.reading import FileText, password_error
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.installation import ocr_advice
from kbtray.text.folding import one_line
from kbtray.text.markdown import first_heading

_MOST_STAMP_CHARACTERS = 40  # Scanners add a page number or their own name as text.
_SCAN_PIXELS = 2000
_MOST_SCANNED_PAGES = 200
_NOT_A_TITLE = re.compile(r"(?i)untitled.*|microsoft \w+ - .*|.*\.[a-z]{3,4}|powerpoint.*|幻灯片 ?\d*|无标题")


def read(path: Path) -> FileText:
    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise password_error() from error
        raise
    pages, scans, tables = [], [], TableFinder(path)
    for number, page in enumerate(document):
        text = to_markdown(tables.with_tables(page, number, list(_lines(page))), with_headings=True)
        pages.append(text.removesuffix(f"\n\n{number + 1}"))  # This drops the page's number.
        if len(pages[-1]) <= _MOST_STAMP_CHARACTERS and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
            scans.append(number)
        page.close()
    if scans and ocr.is_installed() and len(scans) <= _MOST_SCANNED_PAGES:
        for number in scans:
            pages[number] = _recognise(document[number]) or pages[number]
    elif len(scans) > len(pages) / 2:
        raise KbtrayError(
            tr("This PDF has more than the limit of {count} scanned pages.", count=_MOST_SCANNED_PAGES)
            if ocr.is_installed()
            else tr("This PDF is a scan, which needs OCR. {cure}", cure=ocr_advice())
        )
    else:
        for number in scans:
            unread = tr("Page {number} is a picture, and was not read.", number=number + 1)
            pages[number] = f"{pages[number]}\n\n*{unread}*".lstrip()
    markdown = "\n\n".join(filter(None, pages))
    title = one_line(document.get_metadata_value("Title"))
    title = first_heading(pages[0]) if not title or _NOT_A_TITLE.fullmatch(title) else title
    return FileText(markdown, title, one_line(document.get_metadata_value("Author")))


def _recognise(page: Any) -> str:
    return ocr.recognise(page.render(scale=_SCAN_PIXELS / max(page.get_size())).to_pil())


def _lines(page: Any) -> Iterator[PageLine]:
    text_page = page.get_textpage()
    offset = 0
    for text in text_page.get_text_range(errors="replace").split("\r\n"):
        length = len(text.encode("utf-16-le")) // 2  # PDFium counts in UTF-16 units.
        if text.strip():
            first = offset + len(text) - len(text.lstrip())
            last = offset + length - 1 - len(text) + len(text.rstrip())
            # A few characters stand for the line, since its first may be a bullet or in another font.
            samples = [_character(text_page, first + (last - first) * step // 4) for step in range(5)]
            height = sorted(each.height for each in samples)[-2]
            yield PageLine(text, samples[0].left, samples[-1].right, samples[0].top, samples[-1].top, height)
        offset += length + 2


def _character(text_page: Any, offset: int) -> PageLine:
    if (index := raw.FPDFText_GetCharIndexFromTextIndex(text_page, offset)) < 0:
        return PageLine("", 0, 0, 0, 0, 0)
    left, bottom, right, top = text_page.get_charbox(index, loose=True)
    x, baseline = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(text_page, index, x, baseline)
    return PageLine("", left, right, -baseline.value, -baseline.value, top - bottom)
