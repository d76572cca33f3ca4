"""This module holds the reader's fonts, sizes and colours. Lengths are in ems of the body text unless they say so."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QFont

from kbtray.ui.common.theme import Colours
from kbtray.ui.common.typography import CHINESE_FAMILIES

NORMAL_PIXELS, PREVIEW_PIXELS = 17, 14
MEASURE = 40  # That is 40 Chinese characters to a line, or about 80 letters.
_NARROW_PIXELS = 520
# On Linux the desktop's own font is often DejaVu Sans, which is too wide for long reading.
_READING_FAMILIES = ["Segoe UI", "Helvetica Neue", "Inter", "Noto Sans", *CHINESE_FAMILIES]
CODE_FAMILIES = [
    "Cascadia Mono",
    "Consolas",
    "Menlo",
    "JetBrains Mono",
    "Noto Sans Mono",
    "DejaVu Sans Mono",
]
# Each colour is given for the light theme and then for the dark one.
_INKS = {
    "highlight": ("#fdeea9", "#54481c"),
    "highlight-edge": ("#e9b824", "#c9a233"),
    "comment-card": ("#fffaea", "#2c2a21"),
    "chip": ("#eef0f4", "#31343b"),
    "selected": ("#4d3a8bff", "#595b93ff"),
    "current-match": ("#ffb866", "#96591a"),
    "keyword": ("#cf222e", "#ff8b82"),
    "string": ("#0a6640", "#9bd8a5"),
    "number": ("#0550ae", "#79c0ff"),
    "function": ("#7741d6", "#d2a8ff"),
    "type": ("#953800", "#ffb574"),
    "comment": ("#6a737d", "#8f98a3"),
    "blue": ("#2a6fdb", "#7fb0ff"),
    "green": ("#15834a", "#62cf94"),
    "orange": ("#b45f06", "#f2b062"),
    "red": ("#c9252b", "#ff8085"),
}
_CALLOUT_TYPES = {
    "green": "tip hint important success check done",
    "orange": "warning caution attention question help faq",
    "red": "failure fail missing danger error bug",
}


@dataclass(frozen=True)
class Setting:
    """A Setting says how one kind of block is set. The gap between two blocks is the larger of their two."""

    size: float = 1
    leading: float = 1.72  # in ems of its own size
    above: float = 0.95
    below: float = 0.95
    is_bold: bool = False
    ink: str = "text"


SETTINGS = {
    "paragraph": Setting(),
    "item": Setting(above=0.3, below=0.3),
    "h1": Setting(1.5, 1.35, 1.9, 0.6, is_bold=True),
    "h2": Setting(1.32, 1.35, 1.9, 0.6, is_bold=True),
    "h3": Setting(1.14, 1.4, 1.6, 0.5, is_bold=True),
    "h4": Setting(1, 1.5, 1.4, 0.4, is_bold=True),
    "h5": Setting(1, 1.5, 1.4, 0.4, is_bold=True),
    "h6": Setting(0.94, 1.5, 1.4, 0.4, is_bold=True, ink="muted"),
    "code": Setting(0.8, 1.6),
    "row": Setting(0.88, 1.55, 1.1, 1.1),
    "header-row": Setting(0.88, 1.55, 1.1, 1.1, is_bold=True),
    "rule": Setting(leading=0.5, above=1.2, below=1.2),
    "gap": Setting(leading=0, above=0.4, below=0.4),
    "callout-title": Setting(0.95, 1.5, below=0.3, is_bold=True),
    "comment": Setting(0.86, 1.55, 0.5, 0.5),
    "footnote": Setting(0.85, 1.6, 0.35, 0.35),
    "title": Setting(1.75, 1.3, 0, 0.5, is_bold=True),
    "about": Setting(0.8, 1.6, 0.3, 0.3, ink="muted"),
    "tags": Setting(0.76, 2.1, 0.4, 0.4, ink="muted"),
    "label": Setting(0.72, 1.5, 1, 0.15, is_bold=True, ink="muted"),
    "aside": Setting(0.88, 1.65, 0.15, 0.6),
    "error": Setting(0.88, 1.6, ink="danger"),
}


@dataclass(frozen=True)
class Look:
    """A Look is all that a block's layout depends on, besides the block."""

    theme: Colours
    pixels: int  # the size of the body text
    width: int  # of the column of text, in pixels
    pixel_ratio: float

    @property
    def is_dark(self) -> bool:
        return QColor(self.theme.background).lightness() < 128

    def colour(self, name: str) -> QColor:
        """Return one of the reader's own colours, or one of the theme's."""
        return QColor(_INKS[name][self.is_dark] if name in _INKS else getattr(self.theme, name))

    def font(self, size: float = 1, *, is_bold: bool = False, is_code: bool = False) -> QFont:
        if size > 1 and self.width < _NARROW_PIXELS:  # Large headings would take several lines there.
            size = 1 + (size - 1) * 0.55
        font = QFont()
        families = [*CODE_FAMILIES, *CHINESE_FAMILIES, "monospace"] if is_code else _READING_FAMILIES
        font.setFamilies([*families, font.family()])
        font.setPixelSize(max(11, round(self.pixels * size)))
        font.setBold(is_bold)
        font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        return font


def callout_ink(callout_type: str) -> str:
    """Return the name of the colour for one of Obsidian's types of callout."""
    return next((ink for ink, types in _CALLOUT_TYPES.items() if callout_type in types.split()), "blue")
