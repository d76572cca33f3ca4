"""This module decides which of a query's clauses are meant as filters, and whether a question asks for a list.

A wrong filter loses notes, while a missed one only leaves a word in the query. So `github actions` and 去年的营收 are
subjects, and a clause counts only where the words around it show that the notes themselves are meant.
"""

import re
from collections.abc import Sequence

from kbtray.index.search.plain.clauses import Clause, blanked, clauses_in, count_words
from kbtray.index.search.plain.terms import FILTERING, Role, Term, is_site_name
from kbtray.index.search.plain.times import DOUBTFUL_TIME, NAME_OF_A_TIME

_MOST_KEYWORDS = 6
_SIGN_OF_A_SENTENCE = re.compile(
    r"[?吗呢谁哪啥]|什么|怎[么样]|如何|为何|多[少久大长]|是否|能否|几[个次种天]"
    r"|\b(?:what|which|who|whom|whose|when|where|why|how|is|are|was|were|do|does|did|has|have|had|can|will|should)\b"
)
# A site or kind is only a word unless its clause has one of these too.
_CUES = frozenset({Role.TIME, Role.SAVED, Role.NOTES, Role.ABOUT, Role.FROM, Role.LINK})
_WRITINGS = re.compile("文章|回答|帖子|articles?|(?:blog )?posts?|papers?|threads?|answers?")
# No filter tells these from other notes.
_GENRES = re.compile("视频|论文|博客|回答|(?:paper|video|thread|answer)s?")
# Before any subject these are filters, as in 上周的限流 and 知乎上的限流. A year dates facts more often than notes, and
# 微信里的 is more often said of the app.
_SET_APART = re.compile("(?:天|周|星期|礼拜|[上本个]月|(?<!微信)(?<!飞书)[上里]面?)的|[那这]一?篇|月的 $")
_VAGUE_TIMES = ("最近", "近期", "recent", "recently", "lately")
_ASKS_TO_EXPLAIN = re.compile(r"\b(?:explain|compare|describe)\b|解释|对比一下|比较一下")
_PUNCTUATION = re.compile(r"[,、](?!\d)|[?。](?=[\0 ]*$)")
_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
_PREPOSITIONS = ("in", "on", "from", "during", "to")
_WANTS_CONTENTS = re.compile("总结|summari|[讲说写]")


