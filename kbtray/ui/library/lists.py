"""This module says which lists the library has, and arranges them into the rows of its sidebar. It uses no widget."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta

from kbtray.core.i18n import tr
from kbtray.index.search.results import Counts
from kbtray.text.folding import fold
from kbtray.ui.notes.describing import kind_icon, site_look, value_name
from kbtray.ui.notes.filters import filter_text

ALL, UNREAD, HIGHLIGHTS = "all", "unread", "highlights"
NEVER_OPENED, SHORT_PAGES, DUPLICATES, PROBLEMS = "never-opened", "short", "duplicates", "problems"
TO_REVIEW = (NEVER_OPENED, SHORT_PAGES, DUPLICATES)
_FIRST_SHOWN = {"tag": 12, "site": 8, "type": 9}
_MOST_SHOWN = 2_000


@dataclass(frozen=True)
class LibraryList:
    """A LibraryList is one of the lists that the sidebar leads to. Most are the results of a query."""

    name: str
    label: str
    icon: str  # the name of a line icon, or "" for a site, which has its own
    query: str = ""
    count: int | None = None  # None until it is known


@dataclass(frozen=True)
class SidebarRow:
    """A SidebarRow is a list, or else a heading or a link that shows and hides other rows."""

    label: str
    leads_to: LibraryList | None = None
    switch: str = ""  # the name under which the sidebar remembers that the user has opened or closed it
    is_open: bool = False
    is_heading: bool = False
    depth: int = 0


def fixed_lists(counts: Counts | None, slow_counts: Mapping[str, int]) -> list[LibraryList]:
    """Return the lists that every vault has. `slow_counts` has those that take longer to count, by name."""
    today, known = date.today(), counts or Counts()
    monday = today - timedelta(today.weekday())
    lists = [
        LibraryList(ALL, tr("All notes"), "all", "", known.total),
        LibraryList(UNREAD, tr("Unread"), "unread", "is:unread", known.unread),
        LibraryList("today", tr("Today"), "today", f"after:{today}", known.today),
        LibraryList("week", tr("This week"), "week", f"after:{monday}", known.this_week),
        LibraryList("starred", tr("Starred"), "star", "is:starred", known.starred),
        LibraryList(HIGHLIGHTS, tr("Highlights"), "highlight", "has:highlights", known.highlighted),
        LibraryList(NEVER_OPENED, tr("Never opened"), "never-opened", "", slow_counts.get(NEVER_OPENED)),
        LibraryList(SHORT_PAGES, tr("Short pages"), "short", "status:review", known.short_pages),
        LibraryList(DUPLICATES, tr("Near-duplicates"), "duplicates", "", slow_counts.get(DUPLICATES)),
        LibraryList(PROBLEMS, tr("Problems"), "problem", "", slow_counts.get(PROBLEMS)),
    ]
    return lists if counts else [replace(each, count=None) for each in lists]


def facet_list(facet: str, value: str, count: int | None = None) -> LibraryList:
    """Return the list of the notes that have this tag, site or type."""
    query = filter_text(facet, value)
    if facet == "tag":
        return LibraryList(fold(query), value, "tag", query, count)
    if facet == "site":
        return LibraryList(query, site_look(value).name, "", query, count)
    return LibraryList(query, value_name(facet, value), kind_icon(value), query, count)


def facets_of(counts: Counts) -> list[tuple[str, str, dict[str, int]]]:
    """Return the name, heading and counts of each kind of value that has lists."""
    return [
        ("tag", tr("Tags"), counts.tags),
        ("site", tr("Sites"), counts.sites),
        ("type", tr("Types"), counts.types),
    ]


def sidebar_rows(
    counts: Counts | None, slow_counts: Mapping[str, int], switched: Collection[str]
) -> list[SidebarRow]:
    """Return the rows that are in sight. `switched` names those that the user has opened or closed."""
    rows = [SidebarRow(each.label, each) for each in fixed_lists(counts, slow_counts)]
    first_to_review = next(
        at for at, row in enumerate(rows) if row.leads_to and row.leads_to.name in TO_REVIEW
    )
    rows.insert(first_to_review, SidebarRow(tr("To review"), is_heading=True))
    for facet, heading, values in facets_of(counts or Counts()):
        if values:
            rows.append(SidebarRow(heading, switch=facet, is_open=facet not in switched, is_heading=True))
            if facet not in switched:
                rows += _facet_rows(facet, values, switched)
    return rows


def _facet_rows(facet: str, counts: dict[str, int], switched: Collection[str]) -> Iterator[SidebarRow]:
    """Yield the most used values, or all if the user has asked. Tags form a tree, in the order of the alphabet."""
    children: dict[str, list[str]] = defaultdict(list)
    for value in counts:
        children[fold(value.rpartition("/")[0]) if facet == "tag" else ""].append(value)
    top, shows_all = children.pop("", []), f"all:{facet}" in switched
    shown = top[: _MOST_SHOWN if shows_all else _FIRST_SHOWN[facet]]
    site_names = Counter(site_look(value).name for value in shown if facet == "site")

    def rows_of(values: list[str], depth: int) -> Iterator[SidebarRow]:
        for value in sorted(values, key=fold) if facet == "tag" else values:
            each, below = facet_list(facet, value, counts[value]), children.get(fold(value), [])
            is_open = each.name in switched
            if facet == "site" and site_names[each.label] > 1:  # One site may have several hosts.
                each = replace(each, label=value)
            label = value.rpartition("/")[2] if depth else each.label
            yield SidebarRow(label, each, each.name if below else "", is_open, depth=depth)
            if is_open:
                yield from rows_of(below[:_MOST_SHOWN], depth + 1)

    yield from rows_of(shown, 0)
    if (hidden := len(top) - _FIRST_SHOWN[facet]) > 0:
        label = tr("Show fewer") if shows_all else tr("{count} more", count=hidden)
        yield SidebarRow(label, switch=f"all:{facet}", is_open=shows_all)
