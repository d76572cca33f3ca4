"""This module answers a question that asks which notes there are, such as "What did I save this week about X"."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbtray.core.i18n import tr
from kbtray.index.search.digest_ranking import DIGESTS
from kbtray.index.search.plain.clauses import blanked
from kbtray.index.search.query import read_plain_words
from kbtray.index.search.results import Hit, Results
from kbtray.index.search.searcher import HYBRID, Searcher
from kbtray.text.folding import one_line

_MOST_LISTED = 50


@dataclass(frozen=True)
class NoteListing:
    """A NoteListing holds the notes that a question asks for."""

    query: str  # A search for this lists them all.
    subject: str
    results: Results
    is_complete: bool

    @property
    def hits(self) -> Sequence[Hit]:
        return self.results.hits

    @property
    def heading(self) -> str:
        """Return how many notes there are, and what was looked for."""
        sought = [each.label for each in self.results.plain_filters]
        if self.subject:
            sought.append(tr("about “{subject}”", subject=self.subject))
        count = f"{len(self.hits)}{'' if self.is_complete else '+'}"
        found = tr("Notes found: {count}", count=count) if self.hits else tr("No such notes")
        return " · ".join([found, *sought])


def notes_asked_for(searcher: Searcher, question: str) -> NoteListing | None:
    """Return the notes that a question asks to have listed, or None if it asks something else."""
    wording = read_plain_words(question, searcher.has_site).wording
    if not wording.asks_for_a_list:
        return None
    # A search reads filters by itself. Without any, it would look for the question's own words too.
    query = question if wording.filtering else one_line(blanked(question, wording.spans()))
    listing = searcher.listing(
        query, limit=_MOST_LISTED, mode=HYBRID, filters=[DIGESTS._replace(is_negated=True)]
    )
    rows = searcher.rows(listing, listing.keys[:_MOST_LISTED]).values()
    hits = [hit for hit in rows if not hit.is_guess]
    corrected = listing.searched_instead if hits else ""  # One that gave only guesses may be another word.
    results = Results(
        hits,
        listing.words,
        problem=listing.problem,
        searched_instead=corrected,
        plain_filters=listing.plain_filters,
    )
    subject = searcher.parse(corrected or query).text
    return NoteListing(query, subject, results, listing.is_complete and len(listing.keys) <= _MOST_LISTED)
