from typing import Annotated

from msgspec import Meta

from kbtray.settings.section import Section

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Search(Section, frozen=True):
    excluded_folders: tuple[str, ...] = ()
    model: str = DEFAULT_MODEL  # a Hugging Face id, or a folder
    keyword_weight: Annotated[float, Meta(ge=0, le=1)] = 0.6
