"""This module reads the text of a PDF's page as spans, each with its place, size and font."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray
from pypdfium2 import raw

from kbtray.capture.files.readers.layout.page import RIGHT_TO_LEFT, WIDE_GAP, Box, Font, Span
from kbtray.capture.files.readers.pdf.fonts import Fonts
from kbtray.capture.files.readers.pdf.spread_code import WORD_GAP, in_spread_lines

UNREADABLE = "\ufffd"
_HYPHENS = (0x02, 0xAD, 0xFFFE)  # PDFium has two signs of its own for a hyphen at the end of a line.
_SPACES = numpy.array([0x09, 0x0A, 0x0D, 0x20, 0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000])
# Fonts give ligatures, and radicals in place of the characters that look the same. Neither would be found.
_PLAIN_FORMS = (
    {
        code: unicodedata.normalize("NFKC", chr(code))
        for code in (*range(0x2F00, 0x2FD6), *range(0xFB00, 0xFB07))
    }
    | str.maketrans(  # NFKC leaves these radicals as they are.
        "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
        "母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
    )
    # Word takes its bullets from the Symbol and Wingdings fonts.
    | dict.fromkeys(map(ord, "\uf0b7\uf0a7\uf0d8\uf076\uf06c\uf06e\uf075\uf0fc\uf0a8"), "•")
    | dict.fromkeys(
        [*range(0x20), *range(0x7F, 0xA0), *range(0xD800, 0xE000), *range(0xFDD0, 0xFDF0), 0xFFFF]
    )
    | dict.fromkeys(range(0xF8E5, 0xF8FF))  # These are the pieces of tall brackets.
    | dict.fromkeys(_HYPHENS, "-")
)
# TeX's bitmap fonts have no Unicode map. Their codes are ASCII, apart from the ligatures and dashes.
_TEX_FORMS = dict(
    zip(
        b"\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f\x15\x16\x10\x11\x88",
        ["ff", "fi", "ffi", "ffl", "ff", "fi", "fl", "ffi", "ffl", "–", "—", "“", "”", "•"],
        strict=True,
    )
)
_AS_CODE = str.maketrans("∗−ˆ˜”’", "*-^~\"'", " ")
# TeX also sets an accent and its letter as two characters.
_ACCENTS = dict(zip("´¨ˆ˜ˇ˘˚¸", "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u0327", strict=True))
_LOOSE_ACCENT = re.compile(f"(?<!/)([{''.join(_ACCENTS)}])([A-Za-zı])")


def _fast(function: Any, result: Any, *arguments: Any) -> Callable[..., int]:
    """Return a function of PDFium's that takes plain addresses. It is called for every character of a file."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result, ctypes.c_void_p, ctypes.c_int, *arguments))


_box_at = _fast(raw.FPDFText_GetLooseCharBox, ctypes.c_int, ctypes.c_void_p)
_object_at = _fast(raw.FPDFText_GetTextObject, ctypes.c_size_t)
_code_at = _fast(raw.FPDFText_GetUnicode, ctypes.c_uint)


@dataclass(frozen=True)
class View:
    """A View turns a page so that most of its text is upright, and measures from its top left corner."""

    turns: int  # the quarter turns by which that text is turned to the left
    x: float = 0
    y: float = 0

    def point(self, x: Any, y: Any) -> tuple[Any, Any]:
        across, down = ((x, -y), (y, x), (-x, y), (-y, -x))[self.turns]
        return across - self.x, down - self.y

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        (x0, y0), (x1, y1) = self.point(left, bottom), self.point(right, top)
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


class _Style(NamedTuple):
    """A _Style is what all the characters of one text object share."""

    baseline: float
    size: float
    font: Font
    is_upright: bool
    is_mapped: bool  # whether the font says which characters it draws


