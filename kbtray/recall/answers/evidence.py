"""This module finds the passages that bear on a question, and measures how much of the question each one meets."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from kbtray.context import Context
from kbtray.index.search.query import LONGEST_QUERY, Query
from kbtray.index.search.results import Hit, Passage
from kbtray.index.search.searcher import Searcher
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.semantic.records import is_chinese
from kbtray.recall.notes import DIGEST, hit_of, is_evidence
from kbtray.recall.summaries.gist import joined, share_in, whole_sentences
from kbtray.text.english import stem
from kbtray.text.folding import fold, one_line
from kbtray.text.markdown import readable
from kbtray.text.words import Tokenizer, characters, stop_words
from kbtray.vault.note import Note

_ENOUGH_TEXT = 50_000
_ELSEWHERE_IN_NOTE = 0.85  # An article names its subject once, and then says "it".
_NAMED = 3  # further passages to look for by the question's rarest name
_IN_PIECES = 0.6  # the most that a word counts for when only its pieces are there
_SECOND_SENTENCE = 0.25  # A second sentence is quoted only if it covers this much more of the question.
_BEARS_OUT = 0.3  # A sentence must have this share of a claim's words.
# Meaning has this share of a passage's fit, in step with the question's words. A story shares few with its answer.
_MEANING_A_WORD, _LEAST_MEANING, _MOST_MEANING = 0.1, 0.4, 0.8
_BLEND_SCALE, _FOREIGN_SCALE = (
    1.25,
    1.12,
)  # These put a fit that uses meaning on the scale of one that does not.
_DOUBT, _FOREIGN_DOUBT = 0.27, 0.12  # These are taken from it if the note is a guess, or lacks a name.
_NO_DIGESTS = f" -type:{DIGEST}"
_OPERATORS = re.compile(r'["“”＂]|(?<!\S)[-－]+')
# These words only make a sentence a question, so an answer does not repeat them.
_ASKING = re.compile(
    r"为什么|什么样|什么时候|什么地方|怎么样|怎么办|什么|怎么|怎样|如何|为何|哪一?[个些里儿年种位座家天部]?|多少|多[大长久高远]|[谁啥吗呢]"
    r"|几[个种次年位]|何[时处地种]|是否|有没有|是不是|能不能|请问|告诉我|分别|\b(?:tell me|explain|please)\b"
)

Span = tuple[int, int]


class Question:
    """A Question holds the words of a question that matter, each weighted by how few notes have it."""

    def __init__(self, text: str, tokenizer: Tokenizer, searcher: Searcher) -> None:
        def weigh(snapshot: Snapshot) -> dict[str, tuple[int, float]]:
            words = list(_words_that_matter(_ASKING.sub(" ", fold(text)), tokenizer, snapshot))
            holders = {word: _count_holders(snapshot, word) for word in words or tokenizer.words(fold(text))}
            return {w: (n, _weight(n, snapshot.count, tokenizer.commonness(w))) for w, n in holders.items()}

        self.is_chinese = is_chinese(text)
        words = searcher.read(weigh)
        self._weights = {word: weight for word, (_, weight) in words.items()}
        names = [word for word, (holders, _) in words.items() if holders and 1 < len(characters(word)) < 20]
        self.rarest_name = max(names, key=self._weights.__getitem__, default="")
        self.meaning_share = min(max(len(words) * _MEANING_A_WORD, _LEAST_MEANING), _MOST_MEANING)
        self._unknown_words = [
            word for word in words if len(word) > 1 and characters(word) and not tokenizer.commonness(word)
        ]
        self._patterns = {word: _pattern(word) for word in words}

    def met_by(self, text: str, around: str = "") -> float:
        """Return how much of the question a text meets, from 0 to 1.

        A word counts a little less if it is only `around` the text, elsewhere in its note. Both must be folded.
        """
        met = 0.0
        for word, weight in self._weights.items():
            if (presence := self._presence(word, text)) < 1:
                presence = max(presence, self._presence(word, around) * _ELSEWHERE_IN_NOTE)
            met += weight * presence
        return met / (sum(self._weights.values()) or 1)

    def has_its_names_in(self, text: str) -> bool:
        """Tell whether a folded text has each of the question's Chinese words that no dictionary knows."""
        return all(word in text for word in self._unknown_words)

    def _presence(self, word: str, text: str) -> float:
        if self._patterns[word].search(text):
            return 1
        if len(word) < 2 or not characters(word):
            return 0
        # The question may shorten a word, or the dictionary may have cut a name in the wrong place.
        pieces = [word[at : at + 2] for at in range(len(word) - 1)] if len(word) > 2 else list(word)
        return _IN_PIECES * (sum(piece in text for piece in pieces) / len(pieces)) ** 2


