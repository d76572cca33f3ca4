"""This module makes what a page needs besides its text, in the background: pictures, formulas and code's colours."""

import itertools
import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from PySide6.QtCore import QObject, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from kbtray.ui.common.background import in_background
from kbtray.ui.reader.document import Formula, Listing, Picture
from kbtray.ui.reader.files import NoteFiles
from kbtray.ui.reader.look import Look
from kbtray.ui.reader.typesetter import EM, Colouring, typesetter

FORMULA_SIZE = 1.08  # The formulas' font has smaller letters than the text's.
_MOST_BYTES = 24_000_000
_MOST_FORMULA_PIXELS = 4_000_000
_BATCH_SECONDS = 0.06  # Each batch costs the GUI thread a layout and a paint.
_MEASURING_SECONDS = 0.02

Source = Picture | Formula | Listing


@dataclass(frozen=True)
class Asset:
    """An Asset is what was made of a source. If that failed, it has no size.

    A picture's size is in pixels, and a formula's is in ems.
    """

    made_for: object = None  # the part of the look that it depends on
    image: QImage | None = None
    width: float = 0
    height: float = 0
    depth: float = 0  # how far a formula reaches below the baseline
    colouring: Colouring = field(default_factory=list)


class Assets(QObject):
    """Assets keeps what was made for one note, and makes only what is still wanted when its turn comes."""

    arrived = Signal(object)  # the set of sources whose assets are new

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._files: NoteFiles | None = None
        self._made: dict[Source, Asset] = {}
        self._wanted: Sequence[Source] = ()
        self._look: Look | None = None
        # Pictures have a thread of their own, so as not to wait for the typesetter.
        self._busy: set[bool] = set()

    def start_over(self, files: NoteFiles | None) -> None:
        """Forget everything, and take pictures from these files from now on."""
        self._files, self._made, self._wanted, self._busy = files, {}, (), set()

    def add(self, files: NoteFiles, made: dict[Source, Asset]) -> None:
        """Take assets that were made while the note was read, and try again those that failed before."""
        self._files = files
        kept = {source: asset for source, asset in self._made.items() if asset.width or asset.colouring}
        self._made = made | kept

    def get(self, source: Source) -> Asset | None:
        """Return the source's asset, even one made for another look, or None if it has not been made yet."""
        return self._made.get(source)

    def want(self, sources: Iterable[Source], look: Look) -> None:
        """Say what is on the screen or near it, with the most urgent first."""
        self._wanted, self._look = list(dict.fromkeys(sources)), look
        self._make_next()

    def _make_next(self) -> None:
        if not (self._files and (look := self._look)):
            return
        for are_pictures in {True, False} - self._busy:
            due = [
                source
                for source in self._wanted
                if isinstance(source, Picture) == are_pictures
                and self._made.get(source, Asset()).made_for != _needs(source, look)
            ]
            if due:
                self._busy.add(are_pictures)
                failed = {source: Asset(_needs(source, look)) for source in due}
                take = partial(self._take, self._busy, are_pictures)
                in_background(partial(_make_some, due, self._files, look), take, partial(take, failed))

    def _take(self, busy: set[bool], are_pictures: bool, made: dict[Source, Asset], *_: object) -> None:
        if busy is not self._busy:  # They were made for an earlier note.
            return
        busy.remove(are_pictures)
        self._made.update(made)
        self._drop_far_images()
        self.arrived.emit(set(made))
        self._make_next()

    def _drop_far_images(self) -> None:
        """Keep within the limit of memory. Sizes are kept, so that the page does not move when an image returns."""
        excess = sum(asset.image.sizeInBytes() for asset in self._made.values() if asset.image) - _MOST_BYTES
        for source, asset in self._made.items():
            if excess > 0 and asset.image and source not in self._wanted:
                excess -= asset.image.sizeInBytes()
                self._made[source] = replace(asset, image=None, made_for=None)


def measure_some(pictures: Iterable[Picture], files: NoteFiles) -> dict[Source, Asset]:
    """Find the sizes of as many pictures as there is time for, so that the text need not move when they arrive."""
    deadline = time.monotonic() + _MEASURING_SECONDS
    in_time = itertools.takewhile(lambda _: time.monotonic() < deadline, pictures)
    return {picture: _room_for(picture, files) for picture in in_time}


def _make_some(sources: Iterable[Source], files: NoteFiles, look: Look) -> dict[Source, Asset]:
    """Make the assets of the first source, and of as many more as there is time for."""
    made, deadline = {}, time.monotonic() + _BATCH_SECONDS
    for source in sources:
        if isinstance(source, Picture):
            asset = _picture(source, files, look)
        elif isinstance(source, Formula):
            asset = _formula(source, look)
        else:
            asset = Asset(colouring=typesetter.colouring(source.code, source.language))
        made[source] = replace(asset, made_for=_needs(source, look))
        if time.monotonic() > deadline:
            break
    return made


def _needs(source: Source, look: Look) -> object:
    if isinstance(source, Picture):
        return look.width, look.pixel_ratio
    return (look.pixels, look.pixel_ratio, look.theme.text) if isinstance(source, Formula) else ()


def _picture(picture: Picture, files: NoteFiles, look: Look) -> Asset:
    width = min(look.width, picture.width or look.width)
    image = files.picture(picture.link, round(width * look.pixel_ratio))
    return replace(_room_for(picture, files), image=image) if image else Asset()


def _room_for(picture: Picture, files: NoteFiles) -> Asset:
    size = files.picture_size(picture.link)
    return Asset(width=size.width(), height=size.height()) if size else Asset()


def _formula(formula: Formula, look: Look) -> Asset:
    if not (drawing := typesetter.formula(formula.definitions + formula.tex, is_display=formula.is_display)):
        return Asset()
    renderer = QSvgRenderer(drawing.svg.replace(b"currentColor", look.theme.text.encode()))
    box, em = renderer.viewBoxF(), look.pixels * look.pixel_ratio
    scale = em * FORMULA_SIZE / EM
    # Whole pixels above and below the baseline keep the image sharp when it stands on a line of text.
    above, below = math.ceil(-box.top() * scale), math.ceil(box.bottom() * scale)
    width, height = math.ceil(box.width() * scale), above + below
    if min(width, height) <= 0 or width * height > _MOST_FORMULA_PIXELS:
        return Asset()
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        renderer.render(
            painter, QRectF(0, above + box.top() * scale, box.width() * scale, box.height() * scale)
        )
    return Asset(image=image, width=width / em, height=height / em, depth=below / em)
