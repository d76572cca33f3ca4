"""This module reads Word, PowerPoint and spreadsheet files. Each library loads only for its own kind of file."""

import base64
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from kbtray.capture.extraction import fragment_to_markdown
from kbtray.capture.files.readers.reading import FileText, as_table, password_error
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_UNPACKED, LimitError, check_unpacked_size
from kbtray.core.loading import import_lock
from kbtray.text.folding import one_line
from kbtray.text.markdown import escape

_ENCRYPTED_MARK = "EncryptedPackage".encode("utf-16-le")


def read_document(path: Path) -> FileText:
    with import_lock:
        import mammoth  # noqa: PLC0415
    _check_package(path)
    with path.open("rb") as file:
        html = mammoth.convert_to_html(file, style_map="p.Title => h1:fresh").value
    return FileText(fragment_to_markdown(html))


def read_slides(path: Path) -> FileText:
    with import_lock:
        from pptx import Presentation  # noqa: PLC0415
    _check_package(path)
    parts = []
    for number, slide in enumerate(Presentation(str(path)).slides, 1):
        title = slide.shapes.title
        parts.append(f"## {number}. {escape(one_line(title.text)) if title else ''}".rstrip())
        parts += _shapes(shape for shape in slide.shapes if shape != title)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) and notes.text.strip():
            parts.append("\n".join(f"> {escape(line)}" for line in notes.text.splitlines()))
    return FileText("\n\n".join(filter(None, parts)))


def read_sheets(path: Path) -> FileText:
    with import_lock:
        from python_calamine import CalamineWorkbook  # noqa: PLC0415
    _check_package(path)
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    tables = {name: as_table(map(_shown, row) for row in _rows(book, name)) for name in book.sheet_names}
    return FileText("\n\n".join(f"## {escape(name)}\n\n{table}" for name, table in tables.items() if table))


def _rows(book: Any, name: str) -> Any:
    try:
        return book.get_sheet_by_name(name).iter_rows(preserve_errors=True)
    except Exception as error:
        if "limit exceeded" not in str(error):  # WORKAROUND: calamine has no class for this error.
            raise
        raise LimitError(
            tr("The sheet {name} spans too many cells. Delete any that lie far from the rest.", name=name)
        ) from error


def _check_package(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as package:
            check_unpacked_size(sum(member.file_size for member in package.infolist()), LARGEST_UNPACKED)
    elif _ENCRYPTED_MARK in path.read_bytes():
        raise password_error()


def _shapes(shapes: Iterable[Any]) -> Iterator[str]:
    with import_lock:
        from pptx.shapes.group import GroupShape  # noqa: PLC0415
        from pptx.shapes.picture import Picture  # noqa: PLC0415
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif isinstance(shape, Picture):
            try:
                yield f"![](data:image/*;base64,{base64.b64encode(shape.image.blob).decode()})"
            except ValueError:
                continue  # The picture is linked, and is not in the file.
        elif getattr(shape, "has_table", False):
            yield as_table((cell.text for cell in row.cells) for row in shape.table.rows)
        elif shape.has_text_frame:
            paragraphs = [each for each in shape.text_frame.paragraphs if each.text.strip()]
            if len(paragraphs) == 1:
                yield escape(one_line(paragraphs[0].text))
            else:
                yield "\n".join(f"{'  ' * each.level}- {escape(one_line(each.text))}" for each in paragraphs)


def _shown(value: object) -> str:
    value = getattr(value, "value", value)  # An error, such as #DIV/0!, has its text there.
    if isinstance(value, float):
        return f"{value:.15g}"  # A spreadsheet keeps 15 digits.
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)
