"""This module recognises text offline, if the `ocr` extra is installed. That needs up to 1 GB, so a child runs it."""

import functools
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from kbtray.capture.files.readers.layout import PageLine, joined, to_markdown
from kbtray.capture.files.readers.reading import FileText
from kbtray.core.loading import import_lock

_WIDEST = 2000  # The engine shrinks anything larger.
_OVERLAP = 200  # Strips overlap by more than the height of a line.


def is_installed() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


def read_picture(path: Path) -> FileText:
    with import_lock:
        from PIL import Image, ImageOps  # noqa: PLC0415
    Image.MAX_IMAGE_PIXELS = None  # `pictures.check` has applied the limit.
    with Image.open(path) as image:
        return FileText(recognise(ImageOps.exif_transpose(image)))


def recognise(image: Any) -> str:
    """Return the text in a Pillow image as Markdown."""
    with import_lock:
        from PIL import Image  # noqa: PLC0415
    image.thumbnail((_WIDEST, image.height))
    # Dark text on a transparent ground would otherwise be black on black.
    flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return to_markdown(list(_lines(_boxes(flat.convert("RGB")))), with_headings=False)


def _lines(boxes: Iterable[PageLine]) -> Iterator[PageLine]:
    """Join the boxes into lines.

    The engine may box each word, and orders the boxes by their tops. A wide gap parts two columns.
    """
    rows: list[list[PageLine]] = []
    for box in boxes:
        if rows and _is_level(rows[-1][0], box):
            rows[-1].append(box)
        else:
            rows.append([box])
    for row in rows:
        line, *others = sorted(row, key=lambda box: box.left)
        for box in others:
            if box.left - line.right < min(line.height, box.height):
                top, bottom = min(line.top, box.top), max(line.top + line.height, box.top + box.height)
                text = joined([line.text, box.text])
                line = PageLine(text, line.left, max(line.right, box.right), top, top, bottom - top)
            else:
                yield line
                line = box
        yield line


def _is_level(one: PageLine, other: PageLine) -> bool:
    between_middles = abs(one.top + one.height / 2 - other.top - other.height / 2)
    return between_middles < min(one.height, other.height) / 2


def _boxes(image: Any) -> Iterator[PageLine]:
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
                yield PageLine(text, left, right, start + top, start + top, bottom - top)


@functools.cache
def _engine() -> Any:
    with import_lock:
        import onnxruntime  # noqa: PLC0415
        from rapidocr import RapidOCR  # noqa: PLC0415
    onnxruntime.disable_telemetry_events()
    return RapidOCR(params={"Global.log_level": "critical"})
