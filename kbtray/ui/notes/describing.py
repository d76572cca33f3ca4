"""This module puts a note's site, kind, date and length into the words that its reader would use."""

import zlib
from datetime import date, datetime
from typing import NamedTuple

from kbtray.core.addresses import site_of
from kbtray.core.i18n import tr
from kbtray.core.sites import known_sites
from kbtray.index.search.filters import type_name
from kbtray.index.search.plain.times import day_name
from kbtray.index.search.results import Hit

_ICON_COLOURS = ("#4f7cdb", "#2f9c8a", "#c9772b", "#9466d6", "#d15c7c", "#3d93bd", "#6a9a3a", "#b8604a")
_SHARED_ENDINGS = ("com", "co", "org", "net", "gov", "edu", "ac")  # as in example.com.cn
_KIND_ICONS = {"feishu_message": "message", "feishu_doc": "document", "pdf": "file"} | {
    kind: kind for kind in ("web", "text", "code", "image", "file", "digest", "book")
}
_DAYS_COUNTED = 7


class SiteLook(NamedTuple):
    """A SiteLook gives a site's name, and the letter and colour of its icon. No icon is ever fetched."""

    name: str
    letter: str
    colour: str


def site_look(host: str) -> SiteLook:
    parts = host.split(".")
    for start in range(len(parts)):
        if known := known_sites().get(".".join(parts[start:])):
            return SiteLook(known.name, known.letter, known.colour)
    owner = next((part for part in reversed(parts[:-1]) if part not in _SHARED_ENDINGS), host)
    letter = "IP" if parts[-1].isdigit() or ":" in host else owner[:1].upper()
    return SiteLook(host, letter, _ICON_COLOURS[zlib.crc32(host.encode()) % len(_ICON_COLOURS)])


def kind_icon(kind: str) -> str:
    """Return the name of the line icon for a type of note."""
    return _KIND_ICONS.get(kind, "note")


def value_name(filter_name: str, value: str) -> str:
    """Return what the interface calls a value of a filter, such as the `web` of `type:web`."""
    if filter_name == "type":
        return type_name(value)
    names = {
        "status:ok": tr("Complete"),
        "status:pending": tr("Fetching"),
        "status:failed": tr("Failed"),
        "status:review": tr("Short page"),
        "is:unread": tr("Unread"),
        "is:read": tr("Read"),
        "is:starred": tr("Starred"),
        "is:private": tr("Private"),
        "has:highlights": tr("Highlights"),
    }
    return names.get(f"{filter_name}:{value}", value)


def origin_of(hit: Hit) -> str:
    """Return who wrote the note and where. One of the user's own files has its folder instead."""
    if host := site_of(hit.source):
        place = site_look(host).name
    else:
        place = value_name("type", hit.kind) if hit.kind else hit.path.rpartition("/")[0]
    return " · ".join(dict.fromkeys(filter(None, [hit.author, place])))


def relative_date(time: float, now: datetime | None = None) -> str:
    """Return a Unix time as people say it: the hour for today, then days ago, and then the date."""
    if not time:
        return ""
    try:
        then = datetime.fromtimestamp(time)
    except (OverflowError, OSError, ValueError):
        return ""
    today = now.date() if now else date.today()
    days = (today - then.date()).days
    if days == 0:
        return tr("Today {time}", time=f"{then:%H:%M}")
    if days == 1:
        return tr("Yesterday")
    if 0 < days < _DAYS_COUNTED:
        return tr("{count} days ago", count=days)
    return day_name(then.date(), today)


def reading_time(hit: Hit) -> str:
    return tr("{count} min", count=hit.minutes) if hit.minutes and not hit.status else ""
