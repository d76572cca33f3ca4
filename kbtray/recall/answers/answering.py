"""This module answers a question from the vault: in a model's words if there is one, and otherwise by quoting."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from kbtray import llm
from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.search.query import Query
from kbtray.index.search.searcher import KEYWORD, Searcher
from kbtray.privacy import Destination, may_send
from kbtray.recall.answers import generation
from kbtray.recall.answers.blocks import Block
from kbtray.recall.answers.evidence import Evidence, as_words, gather
from kbtray.recall.answers.follow_ups import REMEMBERED_TURNS, Turn, gather_following, sendable_history
from kbtray.recall.answers.generation import MOST_PASSAGES, Reply, Statement
from kbtray.recall.answers.grounding import Grounding
from kbtray.recall.answers.note_lists import NoteListing, notes_asked_for
from kbtray.recall.summaries.gist import joined, whole_sentences
from kbtray.text.folding import as_seen, one_line
from kbtray.vault.note import REVIEW

_STYLE = "Be concise. Use Markdown lists and fenced code where they help, but no links or pictures."
_CANDIDATES = 16
_QUOTED = 5
_CLOSEST = 3
_LEAST_FIT = 0.5  # Unless some passage fits this well, there is no answer.
_NEAR_THE_BEST = 0.65  # Another passage is quoted too if it has this share of the best one's fit.


@dataclass(frozen=True)
class Answer:
    """An Answer is a few statements with the passages that they rest on, or else a list of notes."""

    blocks: Sequence[Block] = ()  # The sources of their statements are places in `citations`.
    citations: Sequence[Evidence] = ()
    is_generated: bool = False
    closest: Sequence[Evidence] = ()  # These are shown when there is no answer.
    notices: list[str] = field(default_factory=list)
    dropped: Sequence[str] = ()  # what the model wrote without a source
    notes: NoteListing | None = None
    turns: Sequence[Turn] = ()  # These are to be passed to `ask` with a follow-up question.

    @property
    def statements(self) -> list[Statement]:
        return [each for block in self.blocks for each in block.statements]

    @property
    def text(self) -> str:
        if self.notes:
            return "\n".join([self.notes.heading, *(f"- {hit.title}" for hit in self.notes.hits)])
        return "\n".join(each.markdown for each in self.blocks) or tr("Your notes have no answer to this.")


def ask(
    context: Context,
    searcher: Searcher,
    question: str,
    *,
    earlier: Sequence[Turn] = (),
    cancel: threading.Event | None = None,
    on_progress: Callable[[Answer], object] | None = None,
) -> Answer:
    """Answer a question, which is a follow-up if there are `earlier` turns.

    With a model, `on_progress` is given the passages at once, and then the answer as it grows.
    """
    if not (question := one_line(as_seen(question))):
        raise KbtrayError(tr("Type a question."))
    Query.parse(question)  # This refuses a question that is too long.
    if notes := notes_asked_for(searcher, question):
        turn = Turn(notes.query, cited=[hit.path for hit in notes.hits])
        return Answer(notes=notes, notices=list(filter(None, [notes.results.problem])), turns=[turn])
    if earlier := earlier[-REMEMBERED_TURNS:]:
        evidence = gather_following(context, searcher, question, earlier, _CANDIDATES)
    else:
        evidence = gather(context, searcher, question, _CANDIDATES)
    answer = _answer(context, question, earlier, evidence, cancel, on_progress)
    cited = list(dict.fromkeys(each.note.path for each in answer.citations))
    turn = replace(answer.turns[0], cited=cited) if answer.turns else Turn(question, cited=cited)
    hints = [] if cited else _short_page_hints(searcher, question)
    corrected = searcher.corrected(as_words(question))
    searched = [tr("Searched instead for: {query}", query=corrected)] if corrected else []
    return replace(answer, turns=[*earlier, turn], notices=[*searched, *answer.notices, *hints])


def _answer(
    context: Context,
    question: str,
    earlier: Sequence[Turn],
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
    # A follow-up's own words say little of which passages answer it, so those stay in their order.
    sent = sorted(allowed, key=lambda each: not earlier and each not in answering)[:MOST_PASSAGES]
    withheld = [each for each in answering if each not in allowed]
    why_withheld = tr(
        "Private notes, your own files and links just copied were not sent to the model. They are quoted instead."
    )
    notices = [why_withheld] if withheld else []
    if not sent or (withheld and len(withheld) == len(answering)):
        return replace(quoted, notices=notices)
    if on_progress and answering:
        on_progress(quoted)
    history, quoted_before = sendable_history(context, earlier)
    asked = "\n".join([*(each for each, _ in history), question])
    ground = partial(Grounding, question=asked, earlier="\n".join(each for _, each in history))

    def report(so_far: Reply) -> None:
        if on_progress and (blocks := ground(so_far.text, so_far.passages, is_finished=False).blocks):
            on_progress(_written(blocks, sent))

    try:
        reply = generation.reply_to(
            context,
            _task(question, history),
            [(each.note, each.text) for each in sent],
            _STYLE,
            also_quoting=quoted_before,
            cancel=cancel,
            on_progress=report,
        )
    except llm.CancelledError:
        raise
    except KbtrayError as error:
        return replace(quoted, notices=[str(error)])
    if reply.is_not_found:
        return replace(_quoted(withheld), notices=notices) if withheld else no_answer
    grounding = ground(reply.text, reply.passages)
    if not any(block.sources for block in grounding.blocks):
        notice = tr("The model's answer did not rest on your notes, so it was left out.")
        return replace(quoted, notices=[notice], dropped=grounding.dropped)
    if count := len(grounding.dropped):
        one = tr("One sentence was dropped, because it has no source in your notes.")
        many = tr("{count} sentences were dropped, because they have no source in your notes.", count=count)
        notices.append(one if count == 1 else many)
    if grounding.has_own_code:
        notices.append(tr("The model wrote code that is not in your notes. Check it before you run it."))
    if reply.is_cut_short:
        notices.append(tr("The answer was too long, so its end was cut off."))
    quotations = [
        replace(_quotation(each, len(sent) + at), follows_gap=True) for at, each in enumerate(withheld)
    ]
    drawn_on = frozenset(note.path for note in (*quoted_before, *(each.note for each in sent)))
    turn = Turn(question, "\n".join(block.markdown for block in grounding.blocks), drawn_on)
    written = _written([*grounding.blocks, *quotations], sent + withheld)
    return replace(written, notices=notices, dropped=grounding.dropped, turns=[turn])


def _task(question: str, history: Sequence[tuple[str, str]]) -> str:
    lines = ["The conversation so far, which is no source:"] if history else []
    for asked, answered in history:
        lines += [f"Question: {asked}", *([f"Answer: {generation.indented(answered)}"] if answered else [])]
    return "\n".join([*lines, f"Answer this question in the language in which it is asked: {question}"])


def _short_page_hints(searcher: Searcher, question: str) -> list[str]:
    """Return a hint if short pages in review match the question. They are never quoted."""
    hits = searcher.search(f"status:{REVIEW} {as_words(question)}", _CANDIDATES, KEYWORD).hits
    if not (count := sum(not hit.is_guess for hit in hits)):
        return []
    return [
        tr("Short pages may have the answer: {count}. Search with status:review to see them.", count=count)
    ]


def _answering(evidence: Sequence[Evidence]) -> list[Evidence]:
    """Return the passages that answer the question. There are none unless one of them meets most of it."""
    best = max((each.fit for each in evidence), default=0)
    if best < _LEAST_FIT:
        return []
    return [each for each in evidence if each.fit >= best * _NEAR_THE_BEST][:_QUOTED]


def _quoted(evidence: Sequence[Evidence]) -> Answer:
    return Answer([_quotation(each, place) for place, each in enumerate(evidence)], evidence)


def _quotation(evidence: Evidence, place: int) -> Block:
    return Block([Statement(generation.without_marks(joined(evidence.key_sentences)), (place,))])


def _written(blocks: Sequence[Block], evidence: Sequence[Evidence]) -> Answer:
    """Return the model's answer. Only the passages that it cites are listed, in the order of their first citation."""
    cited = list(dict.fromkeys(place for block in blocks for place in block.sources))

    def renumbered(block: Block) -> Block:
        statements = [
            Statement(each.text, tuple(map(cited.index, each.sources))) for each in block.statements
        ]
        return replace(block, statements=statements)

    citations = [replace(evidence[place], claims=tuple(_claims(blocks, place))) for place in cited]
    return Answer(list(map(renumbered, blocks)), citations, is_generated=True)


def _claims(blocks: Sequence[Block], place: int) -> Iterator[str]:
    """Yield the sentences that cite a passage. A table's row cites as a whole."""
    for block in blocks:
        for each in block.statements:
            if place in each.sources:
                text = block.words if block.is_in_table else each.text
                yield from (text[start:end] for start, end in whole_sentences(text))
