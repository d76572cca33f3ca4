"""This module decides whether a link that was merely copied is captured."""

from enum import Enum, auto

from kbtray.capture.ignored_hosts import is_ignored_by_default, is_ignored_by_user
from kbtray.core.addresses import host_of, is_listed, is_private_host
from kbtray.links.one_time import is_secret
from kbtray.settings import Settings


class Verdict(Enum):
    """A Verdict says that a copied link is captured, or why it is not."""

    CAPTURE = auto()
    IGNORED = auto()  # by an entry that the user added
    IGNORED_BY_DEFAULT = auto()  # by an entry that came with kbtray
    SECRET = auto()
    PRIVATE_HOST = auto()


def judge(url: str, settings: Settings) -> Verdict:
    if is_ignored_by_user(url, settings.capture.ignored_hosts):
        return Verdict.IGNORED
    if is_secret(url):
        return Verdict.SECRET
    if is_ignored_by_default(url, settings.capture.ignored_hosts):
        return Verdict.IGNORED_BY_DEFAULT
    if is_private_host(host_of(url)) and not is_listed(url, settings.capture.trusted_hosts):
        return Verdict.PRIVATE_HOST
    return Verdict.CAPTURE
