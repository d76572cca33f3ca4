"""This module gives a follow-up question what it takes from the earlier ones: their subject, and what was said."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kbtray.context import Context
from kbtray.index.search.searcher import Searcher
from kbtray.privacy import Destination, may_send
from kbtray.recall.answers.evidence import Evidence, as_words, gather
from kbtray.recall.answers.generation import without_marks
from kbtray.vault.note import Note

REMEMBERED_TURNS = 3
_LONGEST_ANSWER = 2_000  # characters of an earlier answer that are sent again
_BY_ITS_OWN_WORDS = 3  # passages
_CARRIED = 2  # cited notes, and passages from them


@dataclass(frozen=True)
class Turn:
    """A Turn is what a later question needs to know of an earlier one."""

    question: str
    written: str = ""  # the model's own part of the answer
    drawn_on: frozenset[str] = frozenset()  # the paths of all notes that the model had read by then
    cited: Sequence[str] = ()  # paths, the first cited first


def gather_following(
    context: Context, searcher: Searcher, question: str, earlier: Sequence[Turn], limit: int
) -> list[Evidence]:
    """Return the passages for a follow-up, the best first.

    "What are its drawbacks?" names no subject, so it is searched for together with the earlier questions. It is also
    searched for alone, since it may turn to another part of a cited note, or to a new subject.
    """
    queries = [
        searcher.parse(as_words(each)) for each in (question, *(turn.question for turn in reversed(earlier)))
    ]
    filters = next((each.filters for each in queries if each.filters), [])
    operators = [f"{one.name}:{one.value}" for one in filters if one.name and " " not in one.value]
    together = gather(
        context, searcher, as_words(" ".join([*operators, *(each.text for each in queries)])), limit
    )
    alone, cited = gather(context, searcher, question, limit), earlier[-1].cited
    in_cited = [each for each in alone if each.note.path in cited][:_BY_ITS_OWN_WORDS]
    best = [*together[:_BY_ITS_OWN_WORDS], *in_cited]
    if cited and not any(each.note.path in cited for each in best):
        best += _from_notes(context, searcher, cited[:_CARRIED], limit)
    ordered = [*best, *alone[:_BY_ITS_OWN_WORDS], *together]
    found: dict[str, Evidence] = {}
    for each in ordered:
        found.setdefault(each.text, each)
    return list(found.values())


def _from_notes(context: Context, searcher: Searcher, paths: Sequence[str], limit: int) -> list[Evidence]:
    """Return passages of these notes. After a few turns of "go on", no remembered question names their subject."""
    titles = " ".join(note.title for note in context.vault.read_all(paths))
    found = [each for each in gather(context, searcher, as_words(titles), limit) if each.note.path in paths]
    # They fit their own titles, which says nothing of how well they answer.
    return [replace(each, fit=0) for each in found[:_CARRIED]]


def sendable_history(context: Context, earlier: Sequence[Turn]) -> tuple[list[tuple[str, str]], list[Note]]:
    """Return the earlier questions with their answers, and the notes that those answers draw on.

    An answer is left out if one of its notes is gone or may no longer be sent, since it may repeat that note.
    """
    history, quoted = [], []
    for turn in earlier:
        notes = context.vault.read_all(turn.drawn_on)
        is_allowed = len(notes) == len(turn.drawn_on) and all(
            may_send(context, note, Destination.MODEL) for note in notes
        )
        # The passages are numbered anew for each question.
        history.append((turn.question, without_marks(turn.written)[:_LONGEST_ANSWER] if is_allowed else ""))
        quoted += notes if is_allowed else []
    return history, quoted