class PageText:
    """PageText is the visible characters of one page."""

    def __init__(self, page: Any, fonts: Fonts) -> None:
        self._text_page, self._fonts = page.get_textpage(), fonts
        count, handle = max(self._text_page.count_chars(), 0), ctypes.addressof(self._text_page.raw.contents)
        codes = numpy.frombuffer(self._text_page.get_text_range().encode("utf-32-le"), numpy.uint32)
        if len(codes) != count:  # PDFium leaves some characters out of the text, but still counts them.
            codes = numpy.fromiter(map(_code_at, repeat(handle), range(count)), numpy.uint32, count)
        is_space = numpy.isin(codes, _SPACES)
        self._places = places = numpy.flatnonzero(~is_space)
        self._codes = codes[places]
        self._follows_space = (places > 0) & is_space[places - 1] & (codes[places - 1] != ord("\n"))
        self._characters = "".join(map(chr, numpy.where(is_space, 32, codes.clip(max=0x10FFFF)).tolist()))
        indices = places.tolist()
        boxes = numpy.zeros((len(indices), 4), numpy.float32)
        addresses = range(boxes.ctypes.data, boxes.ctypes.data + boxes.nbytes, boxes.itemsize * 4)
        sum(map(_box_at, repeat(handle), indices, addresses))
        boxes = numpy.nan_to_num(boxes)
        self._objects = numpy.fromiter(map(_object_at, repeat(handle), indices), numpy.uint64, len(indices))
        view = View(_turns(boxes) if len(indices) > 8 else page.get_rotation() // 90)
        whole = view.box(*page.get_bbox())
        self.view, self.area = replace(view, x=whole.left, y=whole.top), Box(0, 0, whole.width, whole.height)
        (x0, y0), (x1, y1) = (
            self.view.point(boxes[:, 0], boxes[:, 1]),
            self.view.point(boxes[:, 2], boxes[:, 3]),
        )
        self._left, self._right = numpy.minimum(x0, x1), numpy.maximum(x0, x1)
        self._top, self._bottom = numpy.minimum(y0, y1), numpy.maximum(y0, y1)
        self._characters = RIGHT_TO_LEFT.sub(self._from_the_right, self._characters)

    def _from_the_right(self, word: re.Match[str]) -> str:
        """Put an Arabic or Hebrew word's letters in order. PDFium does so only if they are in one text object."""
        first = self._places.searchsorted(word.start())
        own = slice(first, first + len(word[0]))
        if (
            numpy.ptp(self._objects[own]) == 0
            or numpy.ptp(self._bottom[own]) > self._bottom[first] - self._top[first]
        ):
            return word[0]
        return "".join(word[0][place] for place in numpy.argsort(-self._right[own].round(1), kind="stable"))

    def spans(self, links: Sequence[tuple[Box, str]], rules: Sequence[Box]) -> tuple[list[Span], list[str]]:
        """Return the upright spans, which end at the edges of links and at upright rules, and the other texts."""
        if not len(self._places):
            return [], []
        starts = numpy.flatnonzero(numpy.r_[True, self._objects[1:] != self._objects[:-1]])
        styles = list(self._styles(starts))
        style_of = numpy.repeat(numpy.arange(len(starts)), numpy.diff(starts, append=len(self._places)))
        link_of, legible = self._link_numbers(links), self._legible_fonts(starts, styles)
        is_cut, is_spread = self._cuts(styles, style_of, rules)
        firsts = numpy.flatnonzero(numpy.r_[True, is_cut | (link_of[1:] != link_of[:-1])])
        columns = (
            *(each[firsts] for each in (self._places, style_of, self._follows_space, link_of, is_spread)),
            self._places[numpy.r_[firsts[1:], len(self._places)] - 1],
            *(numpy.minimum.reduceat(self._left, firsts), numpy.maximum.reduceat(self._right, firsts)),
        )
        addresses = ["", *(address for _, address in links)]
        spans, turned = [], []
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for first, style, follows_space, link, is_code, last, left, right in rows:
            baseline, size, font, is_upright, is_mapped = styles[style]
            text = self._characters[first : last + 1]
            if is_code:
                text, font = text.translate(_AS_CODE), Font(font.name, is_fixed=True)
            text = _plain(text if is_mapped else _unmapped(text, is_legible=font.name in legible))
            if text and is_upright:
                spans.append(
                    Span(text, left, right, baseline, size, first, font, follows_space, addresses[link])
                )
            elif text:
                turned.append(text)
        _lift_initials(spans)
        return spans, turned

    def _cuts(
        self, styles: Sequence[_Style], style_of: NDArray[Any], rules: Sequence[Box]
    ) -> tuple[Any, Any]:
        """Return whether a span ends after each character but the last, and whether each is in spread code."""
        numbers: dict[object, int] = {}
        facts = [
            (
                each.baseline,
                each.size,
                each.is_upright,
                each.font.is_for_formulas or each.font.is_fixed,
                numbers.setdefault(each[1:], len(numbers)),
            )
            for each in styles
        ]
        baselines, sizes, is_upright, is_special, kinds = numpy.array(facts)[style_of].T
        gaps = numpy.maximum(self._left[1:] - self._right[:-1], self._left[:-1] - self._right[1:]) / sizes[1:]
        steps, is_new_object = abs(numpy.diff(baselines)) / sizes[1:], numpy.diff(style_of) > 0
        is_apart = self._follows_space[1:] | (gaps > 0.15)
        is_cut = (gaps > WIDE_GAP) | (steps > 0.05) | (is_new_object & is_apart)
        is_cut |= self._crosses(rules, baselines) & (is_new_object | is_apart)
        is_cut = (is_cut & (is_upright[1:] > 0)) | (kinds[1:] != kinds[:-1])
        is_spread = in_spread_lines(self._codes * (is_special == 0), gaps, steps > 0.5)
        return numpy.where(is_spread[1:], (gaps > WORD_GAP) | (steps > 0.5), is_cut), is_spread

    def _styles(self, starts: NDArray[numpy.intp]) -> Iterator[_Style]:
        text_page, view = self._text_page.raw, self.view
        objects = [ctypes.cast(address, raw.FPDF_PAGEOBJECT) for address in self._objects[starts].tolist()]
        counts = numpy.diff(starts, append=len(self._codes))
        fonts = self._fonts.of(self._text_page.page, objects, counts, self._codes, self._right - self._left)
        matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        heights = numpy.maximum.reduceat(self._bottom - self._top, starts).tolist()
        middles = self._places[starts + counts // 2].tolist()
        for place, middle, font, height in zip(
            self._places[starts].tolist(), middles, fonts, heights, strict=True
        ):
            raw.FPDFText_GetMatrix(text_page, place, matrix)
            raw.FPDFText_GetCharOrigin(text_page, place, x, y)
            size = abs(raw.FPDFText_GetFontSize(text_page, place)) * math.hypot(matrix.c, matrix.d)
            if not (height / 6 < size < height * 12 + 30 and size > 0.5):
                size = max(height, 1)  # A font that is drawn by the file itself may have any scale.
            across, down = View(view.turns).point(matrix.a, matrix.b)
            # Upright characters that go down the page are Chinese or Japanese in columns.
            is_upright = abs(down) <= 0.2 * abs(across) or (view.turns == 3 and abs(matrix.b) < 0.01)
            is_mapped = not all(
                raw.FPDFText_HasUnicodeMapError(text_page, each) == 1 for each in (place, middle)
            )
            baseline = view.point(x.value, y.value)[1]
            if middle - place < 2 and self._characters[place].isdecimal():
                # A font may have raised digits of its own, which stand on the baseline as far as the file tells.
                rise = baseline - view.box(*self._text_page.get_charbox(place)).bottom
                baseline, size = (baseline - rise, 0.65 * size) if rise > 0.25 * size else (baseline, size)
            yield _Style(baseline, round(size, 1), font, is_upright, is_mapped)

    def _legible_fonts(self, starts: NDArray[numpy.intp], styles: Sequence[_Style]) -> set[str]:
        """Return the names of the fonts that have no Unicode map, but whose codes read as words all the same."""
        texts: defaultdict[str, str] = defaultdict(str)
        for style, start, end in zip(styles, starts, [*starts[1:], len(self._places)], strict=True):
            if not style.is_mapped:
                texts[style.font.name] += self._characters[self._places[start] : self._places[end - 1] + 1]
        return {
            name for name, text in texts.items() if _reads_as_words(text) or (not name and len(text) < 40)
        }

    def _link_numbers(self, links: Sequence[tuple[Box, str]]) -> NDArray[numpy.intp]:
        numbers = numpy.zeros(len(self._left), numpy.intp)
        x, y = (self._left + self._right) / 2, (self._top + self._bottom) / 2
        for number, (box, _) in enumerate(links, 1):
            numbers[(box.left < x) & (x < box.right) & (box.top < y) & (y < box.bottom)] = number
        return numbers

    def _crosses(self, rules: Sequence[Box], baselines: NDArray[numpy.float64]) -> NDArray[numpy.bool_]:
        """Return for each character but the first whether a rule stands between it and the one before."""
        x, y = (self._left + self._right) / 2, baselines[1:]
        crosses = numpy.zeros(len(y), bool)
        for rule in rules:
            crosses |= (x[:-1] < rule.left) & (rule.left <= x[1:]) & (rule.top < y) & (y < rule.bottom)
        return crosses


def _turns(boxes: NDArray[numpy.float32]) -> int:
    """Return the direction in which most characters follow each other. Hebrew and Arabic go leftwards upright."""
    x, y = numpy.diff(boxes[:, 0]), numpy.diff(boxes[:, 3])
    if 2 * numpy.count_nonzero(abs(x) >= abs(y)) >= len(x):
        return 0
    return 1 if numpy.median(y) > 0 else 3


def _plain(text: str) -> str:
    if text.isascii() and text.isprintable():
        return " ".join(text.split()) if "  " in text else text
    # PDFium gives a character beyond the first plane as two.
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace").translate(_PLAIN_FORMS)
    text = _LOOSE_ACCENT.sub(lambda match: match[2].replace("ı", "i") + _ACCENTS[match[1]], text)
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _reads_as_words(text: str) -> bool:
    """Return whether a text is mostly small letters, with as many vowels among them as languages have."""
    letters = re.findall("[a-z]", text)
    vowels = sum(letter in "aeiou" for letter in letters)
    is_mostly_letters = len(letters) > max(0.35 * len(text.replace(" ", "")), 8)
    return is_mostly_letters and 0.28 < vowels / len(letters) < 0.55


def _unmapped(text: str, *, is_legible: bool) -> str:
    return text.translate(_TEX_FORMS) if is_legible else UNREADABLE * len(text.replace(" ", ""))


def _lift_initials(spans: Sequence[Span]) -> None:
    """Put each large initial into the first of the lines that it stands beside."""
    for initial, rest in pairwise(spans):
        is_beside = -0.5 * rest.size < rest.left - initial.right < rest.size and len(initial.text) == 1
        if (
            is_beside
            and initial.size > 1.8 * rest.size
            and 0.5 * rest.size < initial.baseline - rest.baseline < initial.size
        ):
            initial.baseline, initial.size, initial.font = rest.baseline, rest.size, rest.font
            initial.right, rest.follows_space = rest.left, False
