"""This package turns a file into Markdown. It touches no network and no vault, and loads each library on first use."""

from pathlib import Path, PurePath

from kbtray.capture.files.readers import ocr, pictures, plain
from kbtray.capture.files.readers.reading import FileText as FileText
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.processes import child

SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
# These are read in a child, since their parsers are native code or unpack whatever the file tells them to.
_READ_IN_CHILD = (".pdf", ".docx", ".pptx", *SHEETS)
_READING_SECONDS = 1800  # OCR of a long scan


def suffix_of(name: str, data: bytes) -> str:
    """Return the suffix of the reader that the file needs. PDFs and pictures are often misnamed, so content decides."""
    if data.startswith(b"%PDF-"):
        return ".pdf"
    return pictures.sniff(data) or PurePath(name).suffix.lower()


def note_type(suffix: str) -> str:
    if suffix in pictures.SUFFIXES:
        return "image"
    return "code" if suffix in plain.LANGUAGES else "file"


def can_read(suffix: str) -> bool:
    return suffix in (*_READ_IN_CHILD, *pictures.SUFFIXES, *plain.SUFFIXES)


def read(path: Path, name: str, url: str = "") -> FileText:
    """Return the file's text, or none for an unknown kind. `name` is what it was called, and `url` its source."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise KbtrayError(tr("Cannot read {file}: {cause}.", file=name, cause=error.strerror)) from error
    suffix = suffix_of(name, data)
    if suffix in plain.SUFFIXES:
        return plain.read(data, suffix, url)
    is_scan = suffix in pictures.SUFFIXES and pictures.check(data) != ".svg" and ocr.is_installed()
    if is_scan or suffix in _READ_IN_CHILD:
        return child.ask("read-file", path, suffix, answer_type=FileText, seconds=_READING_SECONDS)
    return FileText()
