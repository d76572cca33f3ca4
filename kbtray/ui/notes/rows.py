"""This module draws a note as a row of a list. Everything in a row comes from the index, and nothing is fetched."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QTextCharFormat, QTextLayout

from kbtray.core.addresses import site_of
from kbtray.index.search.results import Hit
from kbtray.ui.common.theme import DARK, colours, tinted
from kbtray.ui.common.typography import format_range, marked_spans, punctuation_formats
from kbtray.ui.notes.describing import (
    kind_icon,
    origin_of,
    reading_time,
    relative_date,
    site_look,
    value_name,
)
from kbtray.vault.note import FAILED

_NARROWEST_CHARACTER = (
    4  # in pixels, on average. Measuring more characters than could fit would only cost time.
)
_MARK_SIZE = 13
_MOST_TAGS = 4
_ORIGIN_WIDTH = 84


def draw_site_icon(painter: QPainter, box: QRect, host: str, font: QFont) -> None:
    """Draw a site's letter on its colour."""
    look, font = site_look(host), QFont(font)
    font.setPixelSize(round(box.height() * 0.56))
    font.setWeight(QFont.Weight.DemiBold)
    ground, ink_colour = QColor(look.colour), QColor("white")
    if look.name == host:  # An unknown site's colour means nothing, so it is kept quiet.
        ink_colour = ground.lighter(135) if colours() is DARK else ground.darker(112)
        ground.setAlphaF(0.24 if colours() is DARK else 0.15)
    _fill(painter, box, ground, box.height() / 4)
    painter.setFont(font)
    painter.setPen(ink_colour)
    ink = QFontMetrics(font).tightBoundingRect(look.letter)
    painter.drawText(QRectF(box).center() - QRectF(ink).center(), look.letter)


def draw_divider(painter: QPainter, box: QRect, label: str, font: QFont) -> None:
    """Draw a few quiet words, and a line from them to the edge."""
    font, box = QFont(font), box.adjusted(21, 4, -14, 0)
    font.setPixelSize(12)
    painter.setFont(font)
    painter.setPen(QColor(colours().muted))
    written = painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, label)
    line = QRect(written.right() + 10, box.center().y(), max(box.right() - written.right() - 10, 0), 1)
    painter.fillRect(line, QColor(colours().border))


