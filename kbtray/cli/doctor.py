"""This module holds `kbtray doctor`, which checks the installation and names the cure for each fault."""

import sqlite3
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import msgspec

from kbtray.app import App
from kbtray.capture.browser import trial
from kbtray.capture.extraction import extract
from kbtray.capture.files.readers import ocr
from kbtray.capture.job_kinds import IMPORTED_SUBTITLES, SUBTITLES
from kbtray.capture.transcripts import video_sites
from kbtray.cli.console import json_option, open_app, report
from kbtray.core import installation
from kbtray.core.addresses import is_web_address, service_of
from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock, load
from kbtray.extension.registration import checking as extension_checking
from kbtray.feishu.api.refusals import not_set_up
from kbtray.index.semantic import model
from kbtray.jobs.shared_kinds import TRANSCRIPTION
from kbtray.net import proxy_faults
from kbtray.processes import child
from kbtray.processes.channel import StoppedError
from kbtray.settings.credentials import FEISHU_APP_SECRET
from kbtray.storage.atomic import write_atomic
from kbtray.ui.desktop.session import require_display

_OLDEST_SQLITE = (3, 35)


class Check(msgspec.Struct, frozen=True):
    """A Check is one line of the doctor's report."""

    name: str
    status: str  # ok, warning or error; for an assumption about Feishu, also untried
    detail: str


def run_checks(app: App) -> Iterator[Check]:
    """Run each check. One returns what it found, or raises what is wrong and its cure, with a line for each problem."""
    checks: list[tuple[str, Callable[[App], str], str]] = [
        ("settings", _settings, "error"),
        ("data", lambda app: _writable(app.folders.data), "error"),
        ("cache", lambda app: _writable(app.folders.cache), "error"),
        ("vault", _vault, "error"),
        ("ledger", _ledger, "error"),
        ("index", _index, "error"),
        ("python", _packages, "error"),
        ("keychain", _keychain, "warning"),
        ("system", _system, "warning"),
        ("desktop", _desktop, "warning"),
        ("proxy", _proxy, "warning"),
        ("browser", _browser, "warning"),
        ("extension", lambda app: extension_checking.check(app.folders, app.settings), "warning"),
        ("model", _model, "warning"),
        ("ocr", _ocr, "warning"),
        ("subtitles", _subtitles, "warning"),
        ("speech", _speech, "warning"),
        ("feishu", _feishu, "warning"),
        ("feishu-documents", _feishu_documents, "warning"),
    ]
    applies: dict[object, object] = {
        _system: sys.platform == "linux",
        _proxy: proxy_faults.system_proxies(),
        _speech: app.settings.llm.speech_model,
        _feishu_documents: app.settings.feishu.app_id,
    }
    for name, check, severity in checks:
        if not applies.get(check, True):
            continue
        try:
            yield Check(name, "ok", check(app))
        except KbtrayError as error:
            yield from (Check(name, severity, problem) for problem in str(error).splitlines())
        except ImportError as error:
            yield Check(name, severity, installation.explain(error))


def _packages(_: App) -> str:
    if missing := installation.missing_from_python():
        cure = installation.package_advice(*missing)
        raise KbtrayError(tr("Python lacks {names}. {cure}", names=", ".join(missing), cure=cure))
    extract(b"<p>kbtray</p>", "")  # This loads the parsers that every link needs.
    return tr("Every library is there.")


def _proxy(_: App) -> str:
    return proxy_faults.check_proxies()


def _settings(app: App) -> str:
    if app.settings_file.problem:
        raise KbtrayError(app.settings_file.problem)
    return str(app.settings_file.path)


def _vault(app: App) -> str:
    app.vault.layout.check()
    _writable(app.vault.layout.own_folder)
    return _writable(app.vault.root)


def _writable(folder: Path) -> str:
    probe = folder / ".write-test"
    try:
        write_atomic(probe, b"kbtray")
    except KbtrayError as error:
        if not isinstance(error.__cause__, PermissionError):
            raise
        raise KbtrayError(
            tr("You may not write to {place}. Give your account that permission.", place=folder)
        ) from error
    probe.unlink()
    return str(folder)


def _ledger(app: App) -> str:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise KbtrayError(
            tr("SQLite {version} is too old. Use a newer Python.", version=sqlite3.sqlite_version)
        )
    return tr("Unfinished jobs: {count}", count=sum(app.ledger.counts().values()))


def _index(app: App) -> str:
    if app.indexer.store.drop_damaged():
        app.indexer.request_sync()
        return tr("The index was damaged, and is being rebuilt.")
    return tr("Notes in the index: {count}", count=app.indexer.store.count())


