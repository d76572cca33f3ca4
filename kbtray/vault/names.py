"""This module makes file names that are valid on Windows, macOS and Linux, and safe in a Markdown or Obsidian link."""

import re
import unicodedata
from datetime import datetime

# eCryptfs, which encrypted NAS shares use, allows names of 143 bytes. This leaves room for a conflict suffix.
_TITLE_BYTES = 90
_CAPTURE_NAME = re.compile(r"(?:.*/)?\d{8}-\d{6}-(?:[^/]*-)?([0-9a-f]{6}|[0-9a-f]{16})\.md")


def slug(title: str, most_bytes: int = _TITLE_BYTES) -> str:
    """Return the title's words joined by hyphens, cut between two characters to fit into so many bytes."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title))
    return "-".join(words).encode()[:most_bytes].decode(errors="ignore").rstrip("-")


def capture_name(collected_at: datetime, title: str, note_id: str) -> str:
    return "-".join(filter(None, [f"{collected_at:%Y%m%d-%H%M%S}", slug(title), note_id[:6]])) + ".md"


def is_capture_name(path: str, note_id: str) -> bool:
    """Return whether kbtray gave the file its name. A copy that the user or a sync tool made has another."""
    match = _CAPTURE_NAME.fullmatch(path)
    return match is not None and note_id.startswith(match[1])
