"""This module finds the tag or keyword that most notes of a group are about, which can then name the group."""

import re
from collections.abc import Sequence

from kbtray.core.i18n import current_language
from kbtray.index.semantic.records import is_chinese
from kbtray.recall.digests.meanings import Meanings
from kbtray.recall.summaries.gist import Gist
from kbtray.text.folding import fold
from kbtray.text.keywords import keywords
from kbtray.text.words import Tokenizer

MOST = 0.6  # the share of a group that its name must fit
_ENOUGH_TEXT = 3_000
_MAIN_KEYWORDS = 3
_MOST_READ = 30  # A large group is named by so many of its most typical notes.
_MOST_TRIED = 4  # The model is asked about so many of a group's topics.
_NEAR = 0.41  # A note in the other language is about a topic if it is this near to it.
_EVERYDAY = 300  # jieba's corpus has an everyday word more often than this.
_PHRASE_BONUS, _TAG_BONUS, _OWN_LANGUAGE_BONUS = 0.4, 1.2, 0.5


class Naming:
    """Naming chooses the topics of groups. A note may be tried in several groups, so its keywords are kept."""

    def __init__(self, meanings: Meanings, tokenizer: Tokenizer, tags: set[str]) -> None:
        self._meanings, self._tokenizer = meanings, tokenizer
        self._tags = tags  # those that may name a group
        self._keywords: dict[Gist, list[str]] = {}

    def shared_topic(self, members: Sequence[Gist]) -> str:
        """Return the topic that most of these notes are about, or nothing. The most typical must come first."""
        members = members[:_MOST_READ]
        labelled: dict[str, set[Gist]] = {}
        tags = sorted({tag for gist in members for tag in gist.note.tags} & self._tags)
        own = {gist: self._keywords_of(gist) for gist in members}
        texts = {gist: (fold(gist.note.title), fold(" | ".join(own[gist]))) for gist in members}
        for topic in dict.fromkeys([*tags, *(word for words in own.values() for word in words)]):
            titled = {gist for gist in members if all(says(text, topic) for text in texts[gist])}
            if found := titled | {gist for gist in members if topic in gist.note.tags}:
                labelled[topic] = found
        mains = {gist: fold(" | ".join(own[gist][:_MAIN_KEYWORDS])) for gist in members}
        main = {topic: {gist for gist in members if says(mains[gist], topic)} for topic in labelled}

        def score(topic: str) -> float:
            is_phrase = " " in topic or (is_chinese(topic) and len(topic) > 3)
            is_own_language = is_chinese(topic) == (current_language() == "zh")
            bonus = _PHRASE_BONUS * is_phrase + _TAG_BONUS * (topic in tags)
            bonus += _OWN_LANGUAGE_BONUS * is_own_language
            return (2 * len(labelled[topic]) + len(main[topic])) * (1 + bonus)

        for rank, topic in enumerate(sorted(labelled, key=score, reverse=True)):
            # An everyday word is in many a note's keywords, so it needs more than one title or tag.
            has_enough_labels = len(labelled[topic]) > 1 or not self.is_everyday_word(topic)
            about = labelled[topic] | (main[topic] if has_enough_labels else set())
            if rank < _MOST_TRIED:
                about |= self._meaning_it(topic, members)
            if len(about) > max(1, MOST * len(members)):
                return topic
        return ""

    def fitting(self, topic: str, members: Sequence[Gist]) -> list[Gist]:
        """Return the members that could stand under this name."""
        meant = self._meaning_it(topic, members)
        return [gist for gist in members if gist in meant or says(gist.subject, topic)]

    def is_everyday_word(self, topic: str) -> bool:
        if topic.isascii():
            return topic.isalpha() and topic.islower()
        return self._tokenizer.commonness(topic) > _EVERYDAY

    def _meaning_it(self, topic: str, members: Sequence[Gist]) -> set[Gist]:
        """Return the members that are about the topic, but in the other language."""
        foreign = [gist for gist in members if in_chinese(gist) != is_chinese(topic)]
        nearness = self._meanings.nearness(topic) if foreign else {}
        return {gist for gist in foreign if nearness.get(gist.note.path, 0) >= _NEAR}

    def _keywords_of(self, gist: Gist) -> list[str]:
        # A note's stored keywords may date from a version that chose them less well.
        if gist not in self._keywords:
            self._keywords[gist] = keywords(self._tokenizer, gist.note.title, gist.text[:_ENOUGH_TEXT])
        return self._keywords[gist]


def in_chinese(gist: Gist) -> bool:
    return is_chinese(gist.opening)


def says(folded: str, topic: str) -> bool:
    """Return whether a folded text has the topic, in the singular or the plural."""
    if (word := fold(topic).removesuffix("s")) not in folded:
        return False
    return bool(re.search(f"(?!(?<=[a-z])[a-z]){re.escape(word)}(?:(?<![a-z])|s?(?![a-z]))", folded))
