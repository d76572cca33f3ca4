"""This module defines the `[search]` table of the settings."""

from typing import Annotated

from msgspec import Meta

from kbtray.settings.section import Section

DEFAULT_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
FORMER_MODEL = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # the default of earlier versions
)
# Programming tools fill these with other people's packages. Names that a person might choose are not among them.
_JAVASCRIPT_FOLDERS = {"node_modules", "bower_components", "jspm_packages"}
PACKAGE_FOLDERS = _JAVASCRIPT_FOLDERS | {"site-packages", "dist-packages", "__pypackages__", "__pycache__"}


class SearchSettings(Section, frozen=True):
    """These settings say which folders are left out of the index, and how keywords and meaning are weighed."""

    excluded_folders: tuple[str, ...] = ()
    model: str = DEFAULT_MODEL  # a Hugging Face id, or a folder
    keyword_weight: Annotated[float, Meta(ge=0, le=1)] = 0.6

    def excludes(self, path: str) -> bool:
        """Return whether a path in the vault is in an excluded folder, however the user has cased its name."""
        folders = (folder.replace("\\", "/").strip("/").casefold() for folder in self.excluded_folders)
        return any(path.casefold().startswith(f"{folder}/") for folder in folders)
