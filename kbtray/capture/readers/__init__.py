"""From a file to Markdown. Touches no network and no vault, and loads each library on first use."""

from dataclasses import dataclass
from pathlib import Path, PurePath

from kbtray.capture import child
from kbtray.capture.readers import ocr, pictures, plain
from kbtray.capture.readers.reading import Reading as Reading
from kbtray.errors import KbtrayError
from kbtray.i18n import tr

_SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
# Their parsers are native code, or unpack what the file tells them to.
_READ_IN_CHILD = (".pdf", ".docx", ".pptx", *_SHEETS)
_READING_SECONDS = 1800  # OCR of a long scan


@dataclass(frozen=True)
class Request:
    path: str
    suffix: str


def suffix_of(name: str, data: bytes) -> str:
    """Which reader the file needs. PDFs and pictures are often misnamed, so their content decides."""
    if data.startswith(b"%PDF-"):
        return ".pdf"
    return pictures.sniff(data) or PurePath(name).suffix.lower()


def note_type(suffix: str) -> str:
    return "image" if suffix in pictures.SUFFIXES else "code" if suffix in plain.LANGUAGES else "file"


def can_read(suffix: str) -> bool:
    return suffix in (*_READ_IN_CHILD, *pictures.SUFFIXES, *plain.SUFFIXES)


def read(path: Path, name: str, url: str = "") -> Reading:
    """`name` is what the file was called, and `url` where it came from. An unknown kind of file has no text."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise KbtrayError(tr("Cannot read {file}: {cause}.", file=name, cause=error.strerror)) from error
    suffix = suffix_of(name, data)
    if suffix in plain.SUFFIXES:
        return plain.read(data, suffix, url)
    is_scan = suffix in pictures.SUFFIXES and pictures.check(data) != ".svg" and ocr.is_installed()
    if is_scan or suffix in _READ_IN_CHILD:
        return child.ask("read-file", Request(str(path), suffix), Reading, seconds=_READING_SECONDS)
    return Reading()


def read_in_this_process(request: Request) -> Reading:
    from kbtray.capture.readers import office, pdf

    readers = {".pdf": pdf.read, ".docx": office.read_document, ".pptx": office.read_slides}
    reader = (readers | dict.fromkeys(_SHEETS, office.read_sheets)).get(request.suffix, ocr.read_picture)
    try:
        return reader(Path(request.path))
    except (KbtrayError, ImportError):
        raise
    except Exception as error:  # each library has its own dozen ways to say so
        raise KbtrayError(
            tr("This file is damaged, or is not really a {suffix} file.", suffix=request.suffix)
        ) from error
