"""This module reads what lies on top of a PDF's page: links, comments, and the values in a form."""

import ctypes
import re
from dataclasses import dataclass, field
from typing import Any

from pypdfium2 import raw

from kbtray.capture.files.readers.layout.page import Box, Font, Span
from kbtray.capture.files.readers.pdf.text import View
from kbtray.capture.files.readers.reading import left_out
from kbtray.core.i18n import tr
from kbtray.text.folding import one_line
from kbtray.text.markdown import escape

_FOLLOWED = re.compile(r"(?i)https?://|mailto:")
_MEDIA = (
    *(raw.FPDF_ANNOT_FILEATTACHMENT, raw.FPDF_ANNOT_SOUND, raw.FPDF_ANNOT_MOVIE),
    *(raw.FPDF_ANNOT_SCREEN, raw.FPDF_ANNOT_THREED, raw.FPDF_ANNOT_RICHMEDIA),
)


@dataclass
class Annotations:
    """Annotations is what a page's annotations add to its text."""

    links: list[tuple[Box, str]] = field(default_factory=list)
    values: list[tuple[Box, str]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # Markdown


def annotations_of(page: Any, number: int, view: View) -> Annotations:
    found = Annotations()
    for place in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, place)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFAnnot_GetRect(annotation, rect := raw.FS_RECTF())
        box = view.box(rect.left, rect.bottom, rect.right, rect.top)
        if kind == raw.FPDF_ANNOT_LINK:
            if _FOLLOWED.match(address := _address(page, annotation)):
                found.links.append((box, address))
        elif kind == raw.FPDF_ANNOT_WIDGET:
            if value := _value(page, annotation):
                found.values.append((box, value))
        elif kind in _MEDIA:
            found.remarks.append(left_out(tr("a recording or a file on page {number}", number=number)))
        elif kind == raw.FPDF_ANNOT_INK:
            found.remarks.append(left_out(tr("handwriting on page {number}", number=number)))
        elif kind != raw.FPDF_ANNOT_POPUP and (
            comment := _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        ):
            found.remarks.append(f"> {escape(comment)}")
        raw.FPDFPage_CloseAnnot(annotation)
    found.remarks = list(dict.fromkeys(found.remarks))
    return found


def value_span(box: Box, value: str, spans: list[Span]) -> Span:
    """Return a field's value as a span in the line of the nearest text, which is mostly its label."""
    middle = (box.top + box.bottom) / 2
    label = min(
        spans, key=lambda span: 4 * abs(span.baseline - middle) + abs(span.right - box.left), default=None
    )
    size, order = (label.size, label.order) if label else (10, 0)
    baseline = label.baseline if label and box.top < label.baseline < box.bottom + size / 2 else middle
    right = min(box.right, box.left + len(value) * size / 2)
    return Span(value, box.left, right, baseline, size, order, Font(), follows_space=True)


def _address(page: Any, annotation: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(page.pdf, action, None, 0))
    raw.FPDFAction_GetURIPath(page.pdf, action, buffer, len(buffer))
    return one_line(buffer.value.decode(errors="replace"))


def _value(page: Any, widget: Any) -> str:
    if not (form := page.formenv):
        return _string(raw.FPDFAnnot_GetStringValue, widget, b"V")
    if raw.FPDFAnnot_GetFormFieldType(form, widget) in (
        raw.FPDF_FORMFIELD_CHECKBOX,
        raw.FPDF_FORMFIELD_RADIOBUTTON,
    ):
        return "☑" if raw.FPDFAnnot_IsChecked(form, widget) else "☐"
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _string(function: Any, *arguments: Any) -> str:
    """Call one of PDFium's functions that first tells a text's length, and then writes it in UTF-16."""
    buffer = ctypes.create_string_buffer(function(*arguments, None, 0))
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return one_line(buffer.raw.decode("utf-16-le", "replace"))
