"""This module decides which of a query's terms are meant as filters.

A wrong filter loses notes, while a missed one only leaves a word in the query. So `github actions` and 去年的营收 are
subjects, and terms count only where the words around them show that the notes themselves are meant.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kbtray.index.search.plain.terms import FILTERING, SAVING, Role, Term, is_site_name
from kbtray.index.search.plain.times import DOUBTFUL_TIME, NAME_OF_A_TIME

_SENTENCE = re.compile(
    r"[?吗呢谁哪啥]|什么|怎[么样]|如何|为何|多[少久大长]|是否|能否|几[个次种天]"
    r"|\b(?:what|which|who|whom|whose|when|where|why|how|is|are|was|were|do|does|did|has|have|had|can|will|should)\b"
)
_MOST_SUBJECT_WORDS, _CHARACTERS_A_WORD = 6, 2
_WORD = re.compile(rf"[a-z0-9]+|\w{{1,{_CHARACTERS_A_WORD}}}")
_LEADS_TO_A_NOUN = re.compile(".*[的篇个些张份条]")
# These kinds often end a subject, as in `docker image`.
_EVERYDAY_KIND = re.compile("图片|照片|代码|文件|网页|(?:image|picture|photo|code|file|snippet|web ?page)s?")
_WRITINGS = re.compile("文章|回答|帖子|articles?|posts?|papers?|threads")
# Before a space these are filters, as in `上周的 AI`. A year is left out, since it dates facts more often than notes.
_SET_APART = re.compile("[天周月上]的$")
_CLOSING_MARK = re.compile(r"[?。](?=[\0 ]*$)")
_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
_PREPOSITIONS = ("in", "on", "from", "during", "to")
_WANTS_CONTENTS = re.compile("总结|summari|[讲说写]")
_SAVING = re.compile(SAVING)
_CUES = frozenset({Role.TIME, Role.SAVED, Role.NOTES, Role.ABOUT, Role.FROM, Role.LINK})


class Clause(NamedTuple):
    """A Clause is a run of terms that follow each other, such as 上周存的知乎文章."""

    terms: Sequence[Term]
    is_open: bool  # It describes the words that follow it, as 去年的 does in 去年的营收.

    @property
    def roles(self) -> set[Role]:
        return {term.role for term in self.terms}

    @property
    def span(self) -> tuple[int, int]:
        return self.terms[0].start, self.terms[-1].end


class Wording:
    """A Wording is a query that has been divided into its subject and the clauses around it."""

    def __init__(self, folded: str, terms: Sequence[Term]) -> None:
        self._text = folded
        found = [clause for run in self._runs(terms) if (clause := self._trimmed(run))]
        # A frame is a clause such as "what did I save about" or 的文章, which stands at either end.
        self.frames = [each for each in found if not each.roles & FILTERING and self._is_frame(each)]
        candidates = [each for each in found if each.roles & FILTERING and each.roles & _CUES]
        self.roles = {role for each in (*self.frames, *candidates) for role in each.roles}
        self._subject = blanked(folded, (each.span for each in (*self.frames, *candidates)))
        self._subject_words = len(_WORD.findall(self._subject))
        self.filtering = [each for each in candidates if self._is_meant(each)]

    @property
    def is_sentence(self) -> bool:
        """Return whether the subject is a question or a statement of its own, and not just a few keywords."""
        subject = self._subject.rstrip("?\0 ") if self.roles & {Role.SAVED, Role.NOTES} else self._subject
        return self._subject_words > _MOST_SUBJECT_WORDS or bool(_SENTENCE.search(subject))

    @property
    def asks_for_a_list(self) -> bool:
        """Return whether, as a question, it asks which notes there are, and not what they say."""
        clauses, said = [*self.filtering, *self.frames], self.roles
        if self._subject_words and any(map(self._asks_what_notes_say, clauses)):
            return False
        is_about = Role.ABOUT in said or any(each.terms[-1].words == "on" for each in clauses)
        if Role.WHICH in said and (Role.SAVED in said or (is_about and Role.NOTES in said)):
            return True
        names_notes = len({Role.SAVED, Role.NOTES} & said) + is_about >= 2
        return not self.is_sentence and (bool(self.filtering) or names_notes)

    def spans(self) -> list[tuple[int, int]]:
        """Return where the words are that are no part of the subject. A closing question mark is among them."""
        marks = [mark.span() for mark in _CLOSING_MARK.finditer(self._text)]
        return [*(clause.span for clause in (*self.filtering, *self.frames)), *marks]

    def _asks_what_notes_say(self, clause: Clause) -> bool:
        """Return whether a clause asks for something in the notes, as 文章里有哪些 does before 限流算法."""
        if any(term.role is Role.WHICH and _WANTS_CONTENTS.match(term.words) for term in clause.terms):
            return True
        is_followed = _WORD.search(self._text, clause.span[1])
        return bool(is_followed) and Role.NOTES in clause.roles and clause.terms[-1].role is Role.WHICH

    def _is_meant(self, clause: Clause) -> bool:
        own, said = clause.roles, self.roles
        if Role.SAVED in said and said & {Role.NOTES, Role.ABOUT, Role.WHICH}:
            return True
        if self.is_sentence or (Role.WHICH in said and Role.NOTES not in said):
            return False
        if Role.TIME in own and Role.SAVED not in said and self._has_doubtful_time(clause):
            return False
        if clause.is_open:
            is_closed_later = any(each.terms[-1].role is Role.NOTES for each in self.frames)
            start, end = clause.span
            is_set_apart = self._text[end].isspace() and _SET_APART.search(self._text, start, end)
            return bool(
                {Role.TIME, Role.SAVED} <= own or ((is_closed_later or is_set_apart) and Role.KIND not in own)
            )
        if said & {Role.TIME, Role.SAVED} or Role.ABOUT in own:
            return True
        return Role.SITE in own and self._names_a_source(clause)

    def _has_doubtful_time(self, clause: Clause) -> bool:
        names_notes = bool(self.roles & {Role.NOTES, Role.SITE, Role.KIND})
        if _YEAR.search(self._text):  # It is more likely to be when something happened or was published.
            return bool(self._subject_words) or not names_notes
        if not self._subject_words:
            return len(clause.terms) == 1 and bool(NAME_OF_A_TIME.fullmatch(clause.terms[0].words))
        befores = ["", *(term.words for term in clause.terms)]
        return any(
            term.role is Role.TIME and DOUBTFUL_TIME.fullmatch(term.words) and before not in _PREPOSITIONS
            for before, term in zip(befores, clause.terms, strict=False)
        )

    def _names_a_source(self, clause: Clause) -> bool:
        """Return whether a site with no time is where the notes are from, as in 知乎的文章 and `from reddit`."""
        nouns = [term.words for term in clause.terms if term.role is Role.NOTES]
        if any(map(_WRITINGS.fullmatch, nouns)) or (nouns and clause.roles & {Role.FROM, Role.LINK}):
            return True
        is_named = all(is_site_name(term.words) for term in clause.terms if term.role is Role.SITE)
        return is_named and (Role.FROM in clause.roles or not self._subject_words)

    def _is_frame(self, clause: Clause) -> bool:
        start, end = clause.span
        is_first, is_last = not _WORD.search(self._text, 0, start), not _WORD.search(self._text, end)
        if clause.roles & {Role.SAVED, Role.NOTES}:
            return is_first or is_last
        return (is_first and Role.ABOUT in clause.roles) or (is_last and clause.terms[-1].words == "的")

    def _runs(self, terms: Sequence[Term]) -> Iterator[list[Term]]:
        """Yield the terms that have only spaces between them. Whatever follows "about" is a subject."""
        run: list[Term] = []
        for term, following in itertools.pairwise([*terms, None]):
            assert term
            is_adjacent = bool(run) and not self._text[run[-1].end : term.start].strip(" ,、")
            joins_alike = is_adjacent and following and following.role is run[-1].role in FILTERING
            is_subject = (is_adjacent and run[-1].role is Role.ABOUT) or (
                term.role is Role.AND and not joins_alike
            )
            if run and (is_subject or not is_adjacent):
                yield run
                run = []
            if not is_subject:
                run.append(term)
        if run:
            yield run

    def _trimmed(self, run: list[Term]) -> Clause | None:
        """Return the run without the terms at its ends that are parts of the subject, such as the 上 of 上海."""
        while run and not self._may_start(run):
            run = run[1:]
        while run and not self._may_end(run):
            run = run[:-1]
        if not run:
            return None
        last, is_followed = run[-1], bool(_WORD.search(self._text, run[-1].end))
        is_open = last.role is not Role.ABOUT and (
            self._is_joined(last.end) or last.words.endswith(("的", "'s"))
        )
        return Clause(run, is_open and is_followed)

    def _may_start(self, run: list[Term]) -> bool:
        first = run[0]
        if not self._is_joined(first.start):
            ends_subject = (
                _EVERYDAY_KIND.fullmatch(first.words) and self._text[: first.start].rstrip()[-1:].isalnum()
            )
            return not ends_subject
        if first.role is Role.TIME:
            return any(_SAVING.match(term.words) for term in run[1:3])
        # The subject may run into the words that close it, as in 限流相关的文章.
        is_closing = first.role is Role.NOTES or first.words in ("的", "相关", "有关", "方面")
        return is_closing and not any(term.role is Role.TIME and self._is_joined(term.start) for term in run)

    def _may_end(self, run: list[Term]) -> bool:
        last, before = run[-1], run[-2].role if len(run) > 1 else None
        if self._is_joined(last.end):
            is_inside_notes = before is Role.NOTES and last.role is Role.LINK
            is_leading = last.role in (Role.ABOUT, Role.WHICH, Role.SAVED)
            return is_leading or is_inside_notes or bool(_LEADS_TO_A_NOUN.fullmatch(last.words))
        if last.role in (Role.SITE, Role.KIND) and before is not Role.FROM and last.words.isascii():
            return not re.match(
                " +[a-z]", self._text[last.end :]
            )  # It opens a subject, as in `github actions`.
        return True

    def _is_joined(self, place: int) -> bool:
        """Return whether the characters on either side of this place may belong to one word."""
        left, right = self._text[place - 1 : place], self._text[place : place + 1]
        is_new_script = left.isascii() != right.isascii() and not (left.isdigit() or right.isdigit())
        return left.isalnum() and right.isalnum() and not is_new_script


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Return the text with spaces in these spans."""
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
