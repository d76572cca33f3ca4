"""This module reads the settings file whenever it changes, and edits it without disturbing the user's comments."""

import re
import time
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from kbtray.core.errors import KbtrayError
from kbtray.core.events import Events, SettingsChanged
from kbtray.core.i18n import set_language, tr
from kbtray.core.key_combinations import parse_keys
from kbtray.core.loading import import_lock
from kbtray.core.paths import Folders
from kbtray.settings import FORMAT, Settings
from kbtray.storage.atomic import write_atomic

_SAVING_SECONDS = 1


class UnknownKeyError(KbtrayError):
    """There is no setting with the key that was given."""


class SettingsFile:
    """A SettingsFile gives the settings as they are on disk now, and changes them.

    While the file is invalid, `problem` says why and a copy of its last good version applies. A typing mistake must
    not switch sources back on, or send notes to another vault.
    """

    def __init__(self, folders: Folders, events: Events, settings_type: type[Settings]) -> None:
        self._settings_type = settings_type
        self.path = folders.config / "settings.toml"
        self.problem = ""
        self._last_good = folders.data / "last-good-settings.toml"
        self._default_vault = folders.default_vault
        self._events = events
        self._blank_since: float | None = None
        self._stamp = self._read_stamp()
        self._settings = self._load()

    @property
    def current(self) -> Settings:
        """Return the settings, reading the file again if it has changed.

        This getter has side effects when the file has changed. It sets the language, writes the copy of the last good
        version, and publishes `SettingsChanged`, whose listeners run on the calling thread.
        """
        if (stamp := self._read_stamp()) != self._stamp and not self._is_being_saved(stamp):
            self._settings, self._stamp, self._blank_since = self._load(), stamp, None
            self._events.publish(SettingsChanged())
        return self._settings

    def get(self, key: str = "") -> Any:
        """Return the value of a dotted key as plain data, or all the settings if no key is given."""
        value = msgspec.to_builtins(self.current)
        for part in filter(None, key.split(".")):
            if not isinstance(value, dict) or part not in value:
                raise UnknownKeyError(tr("There is no setting called {key}.", key=key))
            value = value[part]
        return value

    def set(self, changes: Mapping[str, object]) -> None:
        """Write these values, given by dotted key, and apply them. Nothing is written if one is invalid."""
        with import_lock:  # Most commands only read the settings, and start faster without these.
            import tomlkit  # noqa: PLC0415

            from kbtray.storage.locks import Lock  # noqa: PLC0415

        with Lock(self._last_good.with_name("settings.lock")):
            for key in changes:
                self.get(key)  # This refuses an unknown key.
            if self.problem:
                raise KbtrayError(self.problem)
            document: Any = tomlkit.parse(_read(self.path))
            document["version"] = FORMAT
            for key, value in changes.items():
                *sections, name = key.split(".")
                table = document
                for section in sections:
                    table = table.setdefault(section, {})
                table[name] = value
            text = tomlkit.dumps(document)
            self._parse(text)
            write_atomic(self.path, text.encode())
            self._keep_as_last_good(text)
        _ = self.current  # Reading the settings applies them.

    def _read_stamp(self) -> tuple[int, int, int] | None:
        """Return something that changes whenever the file does, or None if there is no file."""
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino

    def _is_being_saved(self, stamp: tuple[int, int, int] | None) -> bool:
        """Return whether the file has only just become empty or gone. Editors do that for a moment when they save."""
        if stamp and stamp[1]:
            return False
        since = self._blank_since = self._blank_since or time.monotonic()
        return time.monotonic() - since < _SAVING_SECONDS

    def _load(self) -> Settings:
        try:
            text = _read(self.path)
            if not text.strip() and self.path.exists() and self._last_good.exists():
                raise KbtrayError(tr("It is empty."))  # A crash is the usual cause.
            settings = self._parse(text)
        except (KbtrayError, OSError) as error:
            settings, advice = self._fallback()
            self.problem = f"{tr('Please correct {file}: {cause}', file=self.path, cause=error)}\n{advice}"
        else:
            set_language(settings.language)
            self.problem = ""
            self._keep_as_last_good(text)
        return settings

    def _fallback(self) -> tuple[Settings, str]:
        """Return the settings that apply while the file cannot be used, and advice on how to mend that."""
        with suppress(KbtrayError, OSError):
            if text := _read(self._last_good):
                settings = self._parse(text)
                set_language(settings.language)
                return settings, tr("Its last good version is kept as {file}.", file=self._last_good)
        return self._parse("sources.clipboard = false"), tr("Deleting it brings back the default settings.")

    def _keep_as_last_good(self, text: str) -> None:
        with suppress(KbtrayError, OSError):  # A full disk must not stop the settings from being read.
            if text.encode() != (self._last_good.read_bytes() if self._last_good.exists() else b""):
                write_atomic(self._last_good, text.encode())

    def _parse(self, text: str) -> Settings:
        try:
            values = tomllib.loads(text)
            if isinstance(version := values.get("version"), int) and version > FORMAT:
                raise KbtrayError(tr("{file} was written by a newer kbtray. Please upgrade.", file=self.path))
            settings = msgspec.convert(values, self._settings_type)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
            raise KbtrayError(str(error).replace("`$.", "`")) from error
        for keys in filter(None, (settings.hotkey, settings.save_hotkey)):
            parse_keys(keys)
        vault = expand_home(settings.vault) if settings.vault else self._default_vault
        if not vault.is_absolute():
            raise KbtrayError(tr("The vault must be a full path, such as ~/my-kb."))
        return msgspec.structs.replace(settings, vault=str(vault))


def expand_home(vault: str) -> Path:
    """Return the vault's path with `~` expanded. A slip such as `~my-kb`, which would name a user, is refused."""
    if re.match(r"~[^/\\]", vault):
        raise KbtrayError(tr("The vault must be a full path, such as ~/my-kb."))
    return Path(vault).expanduser()


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig") if path.exists() else ""
    except UnicodeError:
        raise KbtrayError(tr("It must be saved as UTF-8.")) from None
