"""This module says which of the vault's notes stay out of results: templates, and those in excluded folders."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec

from kbtray.settings.search import SearchSettings
from kbtray.text.decoding import decode
from kbtray.vault.catalogue import PLACEHOLDERS_KEY
from kbtray.vault.names import comparable
from kbtray.vault.store import Vault

# These are the settings files of Obsidian's Templates and of Templater, each with the key that names its folder.
_FOLDER_SETTINGS = {"templates.json": "folder", "plugins/templater-obsidian/data.json": "templates_folder"}
# People put numbers, signs or emoji before a folder's name to sort it.
_TEMPLATE_FOLDER = re.compile(r"(?:z+[-_ ]|[^\w/]|[\d_])*+(?:templates?|templater|模板|模版|範本)[^\w/]*/")


class Exclusions:
    """Exclusions holds the rules for leaving notes out, as they stand when it is made.

    A folder holds templates if Obsidian's settings say so, or if it is called so and lies at the top of the vault.
    Further down, as in `C++/Templates`, the name may be a subject, so a note there must also have a field to fill
    in. kbtray's captures are never templates.
    """

    def __init__(self, vault: Vault, settings: SearchSettings) -> None:
        self._catalogue, self._settings = vault.catalogue, settings
        folders = (
            _named_folder(vault.root / ".obsidian" / file, key) for file, key in _FOLDER_SETTINGS.items()
        )
        self._template_folders = tuple(f"{folder}/" for folder in folders if folder)

    def excludes(self, path: str) -> bool:
        return not self.kept({path: ""})

    def kept(self, stamps: dict[str, str]) -> dict[str, str]:
        """Return those of these paths, with their stamps, that may be results."""
        left_out = self._templates_among(stamps)
        if self._settings.excluded_folders:
            left_out.update(filter(self._settings.excludes, stamps))
        return {path: stamp for path, stamp in stamps.items() if path not in left_out} if left_out else stamps

    def _templates_among(self, paths: dict[str, str]) -> set[str]:
        """Return the templates. A vault has far fewer folders than notes, so the folders are judged first."""
        certain, possible = set(), set()
        for folder in {path.rpartition("/")[0] for path in paths}:
            name = f"{comparable(folder)}/"
            if name.startswith(self._template_folders) or _TEMPLATE_FOLDER.match(name):
                certain.add(folder)
            elif any(_TEMPLATE_FOLDER.match(f"{part}/") for part in name.split("/")):
                possible.add(folder)
        templates = {path for path in paths if path.rpartition("/")[0] in certain} if certain else set()
        if possible:
            with_fields = self._catalogue.paths_for(PLACEHOLDERS_KEY)
            templates.update(
                path for path in with_fields if path in paths and path.rpartition("/")[0] in possible
            )
        return templates.difference(self._catalogue.captures_among(templates)) if templates else templates


def _named_folder(file: Path, key: str) -> str:
    """Return the folder that a settings file names. A missing or damaged file names none, and nor does the top."""
    with suppress(OSError, msgspec.DecodeError):
        folder = msgspec.json.decode(decode(file.read_bytes())[0], type=dict[str, object]).get(key)
        if isinstance(folder, str):
            return comparable(folder.strip().replace("\\", "/").removeprefix("./").strip("/"))
    return ""
