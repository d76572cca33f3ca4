"""This module works out what the index keeps of a note: its text, its terms and the values to filter it by."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote

import msgspec

from kbtray.core.addresses import host_of, is_web_address
from kbtray.index.attention import awaits_attention
from kbtray.index.search import snippets
from kbtray.index.search.results import COMPLETE, OWN_NOTE, Hit
from kbtray.text import moments
from kbtray.text.encoded import without_encoded
from kbtray.text.folding import UNSPACED, as_seen, fold, one_line, printable, single_spaced
from kbtray.text.highlights import Highlight, highlights_in, without_highlights
from kbtray.text.markdown import Heading, inline_tags, readable
from kbtray.text.quotations import without_opening
from kbtray.text.running_text import running_text
from kbtray.text.shingles import sketch
from kbtray.text.words import Tokenizer
from kbtray.vault import listing
from kbtray.vault.note import Note

# This stands between fields, so that no fragment matches across two. A query cannot hold it.
APART = "\x01"
# A title's terms are indexed once more behind this mark, which no query can hold either.
IN_TITLE = "\x02"
# These values of `is` serve the list of notes never opened, and assistants. No query can ask for them.
UNATTENDED, OWN_FILE = "unattended", "own file"
_LABEL_WEIGHT = 2
_CHARACTERS_A_MINUTE, _WORDS_A_MINUTE = 400, 230  # the speeds at which Chinese and English are read
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_WORD = re.compile(r"\w\S*")
_JOINING_HYPHEN = re.compile(r"(?<=\w)[-–](?=\w)")
_LONGEST_SUMMARY, _ENOUGH_FOR_OPENING = 1_000, 400
_HASH_BYTES = 12
# In a captured note, these keys are indexed in their own way, or else say nothing to a reader.
_OWN = re.compile(
    r"title|type|source|status|error|tags|keywords|remark|summary|author|urls|canonical|suggested_tags"
    r"|aliases|via|private|read|starred|links|shared_in|attachment|published|revision|id|\w+_(?:id|at|hash)"
)
# In any file, these are not words to find while they say yes or no.
_SWITCHES = ("read", "starred", "private")


class Marks(msgspec.Struct, frozen=True, array_like=True):
    """Marks holds what the user changes on many notes at once. The index follows it without reading their text."""

    tags: tuple[str, ...]
    states: tuple[str, ...]  # the values of `is:`

    def facets(self) -> list[tuple[str, str]]:
        return [*(("tag", tag) for tag in self.tags), *(("is", state) for state in self.states)]

    def on(self, hit: Hit, **more: object) -> Hit:
        """Return the hit with these marks, and with any other fields that are given."""
        return msgspec.structs.replace(
            hit,
            tags=self.tags,
            is_unread="unread" in self.states,
            is_starred="starred" in self.states,
            is_private="private" in self.states,
            **more,
        )


class IndexedNote:
    """An IndexedNote is a note as the index sees it, with its markup read and its front matter sorted into fields.

    Whatever takes time is worked out when it is first needed, since `digest` and `marks` often settle the matter.
    """

    def __init__(self, note: Note, stamp: str = "") -> None:
        self.note = note
        self.path = note.path
        self.stamp = stamp
        self.title = _label(note.title)
        self.time = note.timestamp if note.collected_at or not stamp else listing.modified_in(stamp)
        self.markdown = without_encoded(as_seen(note.readable_body))
        aliases = dict.fromkeys(
            map(_label, [*note.items("aliases"), *note.items("alias"), *note.other_titles])
        )
        self.aliases = [alias for alias in aliases if alias != self.title]
        self.tags = list(filter(None, dict.fromkeys(map(_label, [*note.tags, *inline_tags(self.markdown)]))))
        self.keywords = list(map(_label, note.items("keywords")))
        self.addresses = list(filter(is_web_address, map(printable, [note.source, *note.items("urls")])))
        self.properties = [
            _label(without_encoded(note.get(key))) for key in note.front.values if _is_property(note, key)
        ]
        # The user's words in front matter that cannot be read must still be found.
        keys = ("remark", "error", "author")
        self._extras = [note.front.text] if note.front.is_broken else list(map(note.get, keys))

    @cached_property
    def marks(self) -> Marks:
        note = self.note
        states = {
            "unread": note.is_unread,
            "read": bool(note.get("read")) and not note.is_unread,
            "starred": note.is_starred,
            "private": note.is_private,
            OWN_FILE: note.is_own_file,
            UNATTENDED: awaits_attention(note),
        }
        return Marks(tuple(self.tags), tuple(state for state, is_so in states.items() if is_so))

    @cached_property
    def digest(self) -> bytes:
        """Return a hash of all that is cut into terms. While it holds, the note need not be indexed again.

        Its last bytes stand for the tags alone.
        """
        note = self.note
        labels = (self.title, self.aliases, self.keywords, self.addresses, self.properties)
        extras = (note.get("summary"), self._extras)
        fields = repr((note.id, note.kind, note.attachment, note.status, note.source, labels, extras))
        return _hashed(f"{fields}\0{self.markdown}") + _hashed(repr(self.tags))

    def differs_only_in_tags(self, digest: bytes | None) -> bool:
        return digest is not None and digest[:_HASH_BYTES] == self.digest[:_HASH_BYTES]

    @cached_property
    def _body(self) -> tuple[str, list[Heading]]:
        return readable(self.markdown)

    @property
    def headings(self) -> list[Heading]:
        """Return the body's headings, then the summary's. An empty one parts the remarks from the last section."""
        body, summary, remarks = self._parts
        headings, end = self._body[1], len(body) + bool(body)
        if summary:
            return [
                *headings,
                Heading(end, snippets.SUMMARY_LEVEL, ""),
                Heading(end + len(summary) + 1, 1, ""),
            ]
        return [*headings, Heading(end, 1, "")] if headings and remarks else headings

    @cached_property
    def _parts(self) -> tuple[str, str, str]:
        """Return the body as it reads, the summary unless that only quotes the body, and the comments and remarks."""
        body, summary = self._body[0], as_seen(self.note.get("summary"))
        # A quotation's passage may be gone from a newer version of the text.
        quoted = [each.text for each in self.highlights if each.is_quotation and each.text not in body]
        remarks = [*quoted, *(each.comment for each in self.highlights), *self._extras]
        return body, "" if summary in body else summary, _as_lines(map(as_seen, remarks))

    @cached_property
    def text(self) -> str:
        """Return the body, the summary and the remarks as one. Passages and snippets are cut from this."""
        return _as_lines(self._parts)

    @cached_property
    def highlights(self) -> list[Highlight]:
        return highlights_in(self.note.readable_body)

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def labels(self) -> str:
        """Return the title, aliases, tags and keywords, which are all that pinyin is matched against."""
        return APART.join([self.title, *self.aliases, *self.tags, *self.keywords])

    @cached_property
    def rest(self) -> str:
        """Return the other text that a fragment may be in: labels, addresses, properties and the body's Markdown."""
        # Marks must break no fragment, yet can be searched for. The heading of the quotations is not the user's word.
        forms = dict.fromkeys([without_highlights(self.markdown), without_opening(self.markdown)])
        written = APART.join(single_spaced(fold(form)) for form in forms)
        addresses = dict.fromkeys([*self.addresses, *(printable(unquote(url)) for url in self.addresses)])
        fields = fold(APART.join([self.labels, *addresses, *self.properties, ""]))
        return fields + ("" if written in self.folded else written)

    @cached_property
    def reading_seconds(self) -> int:
        body = "" if self.note.awaits_content else self._body[0]
        spaced, runs = _UNSPACED_RUN.subn(" ", body)
        characters, words = len(body) - len(spaced) + runs, len(_WORD.findall(spaced))
        return round(60 * (characters / _CHARACTERS_A_MINUTE + words / _WORDS_A_MINUTE))

    @cached_property
    def hit(self) -> Hit:
        """Return the note as a row of a list shows it, with its opening as the snippet."""
        note = self.note
        body, _, remarks = self._parts
        row = Hit(
            *(self.path, self.title, printable(note.kind), note.status, printable(note.source), self.time),
            snippet=snippets.excerpt(_as_lines([body, remarks]), 0)[0],
            note_id=note.id,
            moment=moments.stem_in(without_highlights(self.markdown)),  # A search adds the seconds.
            highlight_count=len(self.highlights),
            author=_label(note.get("author") or note.get("sender") or note.get("owner")),
            summary=_label(note.get("summary"))[:_LONGEST_SUMMARY] or self._opening(),
            minutes=max(round(self.reading_seconds / 60), 1)
            if self._body[0] and not note.awaits_content
            else 0,
        )
        return self.marks.on(row)

    def _opening(self) -> str:
        """Return the first words of its running text, or else of whatever it has, such as code."""
        running = running_text(self.markdown, _ENOUGH_FOR_OPENING)
        return snippets.opening(running, self.title) or snippets.opening(self._body[0], self.title)

    def facets(self) -> set[tuple[str, str]]:
        """Return the names and values that the note is looked up by: for filters, for links, and to find its copies."""
        return {
            ("type", fold(printable(self.note.kind)) or OWN_NOTE),
            *([("type", "pdf")] if self.note.attachment.lower().endswith(".pdf") else []),
            ("status", self.note.status or COMPLETE),
            *self.marks.facets(),
            *([("has", "highlights")] if self.highlights else []),
            *(("site", host_of(url).removeprefix("www.")) for url in self.addresses),
            *(("alias", alias) for alias in self.aliases),
            *(("sketch", shingle) for shingle in sketch(self.folded)),
        }

    def terms(self, tokenizer: Tokenizer) -> Counter[str]:
        """Count the note's terms. Those of its title, aliases and tags count double, and highlighted ones treble."""
        counts = tokenizer.terms(self.text)
        addresses = [unquote(url.partition("://")[2]) for url in self.addresses]
        labels = [self.title, *self.aliases, *self.tags, *(each.text for each in self.highlights)]
        for texts, weight in ((labels, _LABEL_WEIGHT), (self.keywords + addresses, 1)):
            for term, count in tokenizer.terms("\n".join(texts)).items():
                counts[term] += count * weight
        titles = "\n".join([self.title, *self.aliases])
        # Only their presence counts, so they add nothing to the note's length.
        counts.update({IN_TITLE + term: 0 for term in tokenizer.terms(titles)})
        return counts


def _is_property(note: Note, key: str) -> bool:
    """Return whether the value of this key is searched as it stands."""
    if note.id:
        return not _OWN.fullmatch(key)
    return not (key in _SWITCHES and note.get(key).lower() in ("true", "false"))


def _as_lines(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))


def _hashed(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:_HASH_BYTES]


def _label(text: str) -> str:
    return one_line(as_seen(text))


def holds(fragment: str, folded: str, rest: str) -> bool:
    """Return whether a note has a folded fragment, as it reads or as it is written. Runs of spaces count as one."""
    return fragment in folded or fragment in rest or (" " in fragment and fragment in single_spaced(folded))


def holds_words(fragment: str, folded: str, rest: str) -> bool:
    """Return whether a note `holds` a fragment, if a hyphen or en dash between two words is as good as a space."""
    if holds(fragment, folded, rest):
        return True
    spaced = _JOINING_HYPHEN.sub(" ", fragment)
    return " " in spaced and holds(
        spaced, *(text.replace("-", " ").replace("–", " ") for text in (folded, rest))
    )
