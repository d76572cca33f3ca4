"""This module breaks one piece of styled text into lines, paints it, and says where its characters are."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPainter,
    QTextCharFormat,
    QTextLayout,
    QTextLine,
    QTextOption,
)

from kbtray.ui.common.typography import as_qt_counts, format_range, punctuation_formats
from kbtray.ui.reader.assets import Assets
from kbtray.ui.reader.document import INSET, Block, Span, Style
from kbtray.ui.reader.insets import InsetBox
from kbtray.ui.reader.look import SETTINGS, Look

# A QTextLayout cannot hold images. So an inset is an invisible character, spaced out to the inset's width. It is
# a Chinese one, because a line may break on either side of those.
_SPACER = "口"
_FOR_QT = str.maketrans({"\n": "\N{LINE SEPARATOR}", INSET: _SPACER})
_SHARES = {"center": 0.5, "right": 1.0}  # how much of a line's spare room goes before it


@dataclass
class _Line:
    """A _Line is one line of a box, with its range in Qt's units and the height that it takes."""

    qt: QTextLine
    start: int
    end: int
    top: float
    bottom: float
    baseline: float


class TextBox:
    """A TextBox is a block's text from `start` to `end`, laid out within the top and sides of `room`.

    Offsets count from the start of the block, and points from its top left corner.
    """

    def __init__(
        self,
        block: Block,
        start: int,
        end: int,
        room: QRectF,
        look: Look,
        assets: Assets,
        alignment: str = "",
    ) -> None:
        self.start, self.end, self.room = start, end, room
        self._look, self._assets, self._setting = look, assets, SETTINGS[block.kind]
        self.font = look.font(self._setting.size, is_bold=self._setting.is_bold, is_code=block.kind == "code")
        self._spans = [span for span in block.spans if start <= span.start < end]
        text = block.text[start:end]
        self._code = text if block.kind == "code" else ""
        self._units: Sequence[int] = range(len(text) + 1)  # Qt's offset for each of Python's
        if len(as_qt_counts(text)) > len(text):
            self._units = list(itertools.accumulate((1 + (ord(each) > 0xFFFF) for each in text), initial=0))
        self.insets = {
            self._to_qt(span.start): InsetBox.of(span.inset, assets, look, room.width() - 1)
            for span in self._spans
            if span.inset
        }
        self._layout = QTextLayout(text.translate(_FOR_QT), self.font)
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setTabStopDistance(self.font.pixelSize() * 2.4)
        self._layout.setTextOption(option)
        self._layout.setCacheEnabled(True)
        formats = [self._format(span) for span in self._spans]
        shared_marks = [] if self._code else punctuation_formats(text, self.font)
        self._layout.setFormats([*formats, *shared_marks, *self._colours_of_code(block)])
        self.lines = self._break_lines(_SHARES.get(alignment, 0))
        room.setBottom(self.lines[-1].bottom)

    def rects(self, start: int, end: int) -> Iterator[QRectF]:
        """Yield the rectangle that a range takes on each line, as high as its letters or its insets."""
        first, last, em = self._to_qt(start), self._to_qt(end), self.font.pixelSize()
        for line in self.lines:
            if (begin := max(first, line.start)) < (stop := min(last, line.end)):
                left, right = sorted([_x_of(line, begin), _x_of(line, stop)])
                rect = QRectF(left, line.baseline - em * 1.06, right - left, em * 1.4)
                for at, inset in self.insets.items():
                    if begin <= at < stop:
                        is_alone = inset.has_own_line and stop - begin == 1
                        rect = inset.rect.adjusted(-3, -3, 3, 3) if is_alone else rect.united(inset.rect)
                yield rect

    def caret_rect(self, offset: int) -> QRectF:
        """Return a rectangle with no width, and the height of the line, before the character at this offset."""
        at = self._to_qt(offset)
        line = self._line_with(at)
        return QRectF(_x_of(line, at), line.top, 0, line.bottom - line.top)

    def line_around(self, offset: int) -> tuple[int, int]:
        """Return the start and end of the line that holds an offset, without a line break that ends it."""
        line = self._line_with(self._to_qt(offset))
        is_broken = self._layout.text().endswith(
            "\N{LINE SEPARATOR}", 0, self._from_qt(line.end) - self.start
        )
        return self._from_qt(line.start), self._from_qt(line.end - 1 if is_broken else line.end)

    def offset_at(self, point: QPointF) -> int:
        """Return the offset between two characters that is nearest to a point."""
        line = next((line for line in self.lines if point.y() < line.bottom), self.lines[-1])
        return self._from_qt(line.qt.xToCursor(point.x()))

    def paint_behind(self, painter: QPainter) -> None:
        """Paint the grounds of code, chips and highlights."""
        look = self._look
        painter.setPen(Qt.PenStyle.NoPen)
        for span in self._spans:
            if span.style & (Style.CODE | Style.CHIP) and span.highlight is None:
                is_offer = span.style & Style.MUTED
                painter.setPen(look.colour("border") if is_offer else QColor(Qt.GlobalColor.transparent))
                painter.setBrush(look.colour("background" if is_offer else "chip"))
                for rect in self.rects(span.start, span.end):
                    if span.style & Style.CHIP:
                        painter.drawRoundedRect(rect.adjusted(0, -2, 0, 2), 10, 10)
                    else:
                        painter.drawRoundedRect(rect.adjusted(-1.5, 1, 1.5, -1), 4, 4)
        for number, group in itertools.groupby(self._spans, key=lambda span: span.highlight):
            if number is not None:
                spans = list(group)
                for rect in self.rects(spans[0].start, spans[-1].end):
                    painter.fillRect(rect, look.colour("highlight"))
                    rect.setTop(rect.bottom() - 1.5)
                    painter.fillRect(rect, look.colour("highlight-edge"))

    def paint(self, painter: QPainter, ink: QColor) -> None:
        painter.setPen(ink)
        self._layout.draw(painter, QPointF())
        for inset in self.insets.values():
            inset.paint(painter, self._assets, self._look)

    def _line_with(self, at: int) -> _Line:
        return next((line for line in self.lines if at < line.end), self.lines[-1])

    def _from_qt(self, at: int) -> int:
        return self.start + bisect.bisect_left(self._units, at)

    def _to_qt(self, offset: int) -> int:
        return self._units[max(self.start, min(offset, self.end)) - self.start]

    def _format(self, span: Span) -> QTextLayout.FormatRange:
        style, made, start = span.style, QTextCharFormat(), self._to_qt(span.start)
        if span.inset:
            inset = self.insets[start]
            width = self.room.width() - 1 if inset.has_own_line else inset.rect.width()
            made.setForeground(QColor(Qt.GlobalColor.transparent))
            made.setFontLetterSpacingType(QFont.SpacingType.AbsoluteSpacing)
            made.setFontLetterSpacing(width - QFontMetricsF(self.font).horizontalAdvance(_SPACER))
            return format_range(start, 1, made)
        if style & Style.CODE:
            font = self._look.font(self._setting.size * 0.86, is_bold=self._setting.is_bold, is_code=True)
            made.setFont(font, QTextCharFormat.FontPropertiesInheritanceBehavior.FontPropertiesSpecifiedOnly)
        if style & Style.BOLD:
            made.setFontWeight(QFont.Weight.Bold)
        made.setFontItalic(bool(style & Style.ITALIC))
        made.setFontStrikeOut(bool(style & Style.STRUCK))
        made.setFontUnderline(bool(style & Style.UNDERLINED))
        if style & (Style.RAISED | Style.LOWERED):
            places = QTextCharFormat.VerticalAlignment
            made.setVerticalAlignment(
                places.AlignSuperScript if style & Style.RAISED else places.AlignSubScript
            )
        if style & Style.MUTED:
            made.setForeground(self._look.colour("muted"))
        elif span.link and span.link.kind != "comment":
            made.setForeground(self._look.colour("accent"))
        return format_range(start, self._to_qt(span.end) - start, made)

    def _colours_of_code(self, block: Block) -> Iterator[QTextLayout.FormatRange]:
        if not (block.listing and (asset := self._assets.get(block.listing))):
            return
        first = bisect.bisect_right(asset.colouring, block.offset, key=lambda stretch: stretch[1])
        for start, end, colour in itertools.islice(asset.colouring, first, None):
            if start - block.offset >= self.end:
                break
            made, at = QTextCharFormat(), self._to_qt(start - block.offset)
            made.setForeground(self._look.colour(colour))
            yield format_range(at, self._to_qt(end - block.offset) - at, made)

    def _hanging_indent(self, at: int) -> float:
        """Return how far to indent a line. The rest of a line of code that was too long stands further in than it."""
        line = self._code[: self._from_qt(at) - self.start].rpartition("\n")[2].expandtabs(4)
        depth = len(line) - len(line.lstrip())
        return (depth + 2) * QFontMetricsF(self.font).horizontalAdvance(" ") if line else 0

    def _break_lines(self, share: float) -> list[_Line]:
        """Give every line the same height and baseline, whichever fonts it uses, unless an inset needs more room."""
        em, room, lines, top = self.font.pixelSize(), self.room, [], self.room.top()
        height = em * self._setting.leading
        self._layout.beginLayout()
        while (line := self._layout.createLine()).isValid():
            indent = min(self._hanging_indent(line.textStart()), room.width() / 2)
            line.setLineWidth(room.width() - indent)
            start, end = line.textStart(), line.textStart() + line.textLength()
            insets = {at: inset for at, inset in self.insets.items() if start <= at < end}
            air = em * (0.4 if any(inset.has_own_line for inset in insets.values()) else 0.18)
            above = max([height / 2 + em * 0.36, *(air - inset.rect.top() for inset in insets.values())])
            below = max([height / 2 - em * 0.36, *(air + inset.rect.bottom() for inset in insets.values())])
            baseline = round(top + above)
            left = room.left() + indent + (room.width() - line.naturalTextWidth()) * share
            line.setPosition(QPointF(left, baseline - line.ascent()))
            lines.append(made := _Line(line, start, end, top, round(baseline + below), baseline))
            for at, inset in insets.items():
                centred = room.center().x() - inset.rect.width() / 2
                inset.rect.translate(centred if inset.has_own_line else _x_of(made, at), baseline)
            top = made.bottom
        self._layout.endLayout()
        return lines


def _x_of(line: _Line, at: int) -> float:
    x: float = line.qt.cursorToX(at)[0]  # type: ignore[index]  # PySide returns the offset as well.
    return x
