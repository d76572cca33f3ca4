"""This module translates the interface. English is the key, and `resources/translations/zh/*.toml` give the Chinese."""

import functools
import locale
import os
import sys
import tomllib

from kbtray.core.paths import RESOURCES

_language = "en"


@functools.cache
def load_translations(language: str) -> dict[str, str]:
    files = sorted((RESOURCES / "translations" / language).glob("*.toml"))
    return {key: text for file in files for key, text in tomllib.loads(file.read_text("utf-8")).items()}


def set_language(language: str) -> None:
    global _language
    if language == "auto":
        language = "zh" if _system_language().lower().startswith("zh") else "en"
    _language = language


def current_language() -> str:
    return _language


def tr(text: str, /, **values: object) -> str:
    """Return the text in the user's language, with its `{names}` filled in. Pass a literal, for the tests to find."""
    return load_translations(_language).get(text, text).format(**values)


def _system_language() -> str:
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if language := os.environ.get(name):
            return language
    if sys.platform == "win32":
        import ctypes  # noqa: PLC0415

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    if sys.platform == "darwin":
        from Foundation import NSLocale  # noqa: PLC0415

        return str(NSLocale.preferredLanguages()[0])
    return ""
