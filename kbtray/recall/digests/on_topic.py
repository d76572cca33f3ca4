"""This module finds the notes that a digest on a topic may draw on, and says which parts of each are on that topic.

Search also returns notes that have one of the topic's words, or are merely the nearest. So each note is judged again.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from kbtray.core.errors import KbtrayError
from kbtray.index.search.query import Query
from kbtray.index.search.results import Hit
from kbtray.index.search.searcher import KEYWORD, SEMANTIC, Searcher
from kbtray.recall.answers.evidence import Question, as_words
from kbtray.recall.digests.template_values import TemplateValues
from kbtray.recall.notes import DIGEST, is_evidence, tagged
from kbtray.recall.summaries.gist import Gist, whole_sentences
from kbtray.text.folding import fold
from kbtray.text.markdown import readable
from kbtray.vault.note import Note

_MOST_READ, _MOST_BY_MEANING, _MOST_TAGGED = 60, 20, 30
_ENOUGH_TEXT = 50_000
_ALL_WORDS, _SOME_WORDS = 0.9, 0.3  # how much of the topic's weight a text meets
_MAIN_KEYWORDS = 3
_OFTEN, _LARGE_SHARE = 3, 0.15  # A note is about what so many of its sentences name.
_LISTS_SUBJECTS = re.compile("(?:[、/;；+][^、/;；+]+){2}")


class Source:
    """A Source is a note that may bear on the topic. It `is_about` it as a whole, or only in some parts."""

    def __init__(self, gist: Gist, met_by: Callable[[str], float], *, is_tagged: bool) -> None:
        self.gist, self.note = gist, gist.note
        self._met_by = met_by
        self._text, self._headings = readable(self.note.readable_body[:_ENOUGH_TEXT])
        opening_heading = [heading.text for heading in self._headings[:1] if not heading.offset]
        titles = [title for title in (self.note.title, *opening_heading) if not _LISTS_SUBJECTS.search(title)]
        self._labels = " | ".join([*titles, *self.note.tags])
        # A page's title may have caught the words of a menu, so its text must bear it out.
        is_borne_out = self.note.kind != "web" or len(self._sentences) <= _OFTEN or self._touches(self._text)
        self.is_titled = is_tagged or (self.names_topic(self._labels) and is_borne_out)
        self.is_about = self.is_titled or self._dwells_on_topic()

    def met_by(self, text: str) -> float:
        return self._met_by(fold(text))

    def names_topic(self, text: str) -> bool:
        return self.met_by(text) >= _ALL_WORDS

    def keeps_to_topic(self, sentence: str) -> bool:
        """Return whether a sentence shows by itself that it is on the topic, as one that is quoted alone must."""
        if self.names_topic(sentence):
            return True
        if not self.is_about:
            return False
        # A note that is there by its tag or its meaning has other words for the topic.
        if self.mentions:
            return self._touches(sentence) and self._has_keyword(sentence, _MAIN_KEYWORDS)
        return self._has_keyword(sentence, _MAIN_KEYWORDS - 1)

    def is_in_scope(self, text: str) -> bool:
        """Return whether a text of this note is on the topic, by its own words or by what it stands under."""
        return self.is_titled or text in self.sections or self.keeps_to_topic(text)

    @cached_property
    def mentions(self) -> list[str]:
        """Return the sentences that name the topic."""
        return list(filter(self.names_topic, self._sentences))

    @cached_property
    def sections(self) -> str:
        """Return the text under the headings that name the topic."""
        parts = []
        for at, heading in enumerate(self._headings):
            if self.names_topic(heading.text) and not _LISTS_SUBJECTS.search(heading.text):
                ends = (later.offset for later in self._headings[at + 1 :] if later.level <= heading.level)
                parts.append(self._text[heading.offset + len(heading.text) : next(ends, None)].strip())
        return "\n".join(parts)

    @cached_property
    def _sentences(self) -> list[str]:
        return [self._text[start:end] for start, end in whole_sentences(self._text)]

    def _dwells_on_topic(self) -> bool:
        if len(self.mentions) >= max(_OFTEN, _LARGE_SHARE * len(self._sentences)):
            return True
        is_half_titled = self._touches(self._labels)
        is_a_keyword = self.names_topic(" | ".join([self._labels, *self.gist.keywords[:_MAIN_KEYWORDS]]))
        is_brief = len(self._sentences) <= _OFTEN
        return len(self.mentions) >= (1 if is_brief else _OFTEN) and (
            is_brief or is_half_titled or is_a_keyword
        )

    def _touches(self, text: str) -> bool:
        return self.met_by(text) >= _SOME_WORDS

    def _has_keyword(self, sentence: str, among: int) -> bool:
        return any(fold(word) in fold(sentence) for word in self.gist.keywords[:among])


def find_sources(values: TemplateValues, searcher: Searcher, topic: str) -> list[Source]:
    """Return the notes that may bear on the topic, those that are about it first."""
    context, query = values.context, f"{as_words(topic)} -type:{DIGEST}"
    results = searcher.search(query, _MOST_READ, KEYWORD)
    words = Query.parse(results.searched_instead or query).text
    by_tag = tagged(context.vault, searcher, topic.removeprefix("#"), _MOST_TAGGED)
    hits = results.hits if re.search(r"\w", words) else []
    near = _near_in_meaning(searcher, query) if hits or words else []
    found = context.vault.read_all(dict.fromkeys(hit.path for hit in [*hits, *near] if not hit.is_guess))
    met_by, tagged_paths = Question(words, context.tokenizer, searcher).met_by, {note.path for note in by_tag}
    notes: dict[str, Note] = {note.path: note for note in [*found, *by_tag]}
    sources = [
        Source(values.gist(note), met_by, is_tagged=path in tagged_paths)
        for path, note in notes.items()
        if is_evidence(note) and values.admits(note)
    ]
    return sorted(sources, key=lambda source: (not source.is_titled, not source.is_about))


def _near_in_meaning(searcher: Searcher, query: str) -> Sequence[Hit]:
    with suppress(KbtrayError):  # There is no search model, or it is failing.
        return searcher.search(query, _MOST_BY_MEANING, SEMANTIC).hits
    return []
