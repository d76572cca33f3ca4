"""This module answers a question that asks which notes there are, such as "What did I save this week about X"."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbtray.core.i18n import tr
from kbtray.index.search.digest_ranking import DIGESTS
from kbtray.index.search.plain.clauses import blanked
from kbtray.index.search.query import Query, read_plain_words
from kbtray.index.search.results import Hit, Results
from kbtray.index.search.searcher import HYBRID, Searcher
from kbtray.text.folding import one_line

_MOST_LISTED = 50


@dataclass(frozen=True)
class NoteListing:
    """A NoteListing holds the notes that a question asks for."""

    query: str  # A search for this lists them all.
    results: Results
    is_complete: bool

    @property
    def hits(self) -> Sequence[Hit]:
        return self.results.hits

    @property
    def heading(self) -> str:
        """Return how many notes there are, and what was looked for."""
        sought = [each.label for each in self.results.plain_filters]
        if subject := Query.parse(self.results.searched_instead or self.query).text:
            sought.append(tr("about “{subject}”", subject=subject))
        count = f"{len(self.hits)}{'' if self.is_complete else '+'}"
        found = tr("Notes found: {count}", count=count) if self.hits else tr("No such notes")
        return " · ".join([found, *sought])


def notes_asked_for(searcher: Searcher, question: str) -> NoteListing | None:
    """Return the notes that a question asks to have listed, or None if it asks something else."""
    wording = read_plain_words(question).wording
    if not wording.asks_for_a_list:
        return None
    # A search reads filters by itself. Without any, it would look for the question's own words too.
    query = question if wording.filtering else one_line(blanked(question, wording.spans()))
    listing = searcher.listing(
        query, limit=_MOST_LISTED, mode=HYBRID, filters=[DIGESTS._replace(is_negated=True)]
    )
    rows = searcher.rows(listing, listing.keys[:_MOST_LISTED]).values()
    results = Results(
        [hit for hit in rows if not hit.is_guess],
        listing.words,
        problem=listing.problem,
        searched_instead=listing.searched_instead,
        plain_filters=listing.plain_filters,
    )
    return NoteListing(query, results, listing.is_complete and len(listing.keys) <= _MOST_LISTED)
