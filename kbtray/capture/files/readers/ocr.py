"""This module recognises text offline, if the `ocr` extra is installed. That needs up to 1 GB, so a child runs it."""

import functools
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

from kbtray.capture.files.readers.layout import to_markdown
from kbtray.capture.files.readers.layout.page import RECOGNISED, Box, Page, Span, lines_of, spans_of
from kbtray.capture.files.readers.reading import FileText
from kbtray.core.loading import import_lock
from kbtray.text.folding import one_line

_WIDEST = 2000  # The engine shrinks anything larger.
_OVERLAP = 200  # Strips overlap by more than the height of a line.
_TYPE_SIZE = 0.8  # as a share of the height of the engine's boxes


def is_installed() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


def read_picture(path: Path) -> FileText:
    with import_lock:
        from PIL import Image, ImageOps  # noqa: PLC0415
    Image.MAX_IMAGE_PIXELS = None  # `pictures.check` has applied the limit.
    with Image.open(path) as image:
        return FileText(recognise(ImageOps.exif_transpose(image)))


def read_pictures(paths: list[str]) -> list[str]:
    """Return the text of each picture, or none for one that proves damaged. The "read-pictures" child runs this."""
    texts = []
    for path in paths:
        try:
            texts.append(read_picture(Path(path)).markdown)
        except (OSError, SyntaxError):  # Pillow raises either.
            texts.append("")
    return texts


def recognise(image: Any) -> str:
    """Return the text in a Pillow image as Markdown."""
    return to_markdown([page_of(image)])


def page_of(image: Any, scale: float = 1) -> Page:
    """Return the text in a Pillow image, which has `scale` pixels to each unit of the page."""
    with import_lock:
        from PIL import Image  # noqa: PLC0415
    image.thumbnail((_WIDEST, image.height))
    # Dark text on a transparent ground would otherwise be black on black.
    flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    found = [
        (Box(*(edge / scale for edge in box)), text) for box, text in _boxes(flat.convert("RGB")) if text
    ]
    usual = median([box.height for box, _ in found] or [0])
    spans = []
    for order, (box, text) in enumerate(found):
        # A box's height varies with its letters, so only a great difference is one of size.
        size = _TYPE_SIZE * (usual if 0.7 < box.height / usual < 1.35 else max(box.height, 1))
        baseline = (box.top + box.bottom) / 2 + size / 3
        spans.append(Span(text, box.left, box.right, baseline, size, order, RECOGNISED, follows_space=True))
    for order, span in enumerate(spans_of(lines_of(spans))):  # The engine orders the boxes by their tops.
        span.order = order
    return Page(spans, image.height / scale)


def _boxes(image: Any) -> Iterator[tuple[Box, str]]:
    """Yield each box of text. A long screenshot is read in strips, since shrinking it would blur its text."""
    if min(image.size) < 8:
        return
    starts = range(0, max(image.height - _OVERLAP, 1), _WIDEST - _OVERLAP)
    for start in starts:
        found = _engine()(image.crop((0, start, image.width, min(start + _WIDEST, image.height))))
        if not getattr(found, "txts", None):
            continue
        for box, text in zip(found.boxes, found.txts, strict=True):
            (left, top), (right, bottom) = box.min(axis=0).tolist(), box.max(axis=0).tolist()
            middle = (top + bottom) / 2
            is_in_earlier_strip = start != starts[0] and middle < _OVERLAP / 2
            is_in_later_strip = start != starts[-1] and middle >= _WIDEST - _OVERLAP / 2
            if not (is_in_earlier_strip or is_in_later_strip):
                yield Box(left, start + top, right, start + bottom), one_line(text)


@functools.cache
def _engine() -> Any:
    with import_lock:
        import onnxruntime  # noqa: PLC0415
        from rapidocr import RapidOCR  # noqa: PLC0415
    onnxruntime.disable_telemetry_events()
    return RapidOCR(params={"Global.log_level": "critical"})
