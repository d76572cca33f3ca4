"""This module groups notes into themes, and names each.

Notes that are much alike are named by the topic that they share, such as "Docker". The rest are put under broad
subjects, such as "Sports". A note under a heading that it has nothing to do with is worse than a note under none.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kbtray.recall.digests.likeness import clusters, likeness_of
from kbtray.recall.digests.meanings import Meanings
from kbtray.recall.digests.naming import MOST, Naming, in_chinese, says
from kbtray.recall.digests.subjects import Subject, subject_of, subjects_of
from kbtray.recall.summaries.gist import Gist
from kbtray.recall.summaries.tag_names import may_name_a_subject
from kbtray.text.folding import fold
from kbtray.text.words import Tokenizer

_SMALL = 2  # A theme of so few notes takes a wider name if another note can then join it.
_NOTES_A_STEP = (
    100  # With each so many notes in the period, a topic needs one more to stand beside its subject.
)


@dataclass(frozen=True)
class NoteGroup:
    """A NoteGroup is one theme. It is named by the topic that its notes share, or else by their subject."""

    members: list[Gist]  # the most typical first
    subject: Subject | None
    topic: str = ""

    @property
    def name(self) -> str:
        if self.subject and not self.topic:
            return self.subject.name
        is_plain = self.topic.islower() and self.topic.isascii() and self.topic.replace(" ", "").isalpha()
        return self.topic.capitalize() if is_plain else self.topic

    def would_hold(self, gist: Gist) -> bool:
        if self.topic:
            return says(gist.opening, self.topic)
        return bool(subject := subject_of(gist)) and self.subject in (subject, subject and subject.field)


def group(gists: Sequence[Gist], meanings: Meanings, tokenizer: Tokenizer) -> list[NoteGroup]:
    """Return the themes, the largest first."""
    return _Grouping(gists, meanings, tokenizer).themes()


class _Grouping:
    """This sorts notes into themes, from the narrowest to the widest."""

    def __init__(self, gists: Sequence[Gist], meanings: Meanings, tokenizer: Tokenizer) -> None:
        self._gists = gists
        self._places = {gist: place for place, gist in enumerate(gists)}
        self._likeness = likeness_of(gists, meanings.vectors, tokenizer)
        self._subjects = subjects_of(gists, meanings)
        self._naming = Naming(meanings, tokenizer, self._telling_tags())

    def themes(self) -> list[NoteGroup]:
        by_name: dict[str, NoteGroup] = {}
        for theme in self._by_topic():
            if (twin := by_name.setdefault(fold(theme.name), theme)) is not theme:
                twin.members.extend(theme.members)
        fewest = 2 + len(self._gists) // _NOTES_A_STEP
        themes = [theme for theme in by_name.values() if len(theme.members) >= fewest or not theme.subject]
        for as_field in (False, True):
            themes = self._with_subjects(themes, as_field=as_field)
        return sorted(themes, key=lambda theme: (-len(theme.members), not theme.topic))

    def _telling_tags(self) -> set[str]:
        """Return the tags that say what a note is about. One such as 给小王 is on notes of any field."""
        fields: dict[str, Counter[Subject]] = defaultdict(Counter)
        for gist, subject in self._subjects.items():
            for tag in filter(may_name_a_subject, gist.note.tags):
                fields[tag].update([subject.field] if subject else [])
        return {tag for tag, each in fields.items() if not each or max(each.values()) > MOST * each.total()}

    def _by_topic(self) -> Iterator[NoteGroup]:
        """Yield the widest clusters that a topic names. Any other is taken apart, and its parts are tried."""
        waiting, placed = clusters(self._likeness), set[Gist]()
        while waiting:
            places, parts = waiting.pop()
            members = [self._gists[at] for at in places if self._gists[at] not in placed]
            if len(members) > 1:
                if theme := self._named(self._by_typicality(members)):
                    placed.update(theme.members)
                    yield theme
                waiting += parts

    def _named(self, members: list[Gist]) -> NoteGroup | None:
        """Return the theme of those among these alike notes that one name fits, if they have a topic of their own."""
        if not (topic := self._naming.shared_topic(members)):
            return None
        fitting = self._naming.fitting(topic, members)
        subject = self._shared_subject(fitting)
        if subject and self._reads_better(subject, topic, fitting):
            self._subjects |= dict.fromkeys(fitting, subject)
            return None
        # In notes from different fields, one word is likely to mean different things.
        fields = {each.field for gist in fitting if (each := self._subjects[gist])}
        return (
            NoteGroup(fitting, subject, topic) if len(fitting) > 1 and (subject or len(fields) < 2) else None
        )

    def _reads_better(self, subject: Subject, topic: str, members: Sequence[Gist]) -> bool:
        if (
            subject.is_called(topic)
            or subject.field.is_called(topic)
            or says(subject.names["en"].lower(), topic)
        ):
            # "Game" reads better as "Games", and notes in two languages need a name in the user's.
            return not all(map(in_chinese, members))
        # Two notes may share an everyday word by chance, but not a tag.
        is_a_tag = any(topic in gist.note.tags for gist in members)
        return len(members) <= _SMALL and self._naming.is_everyday_word(topic) and not is_a_tag

    def _shared_subject(self, members: Sequence[Gist]) -> Subject | None:
        known = [subject for gist in members if (subject := self._subjects[gist])]
        for choices in (known, [subject.field for subject in known]):
            for subject, count in Counter(choices).most_common(1):
                if count > MOST * len(known) and 2 * count >= len(members):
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
                themes = [theme for theme in themes if theme is not small]
                themes.append(NoteGroup(self._by_typicality([*small.members, *members]), subject))
            elif len(members) > 1 and not self._are_a_loose_pair(members, subject):
                themes.append(NoteGroup(self._by_typicality(members), subject))
        return themes

    def _are_a_loose_pair(self, members: Sequence[Gist], field: Subject) -> bool:
        """Return whether they are just two notes on two of a field's subjects, such as a game and a painting."""
        return len(members) == len({self._subjects[gist] for gist in members} - {field}) == _SMALL

    def _by_typicality(self, members: list[Gist]) -> list[Gist]:
        places = [self._places[gist] for gist in members]
        typical = self._likeness[np.ix_(places, places)].sum(axis=1)
        return [members[at] for at in np.argsort(-typical, kind="stable")]


def _can_widen(theme: NoteGroup, subject: Subject) -> bool:
    """Return whether the theme is small, and lies directly under the subject."""
    above = theme.subject if theme.topic else theme.subject and theme.subject.within
    return above is subject and (len(theme.members) <= _SMALL or subject.is_called(theme.name))
