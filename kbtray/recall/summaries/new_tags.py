"""This module picks what is so plainly a note's subject that it may become a new tag."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kbtray.recall.digests.subjects import Subject, evidence_for, subject_of
from kbtray.recall.summaries.gist import Gist, width
from kbtray.recall.summaries.tag_names import leaf_of
from kbtray.text.english import is_in_dictionary
from kbtray.text.folding import fold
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
_LOOSE_PHRASE = _Bar(0.6, 12, 0.8)  # It ends in a verb or a general word, as 产能过剩 does.
_LOOSE_ENGLISH_PHRASE = _Bar(
    0.8, 5, 0.6
)  # English has spaces, so "pest control" is seldom a piece of a clause.
_NAME_IN_BRIEF = _Bar(1, 2, 0)  # A short item has no room to dwell on the name in its title.
_NAMES = (Role.NAME, Role.PROPER_NOUN)
_MOST, _CANDIDATES = 2, 3
_SHORT_TEXT = 600  # columns
_MOST_OF_TITLE = 0.6
_PLAIN_EVIDENCE, _PLAIN_LEAD = 6, 1.9  # A tag needs more of both than a review's heading does.
_TOWERING = 2.2  # A plain English word needs this many times the score of any other topic.
_IN_LOWER_CASE = 0.25  # With a larger share of such uses, a word is no name.
_MODEL_NUMBER = re.compile(r"\d|\b[IVX]{2,}\b")
_NO_NOUN = re.compile(r"[A-Za-z]{3,}(?:(?<!e)ed|(?<!us)ic)|[A-Z][a-z]+ing [A-Z][a-z]*(?:[A-Z].*|ly)")


def new_tags(gist: Gist, known: Sequence[str], *, is_filed: bool) -> list[str]:
    """Return names for the note's subject, the best first.

    A note `is_filed` if it has one of the vault's tags, or one fits it. A new broad tag would only be a rival to that.
    """
    names = subjects(gist)
    if subject := broad_subject(gist):
        own = [tag for tag in known if subject.is_called(re.sub("[-_]", " ", leaf_of(tag)))]
        is_named = any(fold(name) in fold(subject.name) for name in names)
        names[1:1] = own[:1] or ([] if is_filed or is_named else [subject.name])
    return names


def subjects(gist: Gist) -> list[str]:
    """Return the topics that are plainly the note's subject, of which many notes have none. No two share a word."""
    chosen: dict[str, Topic] = {}
    for candidate in gist.topics[:_CANDIDATES]:
        if not _is_dwelt_on(candidate, gist) or _is_setting(candidate, gist.note.title):
            continue
        if not (topic := _unambiguous(candidate, gist)):
            continue
        name = _in_full(topic, gist.text)
        is_new = not any(
            set(topic.key) & set(other.key) or topic.text in each for each, other in chosen.items()
        )
        # Someone who is not in the title is seldom the subject, but only its witness.
        if is_new and (topic.is_in_title or " " not in name):
            chosen[name] = topic
    return list(chosen)[:_MOST]


def broad_subject(gist: Gist) -> Subject | None:
    """Return the note's broad subject, such as databases, if its words leave no doubt."""
    if not (subject := subject_of(gist)):
        return None
    evidence = evidence_for(gist)
    own = evidence.pop(subject, 0)
    rival = max((amount for other, amount in evidence.items() if other is not subject.within), default=0)
    return subject if own >= max(_PLAIN_EVIDENCE, _PLAIN_LEAD * rival) else None


def _is_dwelt_on(topic: Topic, gist: Gist) -> bool:
    bar = _bar_for(topic, gist.note.title)
    if bar and topic.is_in_title and topic.roles[-1] in _NAMES and width(gist.text) < _SHORT_TEXT:
        bar = _NAME_IN_BRIEF
    return bool(
        bar
        and topic.score >= bar.share * gist.topics[0].score
        and topic.uses >= bar.uses
        and topic.spread >= bar.spread
    )


def _is_setting(topic: Topic, title: str) -> bool:
    """Return whether the title has it only as where, whence or for whom, as in "Plumbers in Leeds"."""
    before = "in|near|from|by" if topic.roles[-1] is Role.NAME else "by an?"
    before += "|for" if topic.text.islower() and topic.text.endswith("s") else ""
    return bool(re.search(rf"\w (?:{before}) {re.escape(fold(topic.text).removesuffix('s'))}", fold(title)))


def _unambiguous(topic: Topic, gist: Gist) -> Topic | None:
    """Return the topic, or the title's phrase for it, unless it would mean something else outside this note.

    A plain English word takes its sense from its neighbours, as "feed" does in "product feed". Among code it is jargon.
    """
    if len(topic.roles) > 1:
        # It is a piece of a product's name, such as "S9 FE".
        return (
            None
            if topic.text.isascii() and topic.is_in_compound and _MODEL_NUMBER.search(topic.text)
            else topic
        )
    if not _is_plain_word(topic, gist.text):
        return topic
    phrases = (each for each in gist.topics if len(each.key) == 2 and topic.key[0] in each.key)
    if phrase := next((each for each in phrases if each.is_in_title and each.uses > 1), None):
        return phrase
    towers = all(topic.score >= _TOWERING * other.score for other in gist.topics if other is not topic)
    return topic if towers and not (topic.is_in_compound or "```" in gist.note.body) else None


def _is_plain_word(topic: Topic, text: str) -> bool:
    """Return whether it is an ordinary English word. It may have a capital only as a part of some name."""
    uses = re.findall(rf"\b{re.escape(topic.text)}\b", text, re.IGNORECASE)
    is_common = topic.text.islower() or sum(map(str.islower, uses)) > _IN_LOWER_CASE * len(uses)
    return is_common and is_in_dictionary(topic.text.lower())


def _bar_for(topic: Topic, title: str) -> _Bar | None:
    is_name = topic.roles[-1] is Role.NAME
    if _NO_NOUN.fullmatch(topic.text) or (topic.text.isupper() and " " in topic.text):
        return None
    if not topic.is_in_title:
        return _UNTITLED_NAME if is_name and len(topic.text) > 2 and topic.text[0].isupper() else None
    if len(topic.roles) == 1 and len(topic.text) < _MOST_OF_TITLE * len(title):
        return _TERM if is_name else _OTHER_WORD if topic.text.isascii() else _CHINESE_WORD
    ends_loosely = len(topic.roles) > 1 and topic.roles[-1] in (Role.VERB, Role.ACTION, Role.GENERAL)
    if (ends_loosely and not topic.text.endswith("ing")) or not any(
        role.stands_alone for role in topic.roles
    ):
        return _LOOSE_ENGLISH_PHRASE if len(topic.roles) > 1 and topic.text.isascii() else _LOOSE_PHRASE
    return _TITLE if len(topic.text) >= _MOST_OF_TITLE * len(title) else _TERM


def _in_full(topic: Topic, text: str) -> str:
    """Return a surname with the name that stands before it when it is first used. Any other topic stays as it is."""
    if topic.roles != (Role.NAME,) or not topic.text.istitle():
        return topic.text
    before = r"\b((?:(?:Los|Las|San|New) )?[A-Z][a-z]+) (?:[A-Z]\. )?"
    first = re.search(rf"(?:{before})?\b{re.escape(topic.text)}\b(?= [a-z]|[,.’'])", text)
    return (
        f"{first[1]} {topic.text}"
        if first and first[1] and first[1].lower() not in stop_words()
        else topic.text
    )
