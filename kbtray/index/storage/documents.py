"""This module works out what the index keeps of a note: its text, its terms and the values to filter it by."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote

from kbtray.core.addresses import host_of, is_web_address
from kbtray.text.folding import as_seen, fold, one_line, printable, single_spaced
from kbtray.text.markdown import Heading, inline_tags, readable
from kbtray.text.shingles import sketch
from kbtray.text.words import Tokenizer
from kbtray.vault import listing
from kbtray.vault.note import Note

# This stands between fields, so that no fragment matches across two. A query cannot hold it.
APART = "\x01"
OWN_NOTE, COMPLETE = "note", "ok"  # what `type:` and `status:` call a note that has none
_LABEL_WEIGHT = 2
# In a captured note, these keys are indexed in their own way, or else say nothing to a reader.
_OWN = re.compile(
    r"title|type|source|status|error|tags|keywords|remark|summary|author|urls|canonical|suggested_tags"
    r"|via|private|read|links|shared_in|attachment|published|revision|id|\w+_(?:id|at|hash)"
)


@dataclass(frozen=True)
class IndexedNote:
    """An IndexedNote is a note as the index sees it, with its markup read and its front matter sorted into fields."""

    path: str
    stamp: str
    title: str
    kind: str
    status: str
    source: str
    time: float
    aliases: list[str]
    tags: list[str]
    keywords: list[str]
    addresses: list[str]
    properties: list[str]  # the other values in the front matter
    markdown: str
    text: str  # the body as it reads, then the remarks, which passages and snippets are cut from
    headings: list[Heading]

    @classmethod
    def of(cls, note: Note, stamp: str) -> "IndexedNote":
        markdown, title = as_seen(note.body), _label(note.title)
        text, headings = readable(markdown)
        # The user's words in front matter that cannot be read must still be found.
        keys = ("remark", "summary", "error", "author")
        extras = [note.front.text] if note.front.is_broken else map(note.get, keys)
        # In Obsidian, a file's name is its title.
        file_name = [] if note.id else [PurePosixPath(note.path).stem]
        aliases = dict.fromkeys(map(_label, [*note.items("aliases"), *note.items("alias"), *file_name]))
        other_keys = [key for key in note.front.values if not (note.id and _OWN.fullmatch(key))]
        return cls(
            path=note.path,
            stamp=stamp,
            title=title,
            kind=note.kind,
            status=note.status,
            source=note.source,
            time=note.collected_at.timestamp() if note.collected_at else listing.modified_in(stamp),
            aliases=[alias for alias in aliases if alias != title],
            tags=list(dict.fromkeys(map(_label, [*note.tags, *inline_tags(markdown)]))),
            keywords=list(map(_label, note.items("keywords"))),
            addresses=list(filter(is_web_address, map(printable, [note.source, *note.items("urls")]))),
            properties=[_label(note.get(key)) for key in other_keys],
            markdown=markdown,
            text="\n".join(filter(None, [text, *map(as_seen, extras)])),
            headings=headings,
        )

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
        written = single_spaced(fold(self.markdown))
        addresses = dict.fromkeys([*self.addresses, *(printable(unquote(url)) for url in self.addresses)])
        fields = fold(APART.join([self.labels, *addresses, *self.properties, ""]))
        return fields + ("" if written in self.folded else written)

    @cached_property
    def digest(self) -> bytes:
        """Return a hash of all that is indexed, by which a note that was only moved or touched is not indexed again."""
        parts = (self.title, self.kind, self.status, self.source, self.aliases, self.tags, self.keywords)
        whole = "\0".join([repr((*parts, self.addresses, self.properties)), self.markdown, self.text])
        return hashlib.sha256(whole.encode()).digest()[:16]

    def facets(self) -> set[tuple[str, str]]:
        """Return the names and values that the note is looked up by: for filters, for links, and to find its copies."""
        return {
            ("type", fold(printable(self.kind)) or OWN_NOTE),
            ("status", self.status or COMPLETE),
            *(("tag", tag) for tag in self.tags if tag),
            *(("site", host_of(url).removeprefix("www.")) for url in self.addresses),
            *(("alias", alias) for alias in self.aliases),
            *(("sketch", shingle) for shingle in sketch(self.folded)),
        }

    def terms(self, tokenizer: Tokenizer) -> Counter[str]:
        """Count the note's terms. Those of its title, aliases and tags count double."""
        counts = tokenizer.terms(self.text)
        addresses = [unquote(url.partition("://")[2]) for url in self.addresses]
        labels = [self.title, *self.aliases, *self.tags]
        for texts, weight in ((labels, _LABEL_WEIGHT), (self.keywords + addresses, 1)):
            for term, count in tokenizer.terms("\n".join(texts)).items():
                counts[term] += count * weight
        return counts


def _label(text: str) -> str:
    return one_line(as_seen(text))


def holds(fragment: str, folded: str, rest: str) -> bool:
    """Return whether a note has a folded fragment, as it reads or as it is written. Runs of spaces count as one."""
    return fragment in folded or fragment in rest or (" " in fragment and fragment in single_spaced(folded))