class RowPainter:
    """A RowPainter draws one row. Each kind of list has a subclass that arranges the parts."""

    HEIGHT = 0

    def __init__(self, painter: QPainter, rect: QRect, font: QFont, words: Sequence[str]) -> None:
        self._painter, self._font, self._words = painter, font, words
        self._box = rect.adjusted(6, 1, -4, -1)

    def draw(self, hit: Hit) -> None:
        raise NotImplementedError

    def draw_background(self, *, is_selected: bool, is_under_pointer: bool, has_cursor: bool) -> None:
        if is_selected or is_under_pointer:
            _fill(self._painter, self._box, colours().selection if is_selected else colours().surface, 8)
        if has_cursor and not is_selected:
            self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._painter.setPen(QColor(colours().accent))
            self._painter.setBrush(Qt.BrushStyle.NoBrush)
            self._painter.drawRoundedRect(QRectF(self._box).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)

    def draw_link(self, label: str) -> None:
        """Draw a row that leads somewhere, and is no note."""
        box, accent = self._box, colours().accent
        self._painter.drawPixmap(box.left() + 20, box.center().y() - 8, tinted("all", accent, 18))
        self._text(label, box.left() + 53, box.right(), box.height() // 2 + 5, 13, accent)

    def _icon(self, hit: Hit, top: int, size: int) -> int:
        """Draw the note's icon, with a dot beside it if the note is unread. Return where the text starts."""
        box = QRect(self._box.left() + 15, self._box.top() + top, size, size)
        if hit.is_unread:
            _fill(self._painter, QRect(box.left() - 10, box.center().y() - 2, 6, 6), colours().button, 3)
        if (host := site_of(hit.source)) and hit.kind in ("web", ""):
            draw_site_icon(self._painter, box, host, self._font)
        else:
            _fill(self._painter, box, colours().line, size / 4)
            name = "problem" if hit.status == FAILED else kind_icon(hit.kind)
            inset = (size - 18) // 2
            self._painter.drawPixmap(box.left() + inset, box.top() + inset, tinted(name, colours().muted, 18))
        return box.right() + 11

    def _title(self, hit: Hit, left: int, right: int, baseline: int) -> None:
        """Draw the title, with the marks of a starred or private note at the end of its line."""
        marks = [("starred", colours().star, hit.is_starred), ("private", colours().muted, hit.is_private)]
        for name, colour, is_set in marks:
            if is_set:
                self._mark(name, colour, right - _MARK_SIZE, baseline)
                right -= _MARK_SIZE + 4
        weight = QFont.Weight.Bold if hit.is_unread else QFont.Weight.Normal
        self._text(hit.title, left, right, baseline, 14, colours().text, weight, self._words)

    def _status(self, hit: Hit, left: int, right: int, baseline: int) -> int:
        """Draw the status of a note that is not complete, and return where the next part starts."""
        if not hit.status:
            return left
        colour = colours().danger if hit.status == FAILED else colours().accent
        return self._text(value_name("status", hit.status), left, right, baseline, 12, colour) + 8

    def _tags(self, hit: Hit, left: int, right: int, baseline: int) -> int:
        """Draw the newest tags that fit, ending at `right`, and return where they start."""
        for tag in reversed(hit.tags[-_MOST_TAGS:]):
            width = min(self._width(f"#{tag}", 11) + 10, 120)
            if right - width < left:
                break
            pill = QRect(right - width, self._box.top() + baseline - 13, width, 18)
            _fill(self._painter, pill, colours().tag, 5)
            self._text(f"#{tag}", pill.left() + 5, pill.right() - 2, baseline, 11, colours().accent)
            right -= width + 4
        return right

    def _mark(self, name: str, colour: str, left: int, baseline: int) -> None:
        self._painter.drawPixmap(left, self._box.top() + baseline - 11, tinted(name, colour, _MARK_SIZE))

    def _text_ending_at(self, text: str, right: int, baseline: int) -> int:
        """Draw a few quiet words at the end of a line, and return where the rest of the line must end."""
        left = right - self._width(text, 11)
        self._text(text, left, right + 2, baseline, 11, colours().muted)
        return left - 8

    def _text(
        self,
        text: str,
        left: int,
        right: int,
        baseline: int,
        pixels: int,
        colour: str,
        weight: QFont.Weight = QFont.Weight.Normal,
        marked: Sequence[str] = (),
    ) -> int:
        """Draw one line, cut to its room, and return where it ends."""
        font = self._sized(pixels, weight)
        text = text[: max(right - left, 0) // _NARROWEST_CHARACTER + 1]
        text = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, right - left)
        layout = QTextLayout(text, font)
        marks = [format_range(start, length, _marked()) for start, length in marked_spans(text, marked)]
        layout.setFormats(marks + punctuation_formats(text, font))
        layout.beginLayout()
        line = layout.createLine()
        layout.endLayout()
        self._painter.setPen(QColor(colour))
        layout.draw(self._painter, QPointF(left, self._box.top() + baseline - line.ascent()))
        return left + round(line.naturalTextWidth())

    def _width(self, text: str, pixels: int) -> int:
        return QFontMetrics(self._sized(pixels)).horizontalAdvance(
            text[: self._box.width() // _NARROWEST_CHARACTER]
        )

    def _sized(self, pixels: int, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
        font = QFont(self._font)
        font.setPixelSize(pixels)
        font.setWeight(weight)
        return font


class CompactRow(RowPainter):
    """A CompactRow has two lines, so that the popup shows many results at once."""

    HEIGHT = 52

    def draw(self, hit: Hit) -> None:
        left, right = self._icon(hit, 11, 28), self._box.right() - 10
        self._title(hit, left, self._text_ending_at(relative_date(hit.time), right, 21), 21)
        right = self._tags(hit, right - (right - left) // 4, right, 40) - 2
        left = self._status(hit, left, right, 40)
        if origin := hit.author or origin_of(hit):
            left = self._text(origin, left, min(left + _ORIGIN_WIDTH, right), 40, 12, colours().quiet) + 7
        text = hit.snippet if self._words else hit.summary or hit.snippet
        self._text(text, left, right, 40, 12, colours().muted, marked=self._words)


class FullRow(RowPainter):
    """A FullRow has a line each for the title, the summary, and where and when the note came from."""

    HEIGHT = 80

    def draw(self, hit: Hit) -> None:
        left, right = self._icon(hit, 12, 30), self._box.right() - 10
        title_end = right
        if hit.highlight_count:
            title_end = self._text_ending_at(str(hit.highlight_count), right, 24) - _MARK_SIZE + 6
            self._mark("highlight", colours().star, title_end, 24)
            title_end -= 6
        self._title(hit, left, title_end, 24)
        text = hit.snippet if self._words else hit.summary or hit.snippet
        self._text(text, left, right, 45, 12, colours().quiet, marked=self._words)
        right = self._tags(hit, left + (right - left) * 11 // 20, right, 66) - 2
        left = self._status(hit, left, right, 66)
        when = " · ".join(filter(None, [relative_date(hit.time), reading_time(hit)]))
        # The icon stands for the site, so an author takes its place.
        origin = hit.author or origin_of(hit)
        if origin and when:
            when = f" · {when}"
        left = self._text(origin, left, right - self._width(when, 11), 66, 11, colours().muted)
        self._text(when, left, right + 2, 66, 11, colours().muted)


def _fill(painter: QPainter, box: QRect, colour: str | QColor, radius: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(box, radius, radius)


def _marked() -> QTextCharFormat:
    style = QTextCharFormat()
    style.setBackground(QColor(colours().mark))
    style.setForeground(QColor(colours().text))
    return style
