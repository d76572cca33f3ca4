"""This package turns a file into Markdown. It touches no network and no vault, and loads each library on first use."""

from pathlib import Path, PurePath

from kbtray.capture.files.readers import ocr, pictures, plain
from kbtray.capture.files.readers.reading import FileText as FileText
from kbtray.capture.files.readers.reading import unread
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.processes import child

# These are read in a child, since their parsers are native code or unpack whatever the file tells them to.
# Each suffix leads to a module of this package that has a function `read(path)`.
READ_IN_CHILD = {
    ".pdf": "pdf",
    ".epub": "books",
    ".ipynb": "notebooks",
    **dict.fromkeys(plain.WEB_ARCHIVES, "web_archives"),
    **dict.fromkeys((".docx", ".docm", ".dotx"), "office.word"),
    **dict.fromkeys((".pptx", ".pptm", ".ppsx", ".potx"), "office.slides"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xltx", ".xlsb", ".xls", ".ods"), "office.sheets"),
}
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
    return suffix in (*READ_IN_CHILD, *pictures.SUFFIXES, *plain.SUFFIXES)


def read(path: Path, name: str, url: str = "") -> FileText:
    """Return the file's text. `name` is what it was called, and `url` its source."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise KbtrayError(tr("Cannot read {file}: {cause}.", file=name, cause=error.strerror)) from error
    suffix = suffix_of(name, data)
    if suffix in plain.SUFFIXES:
        return plain.read(data, suffix, url)
    is_scan = suffix in pictures.SUFFIXES and pictures.check(data) != ".svg" and ocr.is_installed()
    if is_scan or suffix in READ_IN_CHILD:
        return child.ask("read-file", path, suffix, answer_type=FileText, seconds=_READING_SECONDS)
    return FileText() if suffix in pictures.SUFFIXES else unread(suffix)
