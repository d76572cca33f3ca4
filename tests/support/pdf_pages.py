"""PDF files whose every line is put in its place by the test."""

import ctypes
import io
import textwrap

import pypdfium2
from PIL import Image
from pypdfium2 import raw

ROMAN, BOLD, SANS, SANS_BOLD, FIXED = "Times-Roman", "Times-Bold", "Helvetica", "Helvetica-Bold", "Courier"
HEIGHT = 842


class Pages:
    """Positions are in points from the top left corner of an A4 page."""

    def __init__(self):
        self.document = pypdfium2.PdfDocument.new()
        self._pages = []
        self.new_page()

    def new_page(self):
        self._pages.append(self.document.new_page(595, HEIGHT))
        self.page, self.y = self._pages[-1], 80
        return self

    def put(self, text, x, y, font=ROMAN, size=11, *, is_sideways=False):
        item = raw.FPDFPageObj_NewTextObj(self.document, font.encode(), size)
        raw.FPDFText_SetText(item, _wide(text))
        raw.FPDFPageObj_Transform(item, *((0, 1, -1, 0) if is_sideways else (1, 0, 0, 1)), x, HEIGHT - y)
        raw.FPDFPage_InsertObject(self.page, item)
        return self

    def lines(self, lines, font=ROMAN, size=11, *, x=72, step=14, after=12):
        """Write lines below the last ones. Each space that one starts with moves it in."""
        for line in lines:
            if text := line.lstrip():
                self.put(text, x + (len(line) - len(text)) * 0.6 * size, self.y, font, size)
            self.y += step
        self.y += after
        return self

    def paragraph(self, text, *style, width=85, **placing):
        return self.lines(textwrap.wrap(text, width, break_on_hyphens=False), *style, **placing)

    def row(self, cells, xs, font=ROMAN, step=15):
        """Write the cells of one row, in each of which a line break starts a new line."""
        for cell, x in zip(cells, xs, strict=True):
            for place, line in enumerate(cell.splitlines()):
                self.put(line, x, self.y + 13 * place, font)
        self.y += step + 13 * max(cell.count("\n") for cell in cells)
        return self

    def stroke(self, *points):
        path = raw.FPDFPageObj_CreateNewPath(points[0][0], HEIGHT - points[0][1])
        for x, y in points[1:]:
            raw.FPDFPath_LineTo(path, x, HEIGHT - y)
        raw.FPDFPath_SetDrawMode(path, raw.FPDF_FILLMODE_NONE, True)
        raw.FPDFPage_InsertObject(self.page, path)
        return self

    def picture(self, x, y, width, height, image=None):
        item = pypdfium2.PdfImage.new(self.document)
        item.set_bitmap(pypdfium2.PdfBitmap.from_pil(image or Image.new("RGB", (8, 8), "teal")))
        item.set_matrix(pypdfium2.PdfMatrix(width, 0, 0, height, x, HEIGHT - y - height))
        self.page.insert_obj(item)
        return self

    def comment(self, text):
        annotation = raw.FPDFPage_CreateAnnot(self.page, raw.FPDF_ANNOT_TEXT)
        raw.FPDFAnnot_SetStringValue(annotation, b"Contents", _wide(text))
        raw.FPDFPage_CloseAnnot(annotation)
        return self

    def link(self, address, left, top, right, bottom):
        annotation = raw.FPDFPage_CreateAnnot(self.page, raw.FPDF_ANNOT_LINK)
        raw.FPDFAnnot_SetRect(annotation, raw.FS_RECTF(left, HEIGHT - top, right, HEIGHT - bottom))
        raw.FPDFAnnot_SetURI(annotation, address.encode())
        raw.FPDFPage_CloseAnnot(annotation)
        return self

    def data(self):
        for page in self._pages:
            page.gen_content()
        self.document.save(file := io.BytesIO())
        return file.getvalue()


def _wide(text):
    buffer = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le"))
    return ctypes.cast(buffer, raw.FPDF_WIDESTRING)
