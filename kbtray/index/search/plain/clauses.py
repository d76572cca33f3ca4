"""This module joins a query's terms into clauses, and leaves out the terms that are only parts of the subject."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kbtray.index.search.plain.terms import FILTERING, SAVING, Role, Term

_WORD = re.compile(r"[a-z0-9]+|\w{1,2}")  # Most Chinese words have two characters.
_LEADS_TO_A_NOUN = re.compile(".*[的篇个些张份条]")
_EVERYDAY_KIND = re.compile("图片|照片|代码|文件|网页|(?:image|picture|photo|code|file|snippet|web ?page)s?")
_CLOSING_WORDS = ("的", "相关", "有关", "方面")


class Clause(NamedTuple):
    """A Clause is a run of terms that follow each other, such as 上周存的知乎文章."""

    terms: Sequence[Term]
    is_first: bool  # No word stands before it.
    is_last: bool
    is_open: bool  # It describes the words that follow it, as 去年的 does in 去年的营收.

    @property
    def roles(self) -> set[Role]:
        return {term.role for term in self.terms}

    @property
    def span(self) -> tuple[int, int]:
        return self.terms[0].start, self.terms[-1].end


def clauses_in(folded: str, terms: Sequence[Term]) -> Iterator[Clause]:
    for run in _runs(folded, terms):
        # A term at either end may belong to a longer word, as the 上 of 上海 does.
        while run and not _may_start(folded, run):
            run.pop(0)
        while run and not _may_end(folded, run):
            run.pop()
        if run:
            last = run[-1]
            is_first, is_last = not _WORD.search(folded, 0, run[0].start), not _WORD.search(folded, last.end)
            runs_on = _is_joined(folded, last.end) or last.words.endswith("的") or last.words in ("'s", "in")
            yield Clause(run, is_first, is_last, runs_on and not is_last and last.role is not Role.ABOUT)


def count_words(folded: str) -> int:
    return len(_WORD.findall(folded))


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Return the text with spaces in these spans."""
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _runs(folded: str, terms: Sequence[Term]) -> Iterator[list[Term]]:
    """Yield the terms that have only spaces between them.

    The word after "about" is always the subject. So is an "and", unless it joins two times, sites or kinds.
    """
    run: list[Term] = []
    for term, following in zip(terms, [*terms[1:], None], strict=False):
        before = run[-1].role if run and not folded[run[-1].end : term.start].strip(" ,、") else None
        joins_filters = before in FILTERING and following and following.role is before
        is_subject = before is Role.ABOUT or (term.role is Role.AND and not joins_filters)
        if run and (is_subject or not before):
            yield run
            run = []
        if not is_subject:
            run.append(term)
    if run:
        yield run


def _may_start(folded: str, run: Sequence[Term]) -> bool:
    first = run[0]
    if not _is_joined(folded, first.start):
        # After another word, an everyday word for a kind ends the subject, as in `docker image`.
        return not (_EVERYDAY_KIND.fullmatch(first.words) and folded[: first.start].rstrip()[-1:].isalnum())
    if first.role is Role.TIME:
        return any(re.match(SAVING, term.words) for term in run[1:3])
    if first.words == "我":  # The subject may come first, as in 关于限流我存了什么.
        return any(term.role is Role.SAVED for term in run)
    # The subject may run into the words that close it, as in 限流相关的文章.
    is_closing = first.role is Role.NOTES or first.words in _CLOSING_WORDS
    return is_closing and not any(term.role is Role.TIME and _is_joined(folded, term.start) for term in run)


def _may_end(folded: str, run: Sequence[Term]) -> bool:
    last, before = run[-1], run[-2].role if len(run) > 1 else None
    if _is_joined(folded, last.end):
        is_inside_notes = before is Role.NOTES and last.role is Role.LINK  # as in 文章里
        is_leading = last.role in (Role.ABOUT, Role.WHICH, Role.SAVED)
        return is_leading or is_inside_notes or bool(_LEADS_TO_A_NOUN.fullmatch(last.words))
    # Before another English word, a site or kind opens the subject, as in `github actions`.
    is_linked = len(run) > 1 and run[-2].words in ("from", "'s")
    may_open_subject = last.role in (Role.SITE, Role.KIND) and last.words.isascii() and not is_linked
    return not (may_open_subject and re.match(" +[a-z]", folded[last.end :]))


def _is_joined(folded: str, place: int) -> bool:
    """Return whether the characters on either side of this place may belong to one word."""
    left, right = folded[place - 1 : place], folded[place : place + 1]
    is_new_script = left.isascii() != right.isascii() and not (left.isdigit() or right.isdigit())
    return left.isalnum() and right.isalnum() and not is_new_script
