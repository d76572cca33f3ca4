"""This module reads the cookies of the user's sign-ins, for the downloads that the browser does not make itself."""

import sqlite3
import time
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

import msgspec

_EPOCH_1601 = -11_644_473_600  # Chromium counts microseconds from this Unix time.


class Cookie(msgspec.Struct, frozen=True):
    """A Cookie is one of the browser's. It reaches a child by pipe, and is never written to another file."""

    domain: str
    path: str
    name: str
    value: str
    secure: int  # 1 if it may go only over TLS


def read_cookies(profile: Path, sites: Collection[str]) -> list[Cookie]:
    """Return the living cookies of these sites and of their subdomains. No browser may be using the profile."""
    sql = (
        "SELECT host_key, path, name, value, is_secure FROM cookies WHERE NOT expires_utc OR expires_utc > ?"
    )
    try:
        with closing(sqlite3.connect(f"{(profile / 'Cookies').as_uri()}?mode=ro", uri=True)) as database:
            rows = database.execute(sql, [(time.time() - _EPOCH_1601) * 1e6]).fetchall()
    except sqlite3.Error:
        return []
    endings = tuple(f".{site}" for site in sites)
    return [Cookie(*row) for row in rows if f".{row[0]}".endswith(endings)]
