"""This module groups notes into themes, and names each.

Notes that are much alike are named by the topic that they share, such as "Docker". The rest are put under broad
subjects, such as "Sports". A note under a heading that it has nothing to do with is worse than a note under none.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kbtray.core.i18n import tr
from kbtray.index.semantic.records import is_chinese
from kbtray.index.storage.segments import Numbers
from kbtray.recall.digests.likeness import clusters, likeness_of
from kbtray.recall.digests.subjects import Subject, subject_of
from kbtray.recall.summaries.gist import Gist
from kbtray.text.folding import fold
from kbtray.text.keywords import keywords
from kbtray.text.words import Tokenizer

_ENOUGH_TEXT = 3_000
_MAIN_KEYWORDS = 3
_MOST_ASKED = 30  # A large group is named by so many of its most typical notes.
_MOST = 0.6  # the share of a group that its name must fit
_SMALL = 2  # A theme of so few notes takes a wider name if another note can then join it.


@dataclass(frozen=True)
class NoteGroup:
    """A NoteGroup is one theme. It is named by the topics that its notes share, or else by their subject."""

    members: list[Gist]  # the most typical first
    subject: Subject | None
    topics: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        if self.subject and not self.topics:
            return self.subject.name
        name = tr("{first} and {second}", first=self.topics[0], second=self.topics[-1])
        name = name if self.topics[1:] else self.topics[0]
        return name.capitalize() if name.islower() and name.replace(" ", "").isalpha() else name

    def would_hold(self, gist: Gist) -> bool:
        if self.topics:
            return any(_says(gist.opening, topic) for topic in self.topics)
        return bool(subject := subject_of(gist)) and self.subject in (subject, subject and subject.field)


def group(gists: Sequence[Gist], vectors: Mapping[str, Numbers], tokenizer: Tokenizer) -> list[NoteGroup]:
    """Return the themes, the largest first. `vectors` has the meaning of each note that has one, by its path."""
    return _Grouping(gists, likeness_of(gists, vectors, tokenizer), tokenizer).themes()


class _Grouping:
    """This sorts notes into themes, from the narrowest to the widest."""

    def __init__(self, gists: Sequence[Gist], likeness: Numbers, tokenizer: Tokenizer) -> None:
        self._gists, self._likeness, self._tokenizer = gists, likeness, tokenizer
        self._places = {gist: place for place, gist in enumerate(gists)}
        self._subjects = {gist: subject_of(gist) for gist in gists}

    def themes(self) -> list[NoteGroup]:
        themes: list[NoteGroup] = []
        for places in clusters(self._likeness):
            if len(places) > 1 and (
                theme := self._named(self._by_typicality([self._gists[at] for at in places]))
            ):
                twin = next((each for each in themes if fold(each.name) == fold(theme.name)), None)
                if twin:
                    twin.members.extend(theme.members)
                else:
                    themes.append(theme)
        for as_field in (False, True):
            themes = self._with_subjects(themes, as_field=as_field)
        return sorted(themes, key=lambda theme: (-len(theme.members), not theme.topics))

    def _named(self, members: list[Gist]) -> NoteGroup | None:
        """Return the theme of those among these alike notes that one name fits, if they have a topic of their own."""
        subject = self._shared_subject(members)
        if not (topics := _shared_topics(members[:_MOST_ASKED], self._tokenizer)):
            return None
        # "Game" reads better as the subject "Games", and notes in two languages need a name in the user's.
        is_all_chinese = all(map(_is_chinese, members))
        if (
            subject
            and not is_all_chinese
            and any(each.is_called(topics[0]) for each in (subject, subject.field))
        ):
            self._subjects |= dict.fromkeys(members, subject)
            return None
        # A note in the other language cannot have the name, and is there by its meaning.
        in_chinese = is_chinese(topics[0])
        fitting = [
            gist
            for gist in members
            if _is_chinese(gist) != in_chinese or any(_says(gist.subject, topic) for topic in topics)
        ]
        fields = {each.field for gist in fitting if (each := self._subjects[gist])}
        # In notes from different fields, one word is likely to mean different things.
        return (
            NoteGroup(fitting, subject, topics) if len(fitting) > 1 and (subject or len(fields) < 2) else None
        )

    def _shared_subject(self, members: Sequence[Gist]) -> Subject | None:
        known = [subject for gist in members if (subject := self._subjects[gist])]
        for choices in (known, [subject.field for subject in known]):
            for subject, count in Counter(choices).most_common(1):
                if count > _MOST * len(known) and 2 * count >= len(members):
                    return subject
        return None

    def _with_subjects(self, themes: list[NoteGroup], *, as_field: bool) -> list[NoteGroup]:
        """Add a theme for each subject, or each field, that has several notes which are in no theme yet."""
        placed = {gist for theme in themes for gist in theme.members}
        left: dict[Subject, list[Gist]] = {}
        for gist, subject in self._subjects.items():
            if subject and gist not in placed and (as_field or subject.within):
                left.setdefault(subject.field if as_field else subject, []).append(gist)
        for subject, members in left.items():
            if len(members) == 1 and (small := next((t for t in themes if _can_widen(t, subject)), None)):
                themes, members = (
                    [theme for theme in themes if theme is not small],
                    [*small.members, *members],
                )
            if len(members) > 1:
                themes.append(NoteGroup(self._by_typicality(members), subject))
        return themes

    def _by_typicality(self, members: list[Gist]) -> list[Gist]:
        places = [self._places[gist] for gist in members]
        typical = self._likeness[np.ix_(places, places)].sum(axis=1)
        return [members[at] for at in np.argsort(-typical, kind="stable")]


def _can_widen(theme: NoteGroup, subject: Subject) -> bool:
    """Return whether the theme is small, and lies directly under the subject."""
    above = theme.subject if theme.topics else theme.subject and theme.subject.within
    return above is subject and (len(theme.members) <= _SMALL or subject.is_called(theme.name))


def _shared_topics(members: Sequence[Gist], tokenizer: Tokenizer) -> tuple[str, ...]:
    """Return the one or two topics that most of these notes are about, or none."""
    # A note's stored keywords may date from a version that chose them less well.
    own = {gist: keywords(tokenizer, gist.note.title, gist.text[:_ENOUGH_TEXT]) for gist in members}
    tags = {tag for gist in members for tag in gist.note.tags}
    holders: dict[str, set[Gist]] = {}
    scores: dict[str, float] = {}
    for topic in dict.fromkeys([*sorted(tags), *(word for words in own.values() for word in words)]):
        labelled = {gist for gist in members if _is_labelled(gist, topic, own[gist])}
        main = {gist for gist in members if _says(fold(" | ".join(own[gist][:_MAIN_KEYWORDS])), topic)}
        is_plain_word = topic.isascii() and topic.isalpha() and topic.islower()
        if len(labelled) > 1 or (labelled and len(labelled | main) > 1 and not is_plain_word):
            holders[topic] = labelled | main
            is_phrase = " " in topic or (is_chinese(topic) and len(topic) > 3)
            scores[topic] = (2 * len(labelled) + len(main)) * (1 + 0.4 * is_phrase + 0.6 * (topic in tags))
    ranked = sorted(scores, key=lambda topic: -scores[topic])
    pairs = [(ranked[0], other) for other in ranked[1:] if not holders[other] & holders[ranked[0]]]
    for topics in [*((topic,) for topic in ranked), *pairs]:
        about = set().union(*(holders[topic] for topic in topics))
        languages = set(map(_is_chinese, about))
        if len(about) > _MOST * sum(_is_chinese(gist) in languages for gist in members):
            return topics
    return ()


def _is_labelled(gist: Gist, topic: str, own_keywords: Sequence[str]) -> bool:
    """Return whether the note has the topic as a tag, or both in its title and among its keywords."""
    is_titled = _says(fold(gist.note.title), topic) and _says(fold(" | ".join(own_keywords)), topic)
    return is_titled or topic in gist.note.tags


def _is_chinese(gist: Gist) -> bool:
    return is_chinese(gist.opening)


def _says(folded: str, topic: str) -> bool:
    """Return whether a folded text has the topic, in the singular or the plural."""
    word = re.escape(fold(topic).removesuffix("s"))
    return bool(re.search(f"(?!(?<=[a-z])[a-z]){word}(?:(?<![a-z])|s?(?![a-z]))", folded))
