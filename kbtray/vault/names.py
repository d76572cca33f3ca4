"""This module makes file names that are valid on Windows, macOS and Linux, and safe in a Markdown or Obsidian link."""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from kbtray.core.addresses import site_of
from kbtray.core.i18n import tr
from kbtray.settings.notes import DATED_NAME, FIELD, RESERVED_FOLDERS, UNSAFE_CHARACTER, NoteSettings
from kbtray.settings.search import PACKAGE_FOLDERS

# eCryptfs, which encrypted NAS shares use, allows names of 143 bytes. These leave room for the suffix of a name that
# clashes, and for that of a new version.
_TITLE_BYTES, _NAME_BYTES, _FOLDER_BYTES, _SITE_BYTES = 90, 108, 80, 40
_DATED_NAME = re.compile(r"(?:.*/)?\d{8}-\d{6}-(?:[^/]*-)?([0-9a-f]{6}|[0-9a-f]{16})\.md")
WINDOWS_DEVICE = re.compile(
    r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³])(?= *(?:\.|$))", re.IGNORECASE
)
_REPLACEMENTS = str.maketrans({"[": "(", "]": ")", '"': "", "?": "", "*": ""})
# kbtray and Obsidian's Excalidraw take a file that ends like this for something other than a note.
_SPECIAL_ENDING = re.compile(r"\.(?=(?:new-version|excalidraw)$)", re.IGNORECASE)
_EMPTY = "\0"  # This stands for a field that has no value, until the punctuation around it has been removed.
_AROUND_EMPTY = re.compile(r"[-_ .,·]*[(（]\0[)）]|\0[-_ .,·]+|[-_ .,·]*\0")


@dataclass(frozen=True)
class Naming:
    """A Naming holds the facts about a capture from which its file's name and folder are made."""

    note_id: str
    collected_at: datetime
    title: str
    source: str = ""

    def file_names(self, pattern: str) -> Iterator[str]:
        """Yield the name that the pattern gives, and then, without end, the names to try if that is taken.

        Their suffix comes from the id. A count would be the same for different notes on two computers, and would look
        like the name of a user's copy.
        """
        short_id = self.note_id[:6]
        if pattern == DATED_NAME:
            parts = [f"{self.collected_at:%Y%m%d-%H%M%S}", slug(self.title), short_id]
            stem = "-".join(filter(None, parts))
            yield from (f"{stem}.md", f"{stem}{self.note_id[6:]}.md")
        else:
            stem = self._filled(pattern.strip().removesuffix(".md"), _NAME_BYTES)
            stem = stem or f"{self.collected_at:%Y%m%d-%H%M%S}"
            yield f"{stem}.md"
        yield from (f"{stem} {short_id}.md", f"{stem} {self.note_id}.md")
        yield from (f"{stem} {short_id}-{number}.md" for number in itertools.count(2))

    def folders(self, settings: NoteSettings) -> list[str]:
        """Return the names of the note's folders, the outermost first. One whose fields are empty is left out."""
        names = list(filter(None, (self._filled(pattern, _FOLDER_BYTES) for pattern in settings.folders)))
        if names and names[0].casefold() in RESERVED_FOLDERS:
            names[0] += "_"
        return [f"{name}_" if name in PACKAGE_FOLDERS else name for name in names]

    def _filled(self, pattern: str, most_bytes: int) -> str:
        """Return the name that a pattern gives. If it is too long, the title is cut, so that the rest survives."""
        time = self.collected_at
        values = {
            "date": f"{time:%Y%m%d}",
            "time": f"{time:%H%M%S}",
            "year": f"{time:%Y}",
            "month": f"{time:%m}",
            "site": _cut(site_of(self.source), _SITE_BYTES),
            "id": self.note_id[:6],
        }
        if count := pattern.count("{title}"):
            room = most_bytes - len(_substituted(pattern, {**values, "title": "x"}).encode(errors="replace"))
            values["title"] = _cut(_allowed(self.title).strip(". "), max(room // count + 1, 0))
        name = _allowed(_AROUND_EMPTY.sub("", _substituted(pattern, values)))
        name = _cut(name.lstrip(". "), most_bytes).rstrip(". ")
        if device := WINDOWS_DEVICE.match(name):
            name = f"{device[0]}_{name[device.end() :]}"
        return _SPECIAL_ENDING.sub(" ", name)


def example_path(settings: NoteSettings, default_file_name: str) -> str:
    """Return where these settings would put an article that was saved now, to show what the patterns do."""
    naming = Naming("3f9a1c7e52b04d68", datetime.now().astimezone(), tr("An article"), "https://example.com/")
    return "/".join(
        [*naming.folders(settings), next(naming.file_names(settings.file_name or default_file_name))]
    )


def slug(title: str, most_bytes: int = _TITLE_BYTES) -> str:
    """Return the title's words joined by hyphens, cut between two characters to fit into so many bytes."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title))
    return _cut("-".join(words), most_bytes).rstrip("-")


def is_dated_name(path: str, note_id: str) -> bool:
    """Return whether the file has the name that `DATED_NAME` gives to a note with this id."""
    match = _DATED_NAME.fullmatch(path)
    return match is not None and note_id.startswith(match[1])


def comparable(name: str) -> str:
    """Return a form that is equal for names which Windows or macOS would take for one file."""
    return unicodedata.normalize("NFC", name.casefold())


def _substituted(pattern: str, values: Mapping[str, str]) -> str:
    return FIELD.sub(lambda field: values[field[1]] or _EMPTY, pattern)


def _allowed(text: str) -> str:
    """Return the text without the characters that a file system or a link cannot take, or that cannot be seen."""
    spaced = UNSAFE_CHARACTER.sub(" ", " ".join(text.split()).translate(_REPLACEMENTS))
    visible = "".join(each for each in spaced if not unicodedata.category(each).startswith("C"))
    # In Obsidian, `%%` starts a comment.
    return re.sub("%+", "%", " ".join(unicodedata.normalize("NFC", visible).split()))


def _cut(text: str, most_bytes: int) -> str:
    return text.encode(errors="ignore")[:most_bytes].decode(errors="ignore")
