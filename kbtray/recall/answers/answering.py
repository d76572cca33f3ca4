"""Answering a question from the vault, with citations."""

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
_ANSWERS = 0.5  # how well some passage must fit
_BESIDE_THE_BEST = 0.7


@dataclass(frozen=True)
class Answer:
    statements: Sequence[Statement] = ()  # their sources are places in `citations`
    citations: Sequence[Evidence] = ()
    is_generated: bool = False
    closest: Sequence[Evidence] = ()  # when there is no answer
    notices: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        lines = [
            " ".join([each.text, "".join(f"[{place + 1}]" for place in each.sources)])
            for each in self.statements
        ]
        return "\n".join(lines) or tr("Your notes have no answer to this.")


def ask(
    context: Context,
    searcher: Searcher,
    question: str,
    *,
    cancel: threading.Event | None = None,
    on_progress: Callable[[Answer], object] | None = None,
) -> Answer:
    """With a model, `on_progress` is given the passages at once, and then the answer as it grows."""
    if not (question := one_line(question)):
        raise KbtrayError(tr("Type a question."))
    answer = _answer(context, searcher, question, cancel, on_progress)
    if answer.citations or not (
        short_pages := matches_in_review(context.vault, searcher, as_words(question))
    ):
        return answer
    hint = tr(
        "Notes in review may have the answer: {count}. Search with status:review to see them.",
        count=len(short_pages),
    )
    return replace(answer, notices=[*answer.notices, hint])


def _answer(
    context: Context,
    searcher: Searcher,
    question: str,
    cancel: threading.Event | None,
    on_progress: Callable[[Answer], object] | None,
) -> Answer:
    evidence = gather(context, searcher, question, _CANDIDATES)
    answering = _answering(evidence)
    quoted = _quoted(answering) if answering else Answer(closest=evidence[:_CLOSEST])
    if not llm.is_set_up(context):
        return quoted

    allowed = [each for each in evidence if may_send(context, each.note, Destination.MODEL)]
    sent = sorted(allowed, key=lambda each: each not in answering)[:MOST_PASSAGES]
    withheld = [each for each in answering if each not in allowed]
    notices = [
        tr(
            "Private notes, your own files and links just copied were not sent to the model. They are quoted instead."
        )
    ] * bool(withheld)
    if not sent or (withheld and len(withheld) == len(answering)):
        return replace(quoted, notices=notices)
    if on_progress and answering:
        on_progress(quoted)
    try:
        statements = generation.write(
            context,
            f"Answer this question in the language in which it is asked: {question}",
            [(each.note, each.text) for each in sent],
            cancel=cancel,
            on_progress=on_progress and (lambda so_far: so_far and on_progress(_written(so_far, sent))),
        )
    except llm.CancelledError:
        raise
    except KbtrayError as error:
        return replace(quoted, notices=[str(error)])
    if statements is None:
        return (
            replace(_quoted(withheld), notices=notices) if withheld else Answer(closest=evidence[:_CLOSEST])
        )
    if not statements:
        return replace(
            quoted, notices=[tr("The model's answer did not rest on your notes, so it was left out.")]
        )
    quotations = [_quotation(each, len(sent) + place) for place, each in enumerate(withheld)]
    return replace(_written(statements + quotations, sent + withheld), notices=notices)


def _answering(evidence: Sequence[Evidence]) -> list[Evidence]:
    """Nothing unless one of them meets most of the question."""
    best = max((each.fit for each in evidence), default=0)
    if best < _ANSWERS:
        return []
    return [each for each in evidence if each.fit >= best * _BESIDE_THE_BEST][:_QUOTED]


def _quoted(evidence: Sequence[Evidence]) -> Answer:
    return Answer([_quotation(each, place) for place, each in enumerate(evidence)], evidence)


def _quotation(evidence: Evidence, place: int) -> Statement:
    return Statement(generation.without_marks(joined(evidence.key_sentences)), (place,))


def _written(statements: Sequence[Statement], evidence: Sequence[Evidence]) -> Answer:
    """Only what is cited is listed, numbered in the order in which it is first cited."""
    cited = list(dict.fromkeys(place for statement in statements for place in statement.sources))
    renumbered = [Statement(each.text, tuple(map(cited.index, each.sources))) for each in statements]
    return Answer(renumbered, [evidence[place] for place in cited], is_generated=True)
