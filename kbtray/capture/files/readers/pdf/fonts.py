"""This module tells which fonts of a PDF are bold, and which have a fixed width."""

import ctypes
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import NDArray
from pypdfium2 import PdfBitmap, raw

from kbtray.capture.files.readers.layout.page import Font

# The weight that a file states is often wrong, so the name decides. TeX's names are abbreviations.
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi|-medi(?!um)|simhei|[-,]bd?$)|^(?:CM|SF|EC)(?:SS)?(?:BX|B\d|SX)|^Lin.*[TO]BI?$"
)
_FIXED = re.compile(r"(?i)mono(?!type)|courier|consol|menlo|monaco|typewriter|^(?:cm|sf|ec|tx)\w{0,2}tt")
# The Latin letters of these Chinese and Japanese fonts are all half as wide as a character, but are no code.
_HALF_WIDTH = re.compile(r"(?i)sun|song|hei|kai|ming|mincho|ms-?gothic|batang|gulim|[^ -~]")
_FORMULAS = re.compile(r"(?i)math|^(?:cm|mt|r?tx|px|newtx)(?:mi|sy|ex)|^ms[ab]m|^symbol")
_SUBSET = re.compile(r"^[A-Z]{6}\+")
_SAMPLE_PIXELS = 40
_HEAVIER = 1.3
_FIXED_PITCH, _FORCE_BOLD = 1, 1 << 18
_NARROW, _BROAD = (numpy.array(list(letters)) for letters in (b"iljtI", b"abdeghmnopuwABDEMNOR"))


class Fonts:
    """Fonts remembers what it has learnt of the fonts of one document."""

    def __init__(self) -> None:
        self._measured: dict[str, bool] = {}

    def of(
        self,
        page: Any,
        objects: Sequence[Any],
        counts: NDArray[numpy.intp],
        codes: NDArray[Any],
        widths: NDArray[Any],
    ) -> list[Font]:
        """Return the font of each text object of a page, given how many of the page's characters each has."""
        handles = [raw.FPDFTextObj_GetFont(each) if each else None for each in objects]
        addresses = [ctypes.addressof(handle.contents) if handle else 0 for handle in handles]
        address_of = numpy.repeat(addresses, counts)
        fonts = {0: Font()}
        for address, handle in dict(zip(addresses, handles, strict=True)).items():
            if address:
                is_its = address_of == address
                fonts[address] = self._font(handle, codes[is_its], widths[is_its])
        nameless = {
            address: each
            for address, each in zip(addresses, objects, strict=True)
            if address and not fonts[address].name
        }
        for address in _heavy_fonts(page, nameless, address_of):
            fonts[address] = fonts[address]._replace(is_bold=True)
        # A font that has no bold is made bold by drawing its outline too.
        is_outlined = (
            raw.FPDFTextObj_GetTextRenderMode(each) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE for each in objects
        )
        return [
            fonts[address]._replace(is_bold=True) if outlined else fonts[address]
            for address, outlined in zip(addresses, is_outlined, strict=True)
        ]

    def _font(self, handle: Any, codes: NDArray[Any], widths: NDArray[Any]) -> Font:
        buffer = ctypes.create_string_buffer(256)
        raw.FPDFFont_GetBaseFontName(handle, buffer, len(buffer))
        name, flags = (
            _SUBSET.sub("", buffer.value.decode(errors="replace")),
            max(raw.FPDFFont_GetFlags(handle), 0),
        )
        is_fixed = bool(_FIXED.search(name))
        if not (is_fixed or _HALF_WIDTH.search(name)):
            measured = self._measured.get(name)
            if measured is None and (measured := _has_equal_widths(codes, widths)) is not None and name:
                self._measured[name] = measured
            is_fixed = (
                bool(flags & _FIXED_PITCH and numpy.isin(codes, _BROAD).any())
                if measured is None
                else measured
            )
        return Font(
            name, bool(_BOLD.search(name) or flags & _FORCE_BOLD), is_fixed, bool(_FORMULAS.search(name))
        )


def _heavy_fonts(page: Any, samples: dict[int, Any], address_of: NDArray[Any]) -> list[int]:
    """Return those of the fonts whose strokes are much thicker than those of most of the page's text.

    Chromium and old TeX embed fonts as drawings, which have neither a name nor a weight.
    """
    if len(samples) < 2:
        return []
    counts = [numpy.count_nonzero(address_of == address) for address in samples]
    strokes = [_stroke_width(page, sample) for sample in samples.values()]
    usual = numpy.median(numpy.repeat(strokes, counts))
    return [
        address for address, stroke in zip(samples, strokes, strict=True) if stroke > _HEAVIER * usual > 0
    ]


def _stroke_width(page: Any, text: Any) -> float:
    """Draw a text object, and return the width of its strokes as a share of the type's size."""
    raw.FPDFTextObj_GetFontSize(text, stated := ctypes.c_float())
    raw.FPDFPageObj_GetMatrix(text, matrix := raw.FS_MATRIX())
    size = abs(stated.value) * math.hypot(matrix.c, matrix.d)
    if size < 3 or not (
        drawn := raw.FPDFTextObj_GetRenderedBitmap(page.pdf, page, text, _SAMPLE_PIXELS / size)
    ):
        return 0
    ink = PdfBitmap.from_raw(drawn).to_numpy()[:, :, -1].astype(int)
    # A stroke has two edges, so its width is twice its area over the length of its outline.
    outline = sum(abs(numpy.diff(ink, axis=axis, prepend=0, append=0)).sum() for axis in (0, 1))
    return float(2 * ink.sum() / max(outline, 1) / _SAMPLE_PIXELS)


def _has_equal_widths(codes: NDArray[Any], widths: NDArray[Any]) -> bool | None:
    """Return whether narrow letters take as much room as broad ones, or None if there are too few to tell."""
    if codes.min() > 0x7F:
        return False if len(codes) > 20 else None
    narrow, broad = widths[numpy.isin(codes, _NARROW)], widths[numpy.isin(codes, _BROAD)]
    if len(narrow) < 2 or len(broad) < 3:
        return None
    return bool(
        abs(numpy.median(narrow) - numpy.median(broad)) < 0.03 * numpy.median(broad) and codes.max() < 0x3000
    )