@dataclass(frozen=True)
class Evidence:
    """A piece of Evidence is one passage of a note, with the measures of how well it answers a question."""

    note: Note
    heading: str
    text: str
    score: float  # from the search
    fit: float  # how well it answers, from 0 to about 1
    question: Question
    claims: tuple[str, ...] = ()  # the sentences of a model's answer that cite it

    @cached_property
    def key_spans(self) -> list[Span]:
        """Return where the sentences are that bear out its claims.

        Failing those, return the one that meets most of the question, and a second one if it adds to that.
        """
        folded, met_by = fold(self.text), self.question.met_by
        spans = list(whole_sentences(self.text))
        spans = [span for span in spans if self.text[slice(*span)] not in self.heading] or spans
        if bearing := {span for claim in self.claims if (span := self._bearing_out(claim, spans))}:
            return sorted(bearing)
        best = max(spans, key=lambda span: met_by(folded[slice(*span)]))
        first = folded[slice(*best)]
        gains = {span: met_by(f"{first} {folded[slice(*span)]}") - met_by(first) for span in spans}
        second = max(gains, key=gains.__getitem__)
        return sorted([best, second]) if gains[second] >= _SECOND_SENTENCE else [best]

    @property
    def key_sentences(self) -> list[str]:
        return [self.text[start:end] for start, end in self.key_spans]

    @property
    def subheading(self) -> str:
        return self.heading.removeprefix(self.note.title).removeprefix(" › ")

    @property
    def hit(self) -> Hit:
        snippet, opening = one_line(joined(self.key_sentences)), self.key_sentences[0]
        return hit_of(self.note, score=self.score, heading=self.heading, snippet=snippet, passage=opening)

    def parts(self) -> list[tuple[str, bool]]:
        """Return the passage in pieces, each with whether it is a key sentence."""
        spans = itertools.pairwise([0, *itertools.chain(*self.key_spans), len(self.text)])
        return [(self.text[start:end], at % 2 == 1) for at, (start, end) in enumerate(spans)]

    def _bearing_out(self, claim: str, spans: list[Span]) -> Span | None:
        shares = {span: share_in(claim, self.text[slice(*span)]) for span in spans}
        best = max(shares, key=shares.__getitem__)
        return best if shares[best] >= _BEARS_OUT else None


