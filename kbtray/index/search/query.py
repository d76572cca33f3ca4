"""This module parses a query. Any text at all is valid, since whatever is no operator is a word."""

import re
from dataclasses import dataclass, field
from datetime import date

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.search.filters import NAMES, Filter, parse_filter
from kbtray.index.search.plain.clauses import blanked
from kbtray.index.search.plain.reading import PlainWords
from kbtray.index.search.plain.terms import SiteTest, may_have_filters
from kbtray.index.search.results import PlainFilter
from kbtray.text.folding import as_seen, fold, one_line, single_spaced

LONGEST_QUERY = 1_000
_OPENING, _CLOSING = '"“”', '"”“'
_TOKEN = re.compile(
    rf"(?P<negated>-(?=[\w{_OPENING}]))?(?:(?P<filter>{'|'.join(NAMES)}):)?"
    # Quotes that touch other text are only punctuation. One that is still open runs to the end.
    rf"(?:[{_OPENING}](?P<quoted>[^{_CLOSING}]*$|.*?(?=[{_CLOSING}](?: |$)))[{_CLOSING}]?|(?P<plain>[^ ]*))"
)


@dataclass
class Query:
    """A Query is what the user typed, sorted into words, quoted phrases, exclusions and filters."""

    text: str = ""  # the words and phrases as they were written, less the operators
    phrases: list[str] = field(default_factory=list)  # This field and those below hold folded text.
    excluded: list[str] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    # This is the whole query if it has operators, since `rm -rf` and `type:string` may be fragments of a note.
    literal: str = ""
    # These filters hold even for a note that has the literal text.
    binding: list[Filter] = field(default_factory=list)
    is_unfinished: bool = False  # Its last word may be the start of a longer one.
    plain_filters: list[PlainFilter] = field(default_factory=list)  # Each is among the `filters` too.

    @classmethod
    def parse(cls, typed: str, has_site: SiteTest = lambda _: False) -> "Query":
        """Parse a query. With `has_site`, plain words can name any site of the vault, and not only well-known ones."""
        if len(typed) > LONGEST_QUERY:
            raise KbtrayError(tr("A query may have at most {count} characters.", count=LONGEST_QUERY))
        written = as_seen(typed).strip()
        folded = fold(written)
        query, pieces, has_stray_quote, unread = cls(), [], False, folded
        is_for_saved_notes = False
        if may_have_filters(folded):
            plain = read_plain_words(written, has_site)
            query.filters, query.plain_filters = plain.filters(), plain.described()
            unread, is_for_saved_notes = blanked(folded, plain.spans), plain.wording.asks_for_saved_notes
        for token in _TOKEN.finditer(unread):
            group = "plain" if token["quoted"] is None else "quoted"
            value = single_spaced(token[group])
            has_stray_quote |= any(mark in value for mark in _OPENING) if group == "plain" else not value
            if token["filter"] and not value:
                query.filters.append(Filter("", "", False))  # The value is about to be typed.
            elif token["filter"] and (found := parse_filter(token["filter"], value, bool(token["negated"]))):
                query.filters.append(found)
            elif token["filter"]:
                pieces.append(written[token.start() : token.end()])
            elif value.strip() and token["negated"]:
                query.excluded.append(value)
            elif value.strip():
                pieces.append(written[token.start(group) : token.end(group)])
                if group == "quoted":
                    query.phrases.append(value)
                query.is_unfinished = token.end(group) == len(folded) and not typed[-1].isspace()
        if has_stray_quote and len(folded) > 2 and folded[0] in _OPENING and folded[-1] in _CLOSING:
            return cls(one_line(written[1:-1]), [single_spaced(folded[1:-1])])
        query.text = one_line(" ".join(pieces))
        if is_for_saved_notes and not any(one.name == "type" for one in query.filters):
            query.filters.append(Filter("type", "digest", True, is_plain=True))
        if (query.filters or query.excluded) and not folded.startswith("-") and not folded.endswith(":"):
            query.literal = single_spaced(folded)
        return query


def read_plain_words(written: str, has_site: SiteTest = lambda _: False) -> PlainWords:
    """Return what a query says in plain words. Its operators and quoted phrases are left as they are."""

    def hidden(token: re.Match[str]) -> str:
        return token[0] if token["plain"] == token[0] else "\0" * len(token[0])

    return PlainWords(written, _TOKEN.sub(hidden, fold(written)), has_site, date.today())
