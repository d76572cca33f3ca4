"""This module defines the `[notes]` table of the settings, and refuses a pattern that could misplace a note."""

import re

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.settings.search import PACKAGE_FOLDERS
from kbtray.settings.section import Section

FIELDS = ("title", "date", "time", "year", "month", "site", "id")
FIELD = re.compile(r"\{([^{}]*)\}")
DATED_NAME, PLAIN_NAME, BY_YEAR = "{date}-{time}-{title}-{id}", "{title}", "{year}"
RESERVED_FOLDERS = ("review", "digests", "attachments", "feishu")
# Windows refuses the first nine and the control characters, and the others break Obsidian's links.
UNSAFE_CHARACTER = re.compile(r'[\\/:*?"<>|#^\[\]\x00-\x1f\x7f]')
_MOST_FOLDERS, _MOST_FIXED_BYTES = 5, 60


class NoteSettings(Section, frozen=True):
    """These settings say what new notes are called, and where in kbtray's folder they go."""

    file_name: str = ""  # empty for the vault's default, which is `DATED_NAME` or `PLAIN_NAME`
    folder: str = BY_YEAR

    def __post_init__(self) -> None:
        problems = {"file_name": _name_problem(self.file_name), "folder": _folder_problem(self)}
        for key, problem in problems.items():
            if problem:
                setting = f"notes.{key}"
                message = tr("{key} cannot be “{pattern}”.", key=setting, pattern=getattr(self, key))
                raise KbtrayError(f"{message} {problem}")

    @property
    def folders(self) -> list[str]:
        """Return the pattern of each folder, the outermost first."""
        return [part.strip() for part in re.split(r"[/\\]", self.folder) if part.strip()]


def _name_problem(pattern: str) -> str:
    if re.search(r"[/\\]", pattern):
        return tr("A file name has no folders in it. Put those in notes.folder.")
    if pattern and not FIELD.search(pattern):
        return tr("It needs a field such as {example}, or all notes would have one name.", example="{title}")
    return _part_problem(pattern.strip())


def _folder_problem(settings: NoteSettings) -> str:
    folders = settings.folders
    if re.match(r"\s*(?:[/\\~]|[A-Za-z]:)", settings.folder) or ".." in folders:
        return tr("It must be a path inside kbtray's folder, such as {example}.", example="{year}/{month}")
    if len(folders) > _MOST_FOLDERS:
        return tr("It may be at most {count} folders deep.", count=_MOST_FOLDERS)
    if folders and folders[0].casefold() in RESERVED_FOLDERS:
        return tr("kbtray uses the folder {name} for something else.", name=folders[0])
    if unsearched := PACKAGE_FOLDERS.intersection(folders):
        return tr("A folder called {name} is never searched.", name=min(unsearched))
    return next(filter(None, map(_part_problem, folders)), "")


def _part_problem(pattern: str) -> str:
    """Return what is wrong with the pattern of one file's or folder's name, if anything."""
    fixed_text = FIELD.sub("", pattern)
    unknown = [match[0] for match in FIELD.finditer(pattern) if match[1] not in FIELDS]
    if unknown or re.search("[{}]", fixed_text):
        fields = " ".join(f"{{{name}}}" for name in FIELDS)
        if unknown:
            return tr("There is no field {name}. The fields are {fields}.", name=unknown[0], fields=fields)
        return tr("It has a stray brace. The fields are {fields}.", fields=fields)
    if pattern.startswith("."):
        return tr("A name that starts with a dot is hidden, and never searched.")
    if unsafe := UNSAFE_CHARACTER.search(fixed_text):
        return tr(
            "{character} is not allowed in a name on Windows or in Obsidian.", character=repr(unsafe[0])
        )
    if len(fixed_text.encode(errors="replace")) > _MOST_FIXED_BYTES:
        return tr("Apart from its fields, a name may have at most {count} bytes.", count=_MOST_FIXED_BYTES)
    return ""