def _keychain(app: App) -> str:
    with import_lock:  # Each check loads its own libraries, so that a broken one fails only that check.
        import keyring.backends.fail  # noqa: PLC0415
    app.credentials.get(FEISHU_APP_SECRET)
    if isinstance(keyring.get_keyring(), keyring.backends.fail.Keyring):
        return tr("There is none, so secrets come from the environment.")
    return str(keyring.get_keyring().name)


def _system(_: App) -> str:
    if missing := installation.missing_from_linux():
        cure = installation.system_advice(missing)
        raise KbtrayError(tr("This system lacks {names}. {cure}", names=", ".join(missing), cure=cure))
    return tr("Every library is there.")


def _desktop(_: App) -> str:
    require_display()
    # This runs in a child, because Qt aborts the process when one of its libraries is missing.
    try:
        return child.ask("probe-desktop", answer_type=str, seconds=60)
    except child.TooSlowError:
        raise KbtrayError(tr("The desktop does not answer.")) from None
    except StoppedError:
        raise KbtrayError(tr("Qt cannot start. {cure}", cure=installation.loading_advice())) from None


def _browser(_: App) -> str:
    if not trial.runs_scripts():
        cure = installation.loading_advice()
        raise KbtrayError(tr("The browser for pages that need JavaScript cannot start. {cure}", cure=cure))
    return tr("Pages that need JavaScript are read.")


def _model(app: App) -> str:
    if not model.is_installed(app):
        raise KbtrayError(
            tr("Search is by keyword only. To search by meaning too, run: kbtray model install")
        )
    if model.has_former_model(app):
        raise KbtrayError(model.newer_model_advice())
    return str(model.model_folder(app))


def _ocr(_: App) -> str:
    with import_lock:
        from PIL import Image  # noqa: PLC0415
    if not ocr.is_installed():
        raise KbtrayError(tr("Pictures and scans are not read. {cure}", cure=installation.ocr_advice()))
    ocr.recognise(Image.new("RGB", (8, 8)))  # This loads its libraries and models.
    return tr("Text in pictures and scans is read.")


def _subtitles(app: App) -> str:
    jobs, day = app.ledger.unfinished(SUBTITLES, IMPORTED_SUBTITLES, TRANSCRIPTION), video_sites.release_day()
    problems = [job.error for job in jobs if job.code is ErrorCode.TRANSCRIPT_SIGN_IN]
    has_failed = any(job.code is ErrorCode.OLD_YT_DLP for job in jobs) and video_sites.is_older_than(
        video_sites.MONTHLY
    )
    if has_failed or video_sites.is_older_than(3 * video_sites.MONTHLY):
        cure = installation.upgrade_advice("yt-dlp")
        problems.append(
            tr("yt-dlp is from {day}, and video sites have changed since. {cure}", day=day, cure=cure)
        )
    if problems:
        raise KbtrayError("\n".join(dict.fromkeys(problems)))
    return tr("yt-dlp is from {day}.", day=day)


def _speech(app: App) -> str:
    settings = app.settings.llm
    if not is_web_address(settings.speech_address):
        raise KbtrayError(tr("The speech model has no address. Set llm.speech_base_url."))
    if not installation.has_decoder():
        raise KbtrayError(installation.without_decoder())
    load("kbtray.speech.decoding")
    return f"{settings.speech_model}, {service_of(settings.speech_address)}"


def _feishu(app: App) -> str:
    feishu = app.settings.feishu
    if not feishu.app_id:
        raise not_set_up()
    if problems := load("kbtray.feishu.setup.checking:find_problems")(app):
        raise KbtrayError("\n".join(problems))
    return tr("App {app_id}; chats: {count}", app_id=feishu.app_id, count=len(feishu.inbox_chats))


def _feishu_documents(app: App) -> str:
    if problems := load("kbtray.feishu.setup.checking:document_problems")(app):
        raise KbtrayError("\n".join(problems))
    return str(load("kbtray.feishu.setup.authorising:reading_as")(app))


def _feishu_assumptions(app: App) -> Iterator[Check]:
    assumptions = load("kbtray.feishu.setup.assumptions:Assumptions")(app)
    return (Check(*outcome) for outcome in assumptions.outcomes())


@click.command()
@click.option("--feishu", is_flag=True, help="Instead, try each thing that kbtray assumes about Feishu.")
@json_option
def doctor(feishu: bool, as_json: bool) -> None:
    """Check the installation, and say how to cure what is wrong."""
    app, checks = open_app(needs_valid_settings=feishu), []
    for check in _feishu_assumptions(app) if feishu else run_checks(app):
        checks.append(check)
        report(as_json, check, f"{check.status:8}{check.name}: {check.detail}")
    sys.exit(any(check.status == "error" for check in checks))
