"""Interface text. English is the key, and `resources/translations/zh/*.toml` give the Chinese."""

import tomllib

from kbtray.paths import RESOURCES

_translations: dict[str, str] = {}


def load_translations(language: str) -> dict[str, str]:
    files = sorted((RESOURCES / "translations" / language).glob("*.toml"))
    return {key: text for file in files for key, text in tomllib.loads(file.read_text("utf-8")).items()}


def set_language(language: str) -> None:
    global _translations
    _translations = load_translations(language)


def tr(text: str, /, **values: object) -> str:
    """`text` in the user's language, with its `{names}` filled in. Pass a literal: a test collects them."""
    return _translations.get(text, text).format(**values)
