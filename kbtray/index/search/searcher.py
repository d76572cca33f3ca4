"""This module answers queries, by keywords, by meaning or by both."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import partial

from kbtray.core.errors import KbtrayError
from kbtray.index.lexicon import Lexicon
from kbtray.index.search import fusion, hits, listings
from kbtray.index.search.asking import HYBRID as HYBRID
from kbtray.index.search.asking import KEYWORD as KEYWORD
from kbtray.index.search.asking import SEMANTIC as SEMANTIC
from kbtray.index.search.asking import Asking
from kbtray.index.search.best_passages import best_passages
from kbtray.index.search.counting import count_lists
from kbtray.index.search.digest_ranking import DIGESTS
from kbtray.index.search.facets import Facets
from kbtray.index.search.filters import FIXED_VALUES, Filter
from kbtray.index.search.highlighted import FoundHighlight, matching_highlights
from kbtray.index.search.keywords import Keywords
from kbtray.index.search.matching import Matching
from kbtray.index.search.query import LONGEST_QUERY, Query
from kbtray.index.search.reader import IndexReader
from kbtray.index.search.results import Counts, Hit, Listing, Order, Passage, Results, Sought
from kbtray.index.search.selection import IN_REVIEW, descending
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.search.visible import PathTest
from kbtray.index.semantic.records import ModelReply, ModelRequest, is_chinese
from kbtray.index.semantic.sharing import SharedModel
from kbtray.index.similar import near_duplicates, related
from kbtray.index.storage.documents import UNATTENDED
from kbtray.index.storage.store import IndexStore
from kbtray.text import pinyin
from kbtray.text.folding import fold
from kbtray.text.words import Tokenizer

_MOST_VALUES = 50
_ROWS_AT_ONCE = 50


class Searcher:
    """The Searcher is what the popup, the commands and the MCP server put their queries to."""

    def __init__(
        self,
        store: IndexStore,
        tokenizer: Tokenizer,
        lexicon: Lexicon,
        model: SharedModel,
        keyword_weight: Callable[[], float],
    ) -> None:
        self.db = store.db
        reader = IndexReader(store, tokenizer)
        self.read, self.free_memory = reader.read, reader.free_memory
        self._read_columns = reader.read_columns
        self._tokenizer = tokenizer
        self._lexicon = lexicon
        self.model = model
        self._asking = Asking(reader, tokenizer, lexicon, model, keyword_weight)
        self.parse, self.has_site = self._asking.parse, self._asking.has_site
        self.corrected = self._asking.corrected

    @property
    def has_model(self) -> bool:
        return self.model.own.card is not None

    def warm_up(self) -> None:
        """Load what the first keyword query needs."""
        pinyin.load()
        self.parse("saved today")  # This compiles the patterns of plain words.
        self.search("知识 the", 1, KEYWORD)  # A word that could be a slip would load RapidFuzz for good.

    def wake_model(self, expected: str = "") -> None:
        """Start the model without waiting for it, because a query is coming. It can get on with an `expected` one."""
        if self.has_model:
            self.model.wake(expected[:LONGEST_QUERY])

    def search(self, text: str, limit: int = 20, mode: str = HYBRID, *, is_hurried: bool = False) -> Results:
        """Return the best notes for a query. If the model fails, a hybrid search goes by keywords and says why."""

        def take(snapshot: Snapshot, matching: Matching) -> Results:
            sought, question = matching.sought(list(best := matching.best(limit))), matching.question
            return Results(
                hits.describe(snapshot, best, sought, matching.guesses),
                sought.phrases + sought.words,
                question.problem,
                question.searched_instead,
                question.query.plain_filters,
                matching.was_cut_short,
            )

        return self._asking.ask(text, mode, take, is_hurried=is_hurried)

    def listing(
        self,
        text: str,
        order: Order = Order.BEST,
        *,
        limit: int = 200,
        mode: str = KEYWORD,
        among: Collection[str] | None = None,
        filters: Sequence[Filter] = (),
        is_hurried: bool = False,
        may_know: PathTest | None = None,
    ) -> Listing:
        """Return the keys of a query's notes: all of them if it has no words, and else the first `limit`.

        A higher limit continues the same list. `among` restricts it to the notes at those paths, and `filters`
        are added to the query's own. A hurried listing is for a keystroke, and a full one must follow it.
        A note whose path `may_know` refuses has no say in how the query is read, but the caller must still skip it.
        """
        query = self.parse(text, filters, may_know)
        doc_ids = None if among is None else listings.ids_of(self.db, among)
        if not (query.text or query.excluded or query.plain_filters):
            return self.read(lambda snapshot: listings.by_filters(snapshot.columns, query, order, doc_ids))

        def take(snapshot: Snapshot, matching: Matching) -> Listing:
            return listings.by_words(
                snapshot, matching, order, limit if query.text or query.excluded else snapshot.count
            )

        return self._asking.ask(
            text, mode, take, filters=filters, among=doc_ids, may_know=may_know, is_hurried=is_hurried
        )

    def rows(self, listing: Listing, keys: Iterable[int]) -> dict[int, Hit]:
        """Return these notes as they are now, with snippets for the listing's query. A deleted note is left out."""
        return listings.rows(self.db, listing, list(map(int, keys)))

    def all_rows(self, listing: Listing, ask: Callable[..., Listing]) -> Iterator[Hit]:
        """Yield all of a query's hits. As they are taken, `ask(limit=…)` is called for a longer listing."""
        done = 0
        while True:
            for start in range(done, len(listing.keys), _ROWS_AT_ONCE):
                yield from self.rows(listing, listing.keys[start : start + _ROWS_AT_ONCE]).values()
            if listing.is_complete:
                return
            done = len(listing.keys)
            listing = ask(limit=done * 8)

    def paths_of(self, keys: Iterable[int]) -> dict[int, str]:
        """Return the present path of each of these notes that still exists."""
        return listings.paths_of(self.db, list(map(int, keys)))

    def counts(self) -> Counts:
        """Return the length of each of the library's lists."""
        today = date.today()
        return self._read_columns(
            lambda columns: columns.followed(f"counts {today}", lambda *_: count_lists(columns, today))
        )

    def count_passing(self, filters: Sequence[Filter]) -> int:
        return self._read_columns(
            lambda columns: int(Facets(columns, columns.ordered("time")).allowed(filters).sum())
        )

    def highlights(self, text: str) -> list[FoundHighlight]:
        """Return the highlights that a query asks for, from the newest note on."""
        query = Query.parse(text)
        notes = self.listing("", filters=[*query.filters, listings.HIGHLIGHTED])
        return list(matching_highlights(self.db, self._tokenizer, query, notes.keys.tolist()))

    def near_copies(self) -> list[tuple[str, str]]:
        """Return the paths of all pairs of captures that are nearly the same, the newest first."""
        return self._read_columns(partial(near_duplicates.all_copies, self.db))

    def unattended(self, since: float, until: float) -> list[tuple[str, str]]:
        """Return the path and id of each note of this time that `attention.awaits_attention`, the earliest first."""
        sql = """SELECT path, note_id FROM docs WHERE time >= ? AND time < ?
            AND EXISTS (SELECT 1 FROM facets WHERE name = 'is' AND value = ? AND id = docs.id) ORDER BY time, key"""
        return self.db.rows(sql, since, until, UNATTENDED)

    def passages(self, text: str, limit: int) -> list[Passage]:
        """Return the best whole passages of the notes that a hybrid search finds."""
        results, answer = self.search(text, limit), ModelReply()
        query = self.parse(results.searched_instead or text)
        found = {hit.path: hit for hit in results.hits}
        if found and self.has_model and not results.problem:
            doc_ids = [self.db.value("SELECT id FROM docs WHERE path = ?", path) or 0 for path in found]
            wording = self._lexicon.synonyms.normalise(query.text)
            answer = self.model.ask(ModelRequest(wording, passages_of=doc_ids))

        def choose(snapshot: Snapshot) -> list[Passage]:
            words = Keywords(snapshot, query, self._tokenizer, self._lexicon.synonyms).shown
            weights = {word: snapshot.rarity(holders) for word, holders in words.items()}
            return best_passages(snapshot, found, weights, answer)

        return self.read(choose)[:limit]

    def recent(self, limit: int) -> Results:
        return Results(hits.listed(self.db, "ORDER BY time DESC, key DESC LIMIT ?", limit))

    def hit(self, path: str) -> Hit | None:
        return next(iter(hits.listed(self.db, "WHERE path = ?", path)), None)

    def related(self, path: str, limit: int = 5) -> list[Hit]:
        """Return the notes that are most like this one: by their words, and by meaning once it has its vectors."""
        sql = """SELECT id, title, text, id IN (SELECT id FROM meanings)
            FROM docs JOIN texts USING (id) WHERE path = ? AND status = ''"""
        if not (rows := self.db.rows(sql, path)):
            return []
        doc_id, title, text, has_vectors = rows[0]
        answer = ModelReply()
        if has_vectors and self.has_model:
            with suppress(KbtrayError):  # The next search will say what is wrong with the model.
                answer = self.model.ask(ModelRequest(like_note=doc_id))

        def choose(snapshot: Snapshot) -> list[Hit]:
            shared = related.shared_words(snapshot, self._tokenizer, title, text)
            in_chinese = is_chinese(title + text[: related.ENOUGH_TEXT])
            scores = related.relatedness(shared, fusion.Meaning(snapshot, answer), in_chinese)
            among = (scores > 0) & (snapshot.doc_ids != doc_id) & ~snapshot.having(IN_REVIEW)
            among &= ~snapshot.having(DIGESTS)  # They quote other notes, and so resemble them.
            best = itertools.islice(descending(scores, among), limit)
            return hits.describe(snapshot, {number: float(scores[number]) for number in best}, Sought())

        return self.read(choose)

    def filter_values(self, name: str, prefix: str = "") -> list[str]:
        """Return completions for a filter, such as `tag:`. Those that start with the prefix come first."""
        values = {value: value for value in FIXED_VALUES.get(name, ())}
        values = values or self.read(lambda snapshot: snapshot.facets.values(name))
        prefix = fold(prefix).removeprefix("#")
        fitting = [value for value, folded in values.items() if prefix in folded]
        return sorted(fitting, key=lambda value: not values[value].startswith(prefix))[:_MOST_VALUES]
