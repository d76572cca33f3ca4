"""What the index keeps of a note."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from kbtray.text.folding import fold, printable
from kbtray.text.markdown import Heading, readable
from kbtray.text.words import Tokenizer
from kbtray.vault import listing
from kbtray.vault.note import Note

_TITLE_WEIGHT = 3
_TAG_WEIGHT = 2


@dataclass(frozen=True)
class Document:
    path: str
    stamp: str
    title: str
    kind: str
    status: str
    source: str
    time: float
    tags: str
    text: str  # the body as it reads, then the remarks; passages and snippets are offsets into it
    headings: list[Heading]

    @classmethod
    def of(cls, note: Note, stamp: str) -> "Document":
        text, headings = readable(printable(note.body))
        # The user's words in front matter that cannot be read must still be found.
        extras = (
            [note.front.text]
            if note.front.is_broken
            else [note.get(key) for key in ("remark", "error", "author")]
        )
        text = "\n".join(filter(None, [text, *map(printable, extras)]))
        time = note.collected_at.timestamp() if note.collected_at else listing.modified_in(stamp)
        tags = printable("\n".join(note.tags))
        return cls(
            note.path, stamp, note.title, note.kind, note.status, note.source, time, tags, text, headings
        )

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def digest(self) -> bytes:
        """Equal for documents with the same terms, so that a moved or touched note is not indexed again."""
        parts = (self.title, self.tags, self.source, self.text, repr(self.headings))
        return hashlib.sha256("\0".join(parts).encode()).digest()[:16]

    def terms(self, tokenizer: Tokenizer) -> Counter[str]:
        counts = tokenizer.terms(self.folded)
        address = unquote(self.source.partition("://")[2])
        for text, weight in ((self.title, _TITLE_WEIGHT), (self.tags, _TAG_WEIGHT), (address, 1)):
            for term, count in tokenizer.terms(fold(text)).items():
                counts[term] += count * weight
        return counts
