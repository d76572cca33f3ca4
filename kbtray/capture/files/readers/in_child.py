"""The "read-file" child runs this module, which picks the reader for a PDF, an Office file or a picture."""

from pathlib import Path

from kbtray.capture.files.readers import SHEETS, ocr, office, pdf
from kbtray.capture.files.readers.reading import FileText
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr

_READERS = {
    ".pdf": pdf.read,
    ".docx": office.read_document,
    ".pptx": office.read_slides,
    **dict.fromkeys(SHEETS, office.read_sheets),
}


def read(path: Path, suffix: str) -> FileText:
    """Return the file's text.

    Each library has a dozen ways to say that a file is damaged, and a bug of ours looks like one of them. So the
    error names its cause, which makes the parent log that traceback.
    """
    try:
        return _READERS.get(suffix, ocr.read_picture)(path)
    except (KbtrayError, ImportError):
        raise
    except Exception as error:
        raise KbtrayError(
            tr("This file is damaged, or is not really a {suffix} file.", suffix=suffix)
        ) from error
