"""What `kbtray doctor` looks at."""

import sqlite3
import subprocess
from collections.abc import Callable, Iterator

import msgspec

from kbtray.app import App
from kbtray.atomic import write_atomic
from kbtray.capture.readers import ocr
from kbtray.credentials import FEISHU_APP_SECRET
from kbtray.errors import KbtrayError
from kbtray.i18n import tr
from kbtray.index.meaning import model
from kbtray.paths import own_command
from kbtray.ui.desktop.session import has_display

_OLDEST_SQLITE = (3, 35)


class Check(msgspec.Struct, frozen=True):
    name: str
    status: str  # ok, warning or error
    detail: str


def run_checks(app: App) -> Iterator[Check]:
    """A check returns what it found, or raises what is wrong and its cure."""
    checks: list[tuple[str, Callable[[App], str], str]] = [
        ("settings", _settings, "error"),
        ("data", lambda app: str(app.folders.data), "error"),
        ("cache", lambda app: str(app.folders.cache), "error"),
        ("vault", _vault, "error"),
        ("ledger", _ledger, "error"),
        ("index", _index, "error"),
        ("keychain", _keychain, "warning"),
        ("desktop", _desktop, "warning"),
        ("model", _model, "warning"),
        ("ocr", _ocr, "warning"),
        ("feishu", _feishu, "warning"),
    ]
    for name, check, severity in checks:
        try:
            yield Check(name, "ok", check(app))
        except KbtrayError as error:
            yield Check(name, severity, str(error))


def _settings(app: App) -> str:
    if app.settings_file.problem:
        raise KbtrayError(app.settings_file.problem)
    return str(app.settings_file.path)


def _vault(app: App) -> str:
    app.vault.layout.check()
    probe = app.vault.layout.own_folder / "write-test"
    write_atomic(probe, b"kbtray")
    probe.unlink()
    return str(app.vault.root)


def _ledger(app: App) -> str:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise KbtrayError(
            tr("SQLite {version} is too old. Use a newer Python.", version=sqlite3.sqlite_version)
        )
    return tr("Unfinished jobs: {count}", count=sum(app.ledger.counts().values()))


def _index(app: App) -> str:
    if app.librarian.store.drop_damaged():
        app.librarian.request_sync()
        return tr("The index was damaged, and is being rebuilt.")
    return tr("Notes in the index: {count}", count=app.librarian.store.count())


def _keychain(app: App) -> str:
    import keyring

    app.credentials.get(FEISHU_APP_SECRET)
    return str(keyring.get_keyring().name)


def _desktop(_: App) -> str:
    if not has_display():
        raise KbtrayError(tr("There is no display, so the tray cannot run. `kbtray daemon` needs none."))
    # In a child, because Qt aborts the process when one of its libraries is missing.
    try:
        probe = subprocess.run(
            own_command("probe-desktop"), capture_output=True, encoding="utf-8", errors="replace", timeout=60
        )
    except subprocess.TimeoutExpired:
        raise KbtrayError(tr("The desktop does not answer.")) from None
    if probe.returncode < 0 or "ImportError" in probe.stderr:
        cause = (probe.stderr.strip().splitlines() or [""])[-1 if probe.returncode > 0 else 0]
        raise KbtrayError(
            tr("Qt cannot start: {cause} Run scripts/install to add its libraries.", cause=cause)
        )
    if probe.returncode:
        raise KbtrayError(probe.stderr.strip().rpartition("kbtray: ")[2])
    return probe.stdout.strip()


def _model(app: App) -> str:
    if not model.is_installed(app):
        raise KbtrayError(
            tr("Search is by keyword only. To search by meaning too, run: kbtray model install")
        )
    return str(model.model_folder(app))


def _ocr(_: App) -> str:
    if not ocr.is_installed():
        raise KbtrayError(tr("Pictures and scans are not read. To add OCR, run: uv sync --extra ocr"))
    return tr("Text in pictures and scans is read.")


def _feishu(app: App) -> str:
    """Makes no call, since calls count against a quota."""
    feishu = app.settings.feishu
    if not (feishu.app_id and app.credentials.get(FEISHU_APP_SECRET)):
        raise KbtrayError(tr("Feishu is not set up. Open the settings, or run: kbtray feishu login"))
    return tr("App {app_id}; chats: {count}", app_id=feishu.app_id, count=len(feishu.inbox_chats))
