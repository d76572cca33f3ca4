"""The "read-file" child runs this module, which loads only the reader that the file needs."""

from pathlib import Path

from kbtray.capture.files.readers import READ_IN_CHILD, ocr
from kbtray.capture.files.readers.reading import FileText, damage_error
from kbtray.core.errors import KbtrayError
from kbtray.core.loading import load


def read(path: Path, suffix: str) -> FileText:
    """Return the file's text.

    Each library has a dozen ways to say that a file is damaged, and a bug of ours looks like one of them. So the
    error names its cause, which makes the parent log that traceback.
    """
    reader = (
        load(f"{__package__}.{READ_IN_CHILD[suffix]}:read") if suffix in READ_IN_CHILD else ocr.read_picture
    )
    try:
        text: FileText = reader(path)
    except (KbtrayError, ImportError):
        raise
    except Exception as error:
        raise damage_error(suffix) from error
    return text
