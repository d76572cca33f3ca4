"""This module picks the topics that are so plainly a note's subject that they may become new tags."""

import re
from typing import NamedTuple

from kbtray.recall.summaries.gist import Gist
from kbtray.text.keywords import Topic
from kbtray.text.word_roles import Role
from kbtray.text.words import stop_words


class _Bar(NamedTuple):
    """A topic clears this bar with such a share of the best topic's score, so many uses and such a spread."""

    share: float
    uses: int
    spread: float


# The less a topic looks like a term, the more the note must dwell on it.
_TITLE = _Bar(0, 1, 0)  # The topic is most of the title.
_TERM = _Bar(0.6, 4, 0.6)  # It is a name or a phrase of the title.
_CHINESE_WORD, _OTHER_WORD = _Bar(0.75, 6, 0.6), _Bar(0.9, 8, 0.8)
_UNTITLED_NAME = _Bar(0.9, 7, 0.8)
_LOOSE_PHRASE = _Bar(0.6, 12, 0.8)  # It has a verb or only general words, as 产能过剩 does.
_MOST, _CANDIDATES = 2, 3
_MOST_OF_TITLE = 0.6
_NO_NOUN = re.compile(r"[A-Za-z]{3,}(?:(?<!e)ed|(?<!us)ic)|[A-Z][a-z]+ing [A-Z][a-z]*[A-Z].*")


def subjects(gist: Gist) -> list[str]:
    """Return the note's plain subjects, of which many notes have none. No two share a word."""
    chosen: dict[str, Topic] = {}
    for topic in gist.topics[:_CANDIDATES]:
        bar, name = _bar_for(topic, gist.note.title), _in_full(topic, gist.text)
        is_cleared = (
            bar
            and topic.score >= bar.share * gist.topics[0].score
            and topic.uses >= bar.uses
            and topic.spread >= bar.spread
        )
        is_new = not any(
            set(topic.key) & set(other.key) or topic.text in each for each, other in chosen.items()
        )
        # Someone who is not in the title is seldom the subject, but only its witness.
        if is_cleared and is_new and (topic.is_in_title or name == topic.text):
            chosen[name] = topic
    return list(chosen)[:_MOST]


def _bar_for(topic: Topic, title: str) -> _Bar | None:
    is_name = topic.roles[-1] is Role.NAME
    if _NO_NOUN.fullmatch(topic.text):
        return None
    if not topic.is_in_title:
        return _UNTITLED_NAME if is_name and len(topic.text) > 2 else None
    if len(topic.roles) == 1 and len(topic.text) < _MOST_OF_TITLE * len(title):
        return _TERM if is_name else _OTHER_WORD if topic.text.isascii() else _CHINESE_WORD
    has_verb = len(topic.roles) > 1 and topic.roles[-1] in (Role.VERB, Role.ACTION)
    if has_verb or not any(role.stands_alone for role in topic.roles):
        return _LOOSE_PHRASE
    return _TITLE if len(topic.text) >= _MOST_OF_TITLE * len(title) else _TERM


def _in_full(topic: Topic, text: str) -> str:
    """Return a surname with the name that stands before it when it is first used. Any other topic stays as it is."""
    if topic.roles != (Role.NAME,) or not topic.text.istitle():
        return topic.text
    first = re.search(
        rf"(?:\b([A-Z][a-z]+) (?:[A-Z]\. )?)?\b{re.escape(topic.text)}\b(?= [a-z]|[,.’'])", text
    )
    return (
        f"{first[1]} {topic.text}"
        if first and first[1] and first[1].lower() not in stop_words()
        else topic.text
    )
