"""This module finds out whether browsers can start this kbtray's host, for `kbtray doctor` and the settings."""

import io
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.paths import Folders
from kbtray.extension import framing
from kbtray.extension.feature import EXTENSION
from kbtray.extension.messages import Refusal
from kbtray.extension.registration import installing
from kbtray.extension.registration.browsers import KnownBrowser, known_browsers
from kbtray.extension.registration.installing import BrowserState
from kbtray.extension.registration.places import ExtensionPlaces
from kbtray.settings import Settings

_REQUEST = {"id": 1, "type": "look_up", "url": "https://kbtray.invalid/"}
_ANSWER_SECONDS = 60


class _Reply(msgspec.Struct):
    id: int
    error: dict[str, str] = {}


def survey(places: ExtensionPlaces) -> list[BrowserState]:
    """Return how each browser that is found stands now."""
    found = (browser for browser in known_browsers(places) if browser.is_found)
    return [BrowserState(browser, _problem_of(browser, places)) for browser in found]


def check(folders: Folders, settings: Settings) -> str:
    """Return what the doctor has found, or raise with a line for each fault and its cure."""
    places, is_on = ExtensionPlaces.of(folders), EXTENSION.is_on(settings)
    cure = tr("Run: {command}", command="kbtray extension install")
    if not places.is_set_up and not is_on:
        return tr("It is not set up. To save pages from your browser, run: kbtray extension install")
    if not places.is_set_up:
        raise KbtrayError(f"{tr('It is switched on, but is not set up.')} {cure}")
    states = survey(places)
    ready = [state.browser.name for state in states if not state.problem]
    faults = [f"{state.problem} {cure}" for state in states if state.is_fault]
    if not ready and not faults:
        faults = [state.problem for state in states] or [installing.no_browser_advice()]
    if not installing.has_current_files(places):
        stale = tr("The folder {folder} does not hold this version's extension.", folder=places.unpacked)
        faults.append(f"{stale} {cure}")
    if fault := _fault_of_host(places.wrapper, is_on=is_on):
        faults.append(f"{fault} {cure}")
    if faults:
        raise KbtrayError("\n".join(faults))
    found = [tr("kbtray is registered with {browsers}.", browsers=", ".join(ready))]
    found += [state.problem for state in states if state.problem]
    found.append(
        tr("The host answers.") if is_on else tr("The host answers, but the source is switched off.")
    )
    return " ".join(found)


def _problem_of(browser: KnownBrowser, places: ExtensionPlaces) -> str:
    if not browser.entries:
        return installing.sandbox_problem(browser)
    for entry in browser.entries:
        wrapper = entry.registered_wrapper()
        if wrapper and wrapper != places.wrapper:
            return tr("{browser} starts another kbtray, through {file}.", browser=browser.name, file=wrapper)
        if not entry.is_current(places.wrapper):
            return tr("kbtray is not registered with {browser}.", browser=browser.name)
    return ""


def _fault_of_host(wrapper: Path, *, is_on: bool) -> str:
    """Return what is wrong with the host, if anything. A refusal is a reply too, and shows that it starts."""
    try:
        output, complaints = _exchange(wrapper)
    except OSError as error:
        output, complaints = b"", error.strerror or str(error)
    if not (reply := _reply_in(output)):
        cause = complaints.strip().rpartition("\n")[2] or tr("it gives no proper answer")
    elif is_on and reply.error.get("code") == Refusal.SWITCHED_OFF:
        cause = tr("it uses the settings of another kbtray")
    else:
        return ""
    return tr("The host {file} does not work ({cause}).", file=wrapper, cause=cause)


def _exchange(wrapper: Path) -> tuple[bytes, str]:
    """Start the host as Chromium does, send it one request, and return what it writes to stdout and to stderr."""
    command: str | list[str] = [str(wrapper)]
    flags = 0
    if sys.platform == "win32":
        command = f'"{os.environ["COMSPEC"]}" /d /s /c ""{wrapper}""'
        flags = subprocess.CREATE_NO_WINDOW  # The wrapper may change the code page of its console.
    request = framing.framed(json.dumps(_REQUEST).encode())
    # These are files, since reading a pipe would wait for a host that has outlived its wrapper.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        with suppress(subprocess.TimeoutExpired):  # It may have answered, and be busy with earlier saves.
            subprocess.run(
                command,
                input=request,
                stdout=stdout,
                stderr=stderr,
                timeout=_ANSWER_SECONDS,
                creationflags=flags,
            )
        stdout.seek(0)
        stderr.seek(0)
        return stdout.read(), stderr.read().decode(errors="replace")


def _reply_in(output: bytes) -> _Reply | None:
    stream = io.BytesIO(output)
    try:
        return msgspec.json.decode(framing.read_exactly(stream, framing.read_length(stream)), type=_Reply)
    except (EOFError, msgspec.DecodeError):
        return None
