"""This package runs a real browser engine, in a short-lived child, for pages that need JavaScript or a sign-in.

Only `engine`, `reading` and `window` import Qt, and only the child loads them.
"""

import json
import socket
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from math import inf
from pathlib import Path

from filelock import Timeout

from kbtray.capture.browser.cookies import Cookie, read_cookies
from kbtray.capture.browser.messages import RenderedPage, Visit
from kbtray.capture.captures import Capture
from kbtray.capture.job_kinds import PAGE, SUBTITLES, page_job
from kbtray.context import Context
from kbtray.core.addresses import (
    covering_entries,
    host_of,
    is_listed,
    is_private_host,
    is_web_address,
    private_answers,
    site_of,
)
from kbtray.core.errors import ErrorCode, KbtrayError, Postponed, WaitError
from kbtray.core.i18n import tr
from kbtray.jobs.kinds import Job
from kbtray.processes import child
from kbtray.storage.atomic import storage_errors, write_atomic
from kbtray.storage.locks import Lock
from kbtray.vault import origins
from kbtray.vault.note import FAILED

_RENDER_SECONDS = 45  # The child returns what it has well before this.
_TURN_SECONDS = 120
_browsers = threading.Semaphore(2)  # Each browser takes about 300 MB.


def is_signed_in(context: Context, urls: Iterable[str], via: str) -> bool:
    """Tell whether the user has signed in to one of these sites, and a link that came this way may use that."""
    sites = _signed_in_sites(context) if origins.origin_of(via).may_use_sign_ins else []
    return any(is_listed(url, sites) for url in urls)


def cookies_for(context: Context, url: str, via: str) -> list[Cookie]:
    """Return the cookies of the user's sign-in to this link's site, if a link that came this way may use them."""
    if not is_signed_in(context, [url], via):
        return []
    with _profile_turn(context, _RENDER_SECONDS):
        return read_cookies(_profile(context), covering_entries(url, _signed_in_sites(context)))


def render(context: Context, url: str, via: str, *, signed_in: bool, is_named_private: bool) -> RenderedPage:
    """Load the page in a hidden browser, and return it after its scripts have run.

    `is_named_private` means that the user added this link on purpose, and that its server is private.
    """
    profile = str(_profile(context)) if signed_in else ""
    trusted_hosts = _trusted_hosts(context, url, is_named_private)
    visit = Visit(url, trusted_hosts, profile, on_purpose=origins.origin_of(via).is_on_purpose)
    with _profile_turn(context) if signed_in else _anonymous_turn():
        return child.ask("browser-render", visit, answer_type=RenderedPage, seconds=_RENDER_SECONDS)


def sign_in(context: Context, url: str) -> list[str]:
    """Show the site until the user closes the window, then retry what it refused, and return those notes' ids."""
    url = url.strip() if "://" in url else f"https://{url.strip()}"
    if not is_web_address(url):
        raise KbtrayError(tr("This is not a valid web address."))
    with _profile_turn(context, _RENDER_SECONDS):
        trusted_hosts = _trusted_hosts(context, url, _is_private(url))
        visit = Visit(url, trusted_hosts, str(_profile(context)), on_purpose=True)
        sites = [site_of(url), *child.ask("browser-window", visit, answer_type=list[str], seconds=inf)]
        known = sorted({*_signed_in_sites(context), *sites})
        write_atomic(_sites_file(context), json.dumps(known).encode())
    jobs = list(_retries(context, sites))
    context.ledger.add(*jobs)
    return [job.key for job in jobs]


def _retries(context: Context, sites: list[str]) -> Iterator[Job]:
    vault, ledger = context.vault, context.ledger
    for entry in vault.catalogue.with_status(FAILED):
        with suppress(KbtrayError):
            note = vault.read(entry.path)
            jobs = ledger.about([note.id], PAGE)
            # The job's origin is newer than the note's: the user may since have copied an imported link.
            capture = (
                PAGE.payload_of(jobs[0]) if jobs else Capture(note.get("via"), note.source, has_note=True)
            )
            may_use_sign_in = note.kind == "web" and origins.origin_of(capture.via).may_use_sign_ins
            if may_use_sign_in and is_listed(note.source, sites):
                yield page_job(capture, note.id)
    for job in ledger.unfinished(SUBTITLES):
        if job.code is ErrorCode.TRANSCRIPT_SIGN_IN and is_listed(job.link.url, sites):
            yield SUBTITLES.job(job.key, SUBTITLES.payload_of(job))


def _trusted_hosts(context: Context, url: str, is_named_private: bool) -> list[str]:
    hosts = list(context.settings.capture.trusted_hosts)
    return [*hosts, host_of(url)] if is_named_private else hosts


def _is_private(url: str) -> bool:
    try:
        answers = [str(entry[4][0]) for entry in socket.getaddrinfo(host_of(url), None)]
        return bool(private_answers(host_of(url), answers))
    except (OSError, UnicodeError):
        return is_private_host(host_of(url))


def _profile(context: Context) -> Path:
    """Return the folder of the sign-ins. Only its owner may read it, since it holds cookies in clear text."""
    folder = context.folders.data / "browser"
    with storage_errors(folder):
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def _sites_file(context: Context) -> Path:
    return context.folders.data / "browser" / "signed-in-sites.json"


def _signed_in_sites(context: Context) -> list[str]:
    try:
        return list(json.loads(_sites_file(context).read_bytes()))
    except (OSError, ValueError):
        return []


@contextmanager
def _profile_turn(context: Context, seconds: float = _TURN_SECONDS) -> Iterator[None]:
    """Wait for the profile and hold it, since it serves one process at a time."""
    lock = Lock(context.folders.data / "browser.lock")
    try:
        lock.acquire(timeout=seconds, poll_interval=0.1)
    except Timeout:
        raise WaitError(tr("The browser is busy. If a sign-in window is open, close it.")) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _anonymous_turn() -> Iterator[None]:
    if not _browsers.acquire(timeout=_TURN_SECONDS):
        raise Postponed()
    try:
        yield
    finally:
        _browsers.release()
