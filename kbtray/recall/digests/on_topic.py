"""This module finds the notes that a digest on a topic may draw on, and says which parts of each are on that topic.

Search also returns notes that have one of the topic's words, or are merely the nearest. So each note is judged again.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

from kbtray.index.search.searcher import KEYWORD, Searcher
from kbtray.index.semantic.records import is_chinese
from kbtray.recall.answers.evidence import Question, as_words
from kbtray.recall.digests.meanings import Meanings
from kbtray.recall.digests.naming import in_chinese
from kbtray.recall.digests.template_values import TemplateValues
from kbtray.recall.notes import DIGEST, is_evidence, tagged
from kbtray.recall.summaries.gist import Gist, whole_sentences
from kbtray.text.folding import fold
from kbtray.text.markdown import readable
from kbtray.text.words import Tokenizer

_MOST_READ, _MOST_BY_MEANING, _MOST_TAGGED = 60, 30, 30
_MOST_TRANSLATED = 12
_ENOUGH_TEXT = 50_000
_ALL_WORDS, _SOME_WORDS = 0.9, 0.3  # how much of the topic's weight a text meets
_MAIN_KEYWORDS = 3
_OFTEN, _LARGE_SHARE = 3, 0.15  # A note is about what so many of its sentences name.
_LISTS_SUBJECTS = re.compile("(?:[、/;；+][^、/;；+]+){2}")
# The model puts neighbouring topics near each other too. So a note is about a topic by its meaning alone only if it is
# very near, and nearly the nearest in its language. One that is less near must have the topic's words in translation.
_VERY_NEAR, _VERY_NEAR_IF_FOREIGN, _NEARLY_THE_NEAREST, _NEAR = 0.6, 0.45, 0.75, 0.32

MetBy = Callable[[str], float]  # how much of the topic a folded text meets, from 0 to 1


class Source:
    """A Source is a note that may bear on the topic. It `is_about` it as a whole, or only in some parts."""

    def __init__(self, gist: Gist, met_by: MetBy, *, is_tagged: bool, is_near: bool) -> None:
        self.gist, self.note = gist, gist.note
        self._met_by = met_by
        self._text, self._headings = readable(self.note.readable_body[:_ENOUGH_TEXT])
        opening_heading = [heading.text for heading in self._headings[:1] if not heading.offset]
        titles = [title for title in (self.note.title, *opening_heading) if not _LISTS_SUBJECTS.search(title)]
        self._labels = " | ".join([*titles, *self.note.tags])
        # A page's title may have caught the words of a menu, so its text must bear it out.
        is_borne_out = self.note.kind != "web" or len(self._sentences) <= _OFTEN or self._touches(self._text)
        self.is_titled = is_tagged or (self.names_topic(self._labels) and is_borne_out)
        self.is_about = self.is_titled or is_near or self._dwells_on_topic()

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
    words = searcher.parse(query).text
    by_tag = tagged(context.vault, searcher, topic.removeprefix("#"), _MOST_TAGGED)
    hits = results.hits if re.search(r"\w", words) else []
    near = searcher.search(query, _MOST_BY_MEANING).hits if words and searcher.has_model else []
    paths = [*(hit.path for hit in hits if not hit.is_guess), *(hit.path for hit in near)]
    notes = {note.path: note for note in [*context.vault.read_all(dict.fromkeys(paths)), *by_tag]}
    gists = [values.gist(note) for note in notes.values() if is_evidence(note) and values.admits(note)]
    meanings = Meanings(context, searcher, [gist.note.path for gist in gists])
    nearness, question = meanings.nearness(words), Question(words, context.tokenizer, searcher)
    translated = _Translated(question, words, meanings, context.tokenizer)
    nearest: dict[bool, float] = defaultdict(float)
    for gist in gists:
        nearest[in_chinese(gist)] = max(nearest[in_chinese(gist)], nearness.get(gist.note.path, 0))

    def judge(gist: Gist) -> Source:
        own, is_tagged = nearness.get(gist.note.path, 0), any(note.path == gist.note.path for note in by_tag)
        is_foreign = in_chinese(gist) != question.is_chinese and own >= _NEAR
        bar = _VERY_NEAR_IF_FOREIGN if is_foreign and not translated.is_missing_from(gist) else _VERY_NEAR
        is_near = own >= max(bar, _NEARLY_THE_NEAREST * nearest[in_chinese(gist)])
        met_by = translated.met_by if is_foreign else question.met_by
        return Source(gist, met_by, is_tagged=is_tagged, is_near=is_near)

    return sorted(map(judge, gists), key=lambda source: (not source.is_titled, not source.is_about))


class _Translated:
    """This is a topic as a text in the other language would have it, word by word."""

    def __init__(self, question: Question, topic: str, meanings: Meanings, tokenizer: Tokenizer) -> None:
        # AI in a Chinese topic needs no translation, and the model mistakes one name for another, as Beijing for China.
        words = [word for word in tokenizer.words(fold(topic)) if is_chinese(word) == question.is_chinese]
        words = [word for word in words if is_chinese(word) or word in topic][:_MOST_TRANSLATED]
        self._question = question
        self._patterns = {
            word: re.compile("|".join(("(?<![a-z])" * term.isascii()) + re.escape(term) for term in terms))
            for word, terms in meanings.translations(topic, words).items()
            if terms
        }
        self._is_whole = bool(words) and self._patterns.keys() == set(words)

    def met_by(self, folded: str) -> float:
        return self._question.met_by(" ".join([folded, *self._words_in(folded)]))

    def is_missing_from(self, gist: Gist) -> bool:
        """Return whether every word has a translation, and yet the note has at most half of them."""
        said = self._words_in(f"{gist.opening} {fold(gist.text)}")
        return self._is_whole and 2 * len(said) <= len(self._patterns)

    def _words_in(self, folded: str) -> list[str]:
        return [word for word, pattern in self._patterns.items() if pattern.search(folded)]