def as_words(question: str) -> str:
    """Return the question as a query in which quotes and dashes are only punctuation. Filters still work."""
    return _OPERATORS.sub(" ", question)[: LONGEST_QUERY // 2]


def gather(context: Context, searcher: Searcher, text: str, limit: int) -> list[Evidence]:
    """Return the passages that bear on a question, the best first.

    Each is checked against its note as it is now, since the index may lag.
    """
    Query.parse(text)  # This refuses a question that is too long.
    plain = searcher.corrected(as_words(text)) or as_words(text)
    if not re.search(r"\w", words := searcher.parse(plain).text):
        return []
    passages = searcher.passages(plain + _NO_DIGESTS, limit)
    question = Question(words, context.tokenizer, searcher)
    # Search cuts a name that the dictionary lacks into characters, and may miss the one note that has it.
    if (name := question.rarest_name) and not any(name in fold(each.title + each.text) for each in passages):
        passages += searcher.passages(f'"{name}" {plain}{_NO_DIGESTS}', _NAMED)
    notes = {n.path: n for n in context.vault.read_all(p.path for p in passages) if is_evidence(n)}
    wholes = {path: fold(note.bare_body[:_ENOUGH_TEXT]) for path, note in notes.items()}
    found: dict[str, Evidence] = {}
    for passage in passages:
        if (note := notes.get(passage.path)) and (own := _own_words(passage, note)):
            labels = " ".join([note.title, passage.heading, *note.tags])
            fit = _fit(question, passage, fold(f"{labels} {own}"), wholes[note.path])
            found.setdefault(own, Evidence(note, passage.heading, own, passage.score, fit, question))
    return sorted(found.values(), key=lambda each: -each.score)


def _fit(question: Question, passage: Passage, text: str, whole_note: str) -> float:
    """Return how well a passage answers, by the question's words that it meets and by its meaning if that is known.

    Meaning cannot tell two things of one kind apart, so a note that lacks the question's name fits badly.
    """
    coverage = question.met_by(text, whole_note)
    if passage.likeness is None:
        return coverage
    if is_chinese(passage.text) != question.is_chinese:
        return _FOREIGN_SCALE * passage.likeness - _FOREIGN_DOUBT * passage.is_guess
    fit = _BLEND_SCALE * (coverage + (passage.likeness - coverage) * question.meaning_share)
    return fit - _DOUBT * (passage.is_guess or not question.has_its_names_in(f"{text} {whole_note}"))


def _own_words(passage: Passage, note: Note) -> str:
    """Return a passage without the note's summary, which the index holds too and which a model may have written."""
    summary = note.get("summary") if note.id else ""
    lines = passage.text.strip().split("\n")
    own = (
        line for line in lines if line not in summary or line in readable(note.bare_body[:_ENOUGH_TEXT])[0]
    )
    return "\n".join(own).strip()


def _words_that_matter(folded: str, tokenizer: Tokenizer, snapshot: Snapshot) -> Iterator[str]:
    """Yield a question's words, less the stop words.

    jieba guesses where an unknown name ends, and cuts 祭遵是 as 祭 and 遵是. So a run of single characters and unknown
    words is cut at its stop words instead, if the vault holds the pieces that this gives.
    """

    def is_loose(word: str) -> bool:
        return bool(characters(word)) and (len(word) == 1 or not tokenizer.commonness(word))

    for clause in re.split(r"[\W_]+", folded):
        for are_loose, group in itertools.groupby(tokenizer.words(clause), is_loose):
            words = list(group)
            runs = "".join(" " if each in stop_words() else each for each in "".join(words)).split()
            if are_loose and all(_count_holders(snapshot, run) for run in runs):
                words = runs
            yield from (word for word in words if word not in stop_words())


def _count_holders(snapshot: Snapshot, word: str) -> int:
    """Return how many notes hold a word. For Chinese the number may be too high."""
    return int(snapshot.may_hold(word).sum()) if characters(word) else len(snapshot.scored(stem(word))[0])


def _weight(holders: int, notes: int, commonness: int) -> float:
    """Return a word's weight. Rare words count most, since an answer may reword anything but its subject's name."""
    in_vault = math.log((notes + 10) / (holders + 1))
    in_language = max(math.log(1e6 / (commonness + 10)), 1)
    return math.pow(in_vault, 1.5) * in_language


def _pattern(word: str) -> re.Pattern[str]:
    """Return a pattern that finds the word, and an English word's other forms."""
    if not (word.isascii() and word.isalpha()):
        return re.compile(re.escape(word))
    root = stem(word).removesuffix("i")  # "studies" and "study" are both "studi"
    longest_ending = 5 if len(root) > 3 else 1
    return re.compile(rf"(?<![a-z])(?:{word}|{re.escape(root)}[a-z]{{0,{longest_ending}}})(?![a-z])")
