"""This module turns the terms that are meant as filters into filters, each with its label."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from kbtray.core.i18n import tr
from kbtray.index.search.filters import Filter, parse_filter, type_name
from kbtray.index.search.plain.clauses import blanked
from kbtray.index.search.plain.terms import (
    Role,
    SiteTest,
    Term,
    find_terms,
    hosts_of,
    kind_of,
    site_label,
)
from kbtray.index.search.plain.times import Days, days_of
from kbtray.index.search.plain.wording import Wording
from kbtray.index.search.results import PlainFilter
from kbtray.text.folding import fold, one_line

_MOST_TERMS = 30  # A query with more is a pasted passage.
_LINK_AFTER = re.compile("(?:[上里中]面?)?的")


class Condition(NamedTuple):
    """A Condition is one time, site or kind, with the terms that gave it."""

    terms: Sequence[Term]
    label: str
    operators: Sequence[tuple[str, str]]  # the names and values of its filters

    @property
    def as_operators(self) -> str:
        return " ".join(f"{name}:{value}" for name, value in self.operators)


class PlainWords:
    """PlainWords holds what a query says in plain words about the time, site and kind of the notes."""

    def __init__(self, written: str, open_to_reading: str, has_site: SiteTest, today: date) -> None:
        """Read a query. `open_to_reading` is its folded text, with NUL in the place of operators and phrases."""
        self._written, self._folded, self._has_site, self._today = written, open_to_reading, has_site, today
        terms = find_terms(open_to_reading, has_site)
        self._all_terms = terms = terms if len(terms) <= _MOST_TERMS else []
        self._days = {term: days_of(term.words, today) for term in terms if term.role is Role.TIME}
        self.wording = Wording(open_to_reading, [term for term in terms if self._days.get(term, True)])
        self._terms = [term for clause in self.wording.filtering for term in clause.terms]
        self._conditions = list(self._read_conditions())
        self.spans = self.wording.spans() if self._conditions else []  # These are not searched for.

    def filters(self) -> list[Filter]:
        found = (
            parse_filter(name, value, False) for each in self._conditions for name, value in each.operators
        )
        return [one._replace(is_plain=True) for one in found if one]

    def described(self) -> list[PlainFilter]:
        return [
            PlainFilter(
                self._written[each.terms[0].start : each.terms[-1].end], each.label, self._without(each)
            )
            for each in self._conditions
        ]

    def offers(self) -> dict[str, str]:
        """Return the label of each time, site or kind that was taken for a word, with the query that filters by it.

        Only the user knows whether `知乎 架构` asks for notes about Zhihu or from it.
        """
        offers, pieces = {}, f" {self._folded} "
        for term in (term for term in self._all_terms if term not in self._terms):
            link = _LINK_AFTER.match(self._folded, term.end)
            is_apart = pieces[term.start] == " " and (link or pieces[term.end + 1] == " ")
            # Chinese has no space to show that the 上周 of 上周限流 is a word of its own.
            if not term.start and not term.words.isascii() and (days := self._days.get(term)):
                condition = self._time([term], days)
            elif term.role in (Role.SITE, Role.KIND) and is_apart:
                condition = _site_or_kind(term)
            else:
                continue
            rest = blanked(self._written, [(term.start, link.end() if link else term.end)])
            offers[condition.label] = one_line(f"{condition.as_operators} {rest}")
        return offers

    def _read_conditions(self) -> Iterator[Condition]:
        times = {term: days for term in self._terms if (days := self._days.get(term))}
        for term in self._terms:
            if term.role in (Role.SITE, Role.KIND):
                yield _site_or_kind(term)
            elif term == next(iter(times), None):
                yield self._time(list(times), _together(list(times.values())))

    def _time(self, terms: Sequence[Term], days: Days) -> Condition:
        start = [] if days.first == date.min else [("after", f"{days.first}")]
        label = tr("Saved: {days}", days=days.label(self._today))
        return Condition(terms, label, [*start, ("before", f"{days.last + timedelta(1)}")])

    def _without(self, unwanted: Condition) -> str:
        """Return the query without one condition. The others keep their words if those still mean the same."""
        others = [each for each in self._conditions if each is not unwanted]
        subject = blanked(self._written, self.spans)
        if others:
            start, end = self._span_with_links(unwanted)
            gap = " " if " " in self._folded[max(start - 1, 0) : end + 1] else ""
            cut = [text[:start] + gap + text[end:] for text in (self._written, self._folded)]
            # Alone, `pdf` is only a word. As `saved pdf` it is still a filter, and keeps its chip.
            words = " ".join(self._written[each.terms[0].start : each.terms[-1].end] for each in others)
            cued = f" saved {words}" if words.isascii() else f" 存的{words}"
            for written, folded in (cut, (subject + cued, blanked(self._folded, self.spans) + fold(cued))):
                again = PlainWords(written, folded, self._has_site, self._today)
                is_same = [each.operators for each in again._conditions] == [
                    each.operators for each in others
                ]
                if is_same and blanked(written, again.spans).split() == subject.split():
                    return one_line(written)
        return one_line(" ".join([*(each.as_operators for each in others), subject]))

    def _span_with_links(self, condition: Condition) -> tuple[int, int]:
        """Return where a condition is, with the "from" before it or the 的 after it."""
        first, last = (self._terms.index(condition.terms[place]) for place in (0, -1))
        if first and self._terms[first - 1].words in ("from", "in", "on", "来自", "在", "从"):
            first -= 1
        following = self._terms[last + 1 : last + 2]
        if following and following[0].role is Role.LINK and following[0].start == self._terms[last].end:
            last += 1
        return self._terms[first].start, self._terms[last].end


def _site_or_kind(term: Term) -> Condition:
    if term.role is Role.SITE:
        hosts = hosts_of(term.words)
        return Condition([term], site_label(hosts[0]), [("site", host) for host in hosts])
    kind = kind_of(term.words)
    return Condition([term], type_name(kind), [("type", kind)])


def _together(times: Sequence[Days]) -> Days:
    """Return the days that all the times share, as in `March last year`, or else all from the first to the last."""
    firsts, lasts = zip(*times, strict=True)
    return Days(max(firsts), min(lasts)) if max(firsts) <= min(lasts) else Days(min(firsts), max(lasts))
