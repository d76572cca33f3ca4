"""This module answers a question from the vault: in a model's words if there is one, and otherwise by quoting."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from kbtray import llm
from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.search.searcher import Searcher
from kbtray.privacy import Destination, may_send
from kbtray.recall.answers import generation
from kbtray.recall.answers.evidence import Evidence, as_words, gather
from kbtray.recall.answers.generation import MOST_PASSAGES, Statement
from kbtray.recall.notes import matches_in_review
from kbtray.recall.summaries.gist import joined
from kbtray.text.folding import one_line

_CANDIDATES = 16
_QUOTED = 5
_CLOSEST = 3
_LEAST_FIT = 0.5  # Unless some passage fits this well, there is no answer.
_NEAR_THE_BEST = 0.7  # Another passage is quoted too if it has this share of the best one's fit.


@dataclass(frozen=True)
class Answer:
    """An Answer is a few statements, each with the passages that it rests on."""

    statements: Sequence[Statement] = ()  # Their sources are places in `citations`.
    citations: Sequence[Evidence] = ()
    is_generated: bool = False
    closest: Sequence[Evidence] = ()  # These are shown when there is no answer.
    notices: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        lines = [f"{each.text} " + "".join(f"[{at + 1}]" for at in each.sources) for each in self.statements]
        return "\n".join(lines) or tr("Your notes have no answer to this.")


def ask(
    context: Context,
    searcher: Searcher,
    question: str,
    *,
    cancel: threading.Event | None = None,
    on_progress: Callable[[Answer], object] | None = None,
) -> Answer:
    """Answer a question. With a model, `on_progress` is given the passages at once, and then the answer as it grows."""
    if not (question := one_line(question)):
        raise KbtrayError(tr("Type a question."))
    answer = _answer(context, question, gather(context, searcher, question, _CANDIDATES), cancel, on_progress)
    if answer.citations or not (short := matches_in_review(context.vault, searcher, as_words(question))):
        return answer
    hint = tr(
        "Short pages may have the answer: {count}. Search with status:review to see them.",
        count=len(short),
    )
    return replace(answer, notices=[*answer.notices, hint])


def _answer(
    context: Context,
    question: str,
    evidence: list[Evidence],
    cancel: threading.Event | None,
    on_progress: Callable[[Answer], object] | None,
) -> Answer:
    """Have the model answer from the passages that it may read. Quote the others, and all of them if it fails."""
    answering, no_answer = _answering(evidence), Answer(closest=evidence[:_CLOSEST])
    quoted = _quoted(answering) if answering else no_answer
    if not llm.is_set_up(context):
        return quoted

    allowed = [each for each in evidence if may_send(context, each.note, Destination.MODEL)]
    sent = sorted(allowed, key=lambda each: each not in answering)[:MOST_PASSAGES]
    withheld = [each for each in answering if each not in allowed]
    why_withheld = tr(
        "Private notes, your own files and links just copied were not sent to the model. They are quoted instead."
    )
    notices = [why_withheld] if withheld else []
    if not sent or (withheld and len(withheld) == len(answering)):
        return replace(quoted, notices=notices)
    if on_progress and answering:
        on_progress(quoted)
    task = f"Answer this question in the language in which it is asked: {question}"
    passages = [(each.note, each.text) for each in sent]
    report = (lambda so_far: on_progress(_written(so_far, sent))) if on_progress else None
    try:
        statements = generation.write(context, task, passages, cancel=cancel, on_progress=report)
    except llm.CancelledError:
        raise
    except KbtrayError as error:
        return replace(quoted, notices=[str(error)])
    if statements is None:  # The model found no answer in what it was sent.
        return replace(_quoted(withheld), notices=notices) if withheld else no_answer
    if not statements:
        notice = tr("The model's answer did not rest on your notes, so it was left out.")
        return replace(quoted, notices=[notice])
    quotations = [_quotation(each, len(sent) + place) for place, each in enumerate(withheld)]
    return replace(_written(statements + quotations, sent + withheld), notices=notices)


def _answering(evidence: Sequence[Evidence]) -> list[Evidence]:
    """Return the passages that answer the question. There are none unless one of them meets most of it."""
    best = max((each.fit for each in evidence), default=0)
    if best < _LEAST_FIT:
        return []
    return [each for each in evidence if each.fit >= best * _NEAR_THE_BEST][:_QUOTED]


def _quoted(evidence: Sequence[Evidence]) -> Answer:
    return Answer([_quotation(each, place) for place, each in enumerate(evidence)], evidence)


def _quotation(evidence: Evidence, place: int) -> Statement:
    return Statement(generation.without_marks(joined(evidence.key_sentences)), (place,))


def _written(statements: Sequence[Statement], evidence: Sequence[Evidence]) -> Answer:
    """Return the model's answer. Only the passages that it cites are listed, in the order of their first citation."""
    cited = list(dict.fromkeys(place for statement in statements for place in statement.sources))
    renumbered = [Statement(each.text, tuple(map(cited.index, each.sources))) for each in statements]
    return Answer(renumbered, [evidence[place] for place in cited], is_generated=True)
