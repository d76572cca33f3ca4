"""This module sizes and paints the pictures and formulas that stand in a line of text."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from kbtray.core.i18n import tr
from kbtray.text.folding import one_line
from kbtray.ui.reader.assets import Assets
from kbtray.ui.reader.document import Formula, Picture
from kbtray.ui.reader.look import Look

_WRAPPED = Qt.TextFlag.TextWrapAnywhere
_MOST_STAND_IN = 1500  # characters
_TALLEST_IN_LINE = 3  # ems
_AWAITED_PICTURE = 14  # the ems of height that are kept for a picture whose size is not known yet


@dataclass
class InsetBox:
    """An InsetBox is the room that a picture or formula takes. `rect` starts out relative to the line's baseline."""

    source: Picture | Formula
    rect: QRectF
    has_own_line: bool
    stand_in: str = ""  # the text that is shown while there is no image

    @classmethod
    def of(cls, source: Picture | Formula, assets: Assets, look: Look, most_width: float) -> "InsetBox":
        asset = assets.get(source)
        is_display = isinstance(source, Formula) and source.is_display
        if asset and asset.width:
            if isinstance(source, Formula):
                scale = min(look.pixels, most_width / asset.width)
                depth = asset.depth * scale
            else:
                scale, depth = min(source.width or asset.width, most_width) / asset.width, look.pixels * 0.2
                is_display = asset.height * scale > _TALLEST_IN_LINE * look.pixels
            height = asset.height * scale
            return cls(source, QRectF(0, depth - height, asset.width * scale, height), is_display)
        if not asset and isinstance(source, Picture) and "://" not in source.link.target:
            height = _AWAITED_PICTURE * look.pixels
            return cls(source, QRectF(0, -height, most_width, height), has_own_line=True)
        metrics = QFontMetricsF(_stand_in_font(source, look))
        if isinstance(source, Formula):
            text = source.source[:_MOST_STAND_IN]
        else:
            description = one_line(source.description[:_MOST_STAND_IN]) or tr("Image")
            text = (
                f"[{metrics.elidedText(description, Qt.TextElideMode.ElideRight, most_width - look.pixels)}]"
            )
        size = metrics.boundingRect(QRectF(0, 0, most_width - 1, 0), _WRAPPED, text).size()
        return cls(source, QRectF(0, -metrics.ascent(), size.width() + 1, size.height()), is_display, text)

    def paint(self, painter: QPainter, assets: Assets, look: Look) -> None:
        asset = assets.get(self.source)
        if self.stand_in:
            painter.setFont(_stand_in_font(self.source, look))
            painter.setPen(look.colour("muted"))
            painter.drawText(self.rect, _WRAPPED, self.stand_in)
        elif asset and asset.image:
            # An image that starts between two of the screen's pixels would be blurred.
            corner = QPointF((self.rect.topLeft() * look.pixel_ratio).toPoint()) / look.pixel_ratio
            rect = QRectF(corner, self.rect.size())
            if look.is_dark and isinstance(self.source, Picture) and self.has_own_line:
                painter.fillRect(rect, QColor("#f2f2f2"))  # A diagram is often black lines on nothing.
            painter.drawImage(rect, asset.image)
        else:
            painter.fillRect(self.rect, look.colour("surface"))


def _stand_in_font(source: Picture | Formula, look: Look) -> QFont:
    return look.font(0.8, is_code=isinstance(source, Formula))