class Wording:
    """A Wording is a query that has been divided into its subject and the clauses around it."""

    def __init__(self, folded: str, terms: Sequence[Term]) -> None:
        self._text = folded
        clauses = list(clauses_in(folded, terms))
        self._frames = list(filter(_is_frame, clauses))
        if _opens_with_which(folded, clauses):
            self._frames.insert(0, clauses[0])
        candidates = [each for each in clauses if each.roles & FILTERING and each.roles & _CUES]
        self._roles = {role for each in (*self._frames, *candidates) for role in each.roles}
        subject = blanked(folded, (each.span for each in (*self._frames, *candidates)))
        if self._roles & {Role.SAVED, Role.NOTES}:  # The question mark belongs to "did I save".
            subject = _PUNCTUATION.sub("", subject)
        self._has_subject = bool(length := count_words(subject))
        # The subject is a question or a statement of its own, and not just a few keywords.
        self._is_sentence = length > _MOST_KEYWORDS or bool(_SIGN_OF_A_SENTENCE.search(subject))
        self._subject_start = next((term.end for term in terms if term.role is Role.ABOUT), len(folded))
        self.filtering = list(filter(self._is_meant, candidates))

    @property
    def asks_for_a_list(self) -> bool:
        """Return whether, as a question, it asks which notes there are, and not what they say."""
        clauses, roles = [*self.filtering, *self._frames], self._roles
        if self._has_subject and any(map(_asks_what_notes_say, clauses)):
            return False
        is_about = Role.ABOUT in roles or any(each.terms[-1].words == "on" for each in clauses)
        if Role.WHICH in roles and (Role.SAVED in roles or (is_about and Role.NOTES in roles)):
            return True
        if self._is_sentence or _ASKS_TO_EXPLAIN.search(self._text):
            return False
        signs = [Role.SAVED in roles, Role.NOTES in roles, is_about]
        return bool(self.filtering) or sum(signs) > 1

    @property
    def asks_for_saved_notes(self) -> bool:
        """Return whether its filters speak of what the user saved, which a digest is not."""
        return bool(self.filtering and self._roles & {Role.SAVED, Role.WHICH})

    def spans(self) -> list[tuple[int, int]]:
        """Return where the words are that are no part of the subject. Commas and a closing mark are among them."""
        marks = [mark.span() for mark in _PUNCTUATION.finditer(self._text)]
        clauses = (*self.filtering, *self._frames)
        terms = [term for clause in clauses for term in clause.terms]
        if self._has_subject or self._roles & {Role.SITE, Role.KIND}:
            return [*(clause.span for clause in clauses), *marks]
        # With nothing else to narrow the list, a word such as 论文 is the subject.
        return [*((term.start, term.end) for term in terms if not _GENRES.fullmatch(term.words)), *marks]

    def _is_meant(self, clause: Clause) -> bool:
        own, roles = clause.roles, self._roles
        if Role.SAVED in roles and roles & {Role.NOTES, Role.ABOUT, Role.WHICH}:
            return Role.SAVED in own or not self._is_in_subject(clause)
        asks_for_notes = Role.NOTES in roles or {Role.TIME, Role.WHICH, Role.ABOUT} <= own  # 这周有什么关于
        if self._is_sentence or (Role.WHICH in roles and not asks_for_notes):
            return False
        if Role.TIME in own and Role.SAVED not in roles and self._has_doubtful_time(clause):
            return False
        if clause.is_open:
            return {Role.TIME, Role.SAVED} <= own or (Role.KIND not in own and self._describes_notes(clause))
        if roles & {Role.TIME, Role.SAVED} or Role.ABOUT in own:
            return True
        return Role.SITE in own and self._names_a_source(clause)

    def _has_doubtful_time(self, clause: Clause) -> bool:
        if _YEAR.search(self._text):  # It is more likely to be when something happened or was published.
            return self._has_subject or not self._roles & {Role.NOTES, Role.SITE, Role.KIND}
        if not self._has_subject:
            return len(clause.terms) == 1 and bool(NAME_OF_A_TIME.fullmatch(clause.terms[0].words))
        is_vague = clause.is_first and clause.terms[0].words in _VAGUE_TIMES
        return _names_a_time(clause) and not (is_vague and Role.NOTES in self._roles)

    def _is_in_subject(self, clause: Clause) -> bool:
        """Return whether a time is part of what the notes are about, as in "what did I save about Windows 2000"."""
        is_vague = clause.terms[0].words in _VAGUE_TIMES
        return self._subject_start < clause.span[0] and _names_a_time(clause) and not is_vague

    def _describes_notes(self, clause: Clause) -> bool:
        """Return whether an open clause reaches past the subject, as 上周的 does in 上周的限流文章."""
        start, end = clause.span
        ends_in_notes = any(each.terms[-1].role is Role.NOTES for each in self._frames)
        return ends_in_notes or bool(_SET_APART.search(self._text, start, end + 1))

    def _names_a_source(self, clause: Clause) -> bool:
        """Return whether a site with no time is where the notes are from, as in 知乎的文章 and `from reddit`."""
        nouns = [term.words for term in clause.terms if term.role is Role.NOTES]
        if any(map(_WRITINGS.fullmatch, nouns)) or (nouns and clause.roles & {Role.FROM, Role.LINK}):
            return True
        is_named = all(is_site_name(term.words) for term in clause.terms if term.role is Role.SITE)
        return is_named and (Role.FROM in clause.roles or not self._has_subject)


def _is_frame(clause: Clause) -> bool:
    """Return whether a clause has no filter and only frames the subject, as "what did I save about" and 的文章 do."""
    if clause.roles & FILTERING:
        return False
    if clause.roles & {Role.SAVED, Role.NOTES}:
        return clause.is_first or clause.is_last
    return (clause.is_first and Role.ABOUT in clause.roles) or (
        clause.is_last and clause.terms[-1].words == "的"
    )


def _opens_with_which(folded: str, clauses: Sequence[Clause]) -> bool:
    """Return whether the subject stands inside the question's opening, as in "what AI articles did I save"."""
    if len(clauses) < 2 or not clauses[0].is_first or _is_frame(clauses[0]):
        return False
    opening, rest = clauses[:2]
    is_rest = Role.SAVED in rest.roles and rest.terms[0].role in (Role.NOTES, Role.KIND)
    is_split = Role.WHICH in opening.roles and is_rest
    return is_split and not _SIGN_OF_A_SENTENCE.search(folded, opening.span[1], rest.span[0])


def _names_a_time(clause: Clause) -> bool:
    """Return whether a clause has a time that may be part of the subject, as in `Black Friday` but not `on Friday`."""
    befores = ["", *(term.words for term in clause.terms)]
    return any(
        term.role is Role.TIME and DOUBTFUL_TIME.fullmatch(term.words) and before not in _PREPOSITIONS
        for before, term in zip(befores, clause.terms, strict=False)
    )


def _asks_what_notes_say(clause: Clause) -> bool:
    """Return whether a clause asks for something in the notes, as 文章里有哪些 does before 限流算法."""
    if any(term.role is Role.WHICH and _WANTS_CONTENTS.match(term.words) for term in clause.terms):
        return True
    looks_inside = clause.terms[-1].role is Role.WHICH or clause.terms[-1].words.startswith(
        ("里", "中", "的")
    )
    return not clause.is_last and Role.NOTES in clause.roles and looks_inside
