"""This module gives the windows their light and dark colours, and their icons."""

import functools
import sys
from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QBuffer, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QImageReader, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from kbtray.core.paths import RESOURCES


@dataclass(frozen=True)
class Colours:
    """Colours holds the palette of one theme. In resources/style.qss each field is written as `$name`."""

    background: str
    surface: str  # panels that stand out a little from the background
    selection: str
    pressed: str  # what is chosen on a panel
    line: str  # dividers
    border: str
    text: str
    quiet: str  # text that matters less than a title, but is still read
    muted: str
    accent: str  # links and the focus
    button: str
    mark: str  # behind the words that a search has matched; yellow is kept for highlights
    danger: str
    star: str
    tag: str  # behind a tag


LIGHT = Colours(
    background="#ffffff",
    surface="#f5f6f8",
    selection="#e9ecf2",
    pressed="#e0e4ec",
    line="#e8eaee",
    border="#cfd3da",
    text="#1d2129",
    quiet="#4b5160",
    muted="#6b7280",
    accent="#2a5fe0",
    button="#3a6ff2",
    mark="#d5e5ff",
    danger="#c9252b",
    star="#e5a00d",
    tag="#1a3a6ff2",
)
DARK = Colours(
    background="#1f2024",
    surface="#292b30",
    selection="#35383f",
    pressed="#3d414a",
    line="#303238",
    border="#484b53",
    text="#e8e9ec",
    quiet="#b9bec7",
    muted="#9aa0ab",
    accent="#82a8ff",
    button="#3a6ff2",
    mark="#2c4570",
    danger="#ff8085",
    star="#f2c14b",
    tag="#2282a8ff",
)
_CHINESE_FONTS = {"win32": "Microsoft YaHei UI", "darwin": "PingFang SC"}
_current = LIGHT


def colours() -> Colours:
    """Return the colours of the current theme, for what is drawn without the style sheet."""
    return _current


@functools.cache
def icon(name: str) -> QIcon:
    """Return the icon of this name from resources/icons."""
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))


@functools.cache
def tinted(name: str, colour: str, size: int) -> QPixmap:
    """Return an icon from resources/icons/line in this colour. It is drawn for the sharpest of the screens."""
    drawing = (
        (RESOURCES / "icons" / "line" / f"{name}.svg").read_text("utf-8").replace("currentColor", colour)
    )
    scale = max(screen.devicePixelRatio() for screen in QApplication.screens())
    source = QBuffer()
    source.setData(drawing.encode())
    reader = QImageReader(source, b"svg")
    reader.setScaledSize(QSize(size, size) * scale)
    pixmap = QPixmap.fromImage(reader.read())
    pixmap.setDevicePixelRatio(scale)
    return pixmap


class Theme:
    """The Theme sets the application's font, palette and style sheet, and follows the system's colour scheme."""

    def __init__(self, qt: QApplication) -> None:
        self._qt = qt
        # WORKAROUND: Some Linux desktops name no colour scheme, and only supply a palette.
        self._palette_is_dark = qt.palette().window().color().lightness() < 128
        self._choice = ""
        qt.setStyle("Fusion")
        font = qt.font()
        font.setPixelSize(13)
        # WORKAROUND: Outside a Chinese locale, the system falls back on a font with Japanese shapes.
        font.setFamilies([font.family(), _CHINESE_FONTS.get(sys.platform, "Noto Sans CJK SC")])
        qt.setFont(font)
        qt.styleHints().colorSchemeChanged.connect(lambda _: self._apply())

    def choose(self, choice: str) -> None:
        """Switch to the theme `light` or `dark`, or with `auto` to the one that the system uses."""
        if choice != self._choice:
            self._choice = choice
            self._apply()

    def _apply(self) -> None:
        global _current
        scheme = self._qt.styleHints().colorScheme()
        system_is_dark = scheme == Qt.ColorScheme.Dark
        if scheme == Qt.ColorScheme.Unknown:
            system_is_dark = self._palette_is_dark
        is_dark = system_is_dark if self._choice == "auto" else self._choice == "dark"
        _current = DARK if is_dark else LIGHT
        palette, role = QPalette(QColor(_current.surface), QColor(_current.background)), QPalette.ColorRole
        for roles, colour in (
            ((role.WindowText, role.Text, role.ButtonText), _current.text),
            ((role.Base,), _current.background),
            ((role.PlaceholderText,), _current.muted),
            ((role.Link,), _current.accent),
            ((role.Highlight,), _current.button),
            ((role.HighlightedText,), "white"),
        ):
            for each in roles:
                palette.setColor(each, QColor(colour))
        self._qt.setPalette(palette)
        sheet = Template((RESOURCES / "style.qss").read_text("utf-8"))
        icons = (RESOURCES / "icons").as_posix()
        self._qt.setStyleSheet(sheet.safe_substitute(asdict(_current), icons=icons))
