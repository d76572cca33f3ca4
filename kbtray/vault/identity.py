"""This module makes the ids of notes. Most are a hash of the note's origin, and so the same on every computer."""

import hashlib
import os
import re

from kbtray.core.addresses import normalised

ID = re.compile("[0-9a-f]{16}")
_MOBILE_LABEL = re.compile(r"^(?:(\w+\.)??)(?:m|mobile|wap|3g|amp)\.(?=[^/]+\.)")


def origin_id(kind: str, origin: str | bytes) -> str:
    """Return the id of the note that comes from this origin. `kind`, such as `url`, keeps sorts of origin apart."""
    data = origin.encode(errors="backslashreplace") if isinstance(origin, str) else origin
    return hashlib.sha256(f"{kind}:".encode() + data).hexdigest()[:16]


def link_id(url: str) -> str:
    return origin_id("url", normalised(url))


def random_id() -> str:
    return os.urandom(8).hex()


def likeness_key(url: str) -> str:
    """Return a key that a page's mobile and desktop addresses share. It suggests a duplicate, but proves none."""
    return origin_id("like", _MOBILE_LABEL.sub(r"\1", normalised(url)))
