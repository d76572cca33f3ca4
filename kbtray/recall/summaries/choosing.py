"""This module chooses the sentence that is a note's summary.

The reader shows a summary just above the note's opening, so it is taken from further on. Most sentences there are
details. A note has no summary unless one is likely to make a main point, and lists then show its opening.
"""

import math
import re

from kbtray.recall.summaries.gist import (
    Gist,
    is_aside,
    pieces_of,
    refers_back,
    repeats,
    share_in,
    whole_sentences,
    width,
)
from kbtray.text.english import stem
from kbtray.text.folding import fold, one_line
from kbtray.text.markdown import prose
from kbtray.text.running_text import is_greeting
from kbtray.text.words import stop_words

NEEDS_SUMMARY = 300  # columns; anything shorter is read as quickly as its summary
_PARAGRAPH = 100  # columns; a shorter line is a heading, a byline or the like
_SAYS, _SHORTEST = 36, 48
_FIRST_LINES = 2_000
_MAIN_KEYWORDS = 3
# These weights were fitted to sentences that a model had labelled. At the bar, about half of them made a main point.
_TITLE_WEIGHT, _LENGTH_WEIGHT, _DISTANCE_WEIGHT, _NAME_WEIGHT, _HEDGE_WEIGHT = 3.6, 0.75, 0.42, 0.53, 0.6
_LIKELY_A_POINT = 1.7
_FULL_LENGTH, _MOST_NAMES = 200, 3
_NAME = re.compile(r"(?<=.)\b[A-Z][A-Za-z]+")
# Such a sentence qualifies a point that was made elsewhere, or adds to it.
_HEDGE = re.compile(
    r"^(?:while|although|since|even|after|especially|well)\b"
    r"|\b(?:may|might|could|would|some|many|also|another|however|for example|for instance)\b"
)
_MOSTLY = 0.7
_FIGURE, _MOST_FIGURES = re.compile(r"\d[\d.,]*"), 0.035  # in a column; with more, it is a row of a table
# Such a sentence is talk, a step to follow or a part of a list, and not a statement of the note's point.
_NO_STATEMENT = re.compile(
    r"""^[“"「'‘]|![”"]?$|^(?:\d+[.、):]|\(|[一二三四五六七八九十]+、|第.{1,2}[,、步]|p\.?s\b)"""
    r"|[吧啦呀哦哈呢嘛]。|我(?![们国])|咱|这[两三几]|第.[条点步]|上述|上面|之前|前面|::|\[[a-z/]|\b(?:i|my|me|our|let's|below|above|following)\b"
    r"|^(?:if|when|once|to|note|see|use|run|add|try|make|check|go|open|select|you|we|first|second|next|as|maybe|being|not|\w+n't)\b"
    r"|^(?:如果|首先|其次|接下来|下面|注意|你|我们|另据|此外)"
)
_IS_A = r"[^。.\n]{0,60}?(?:是|位于|\b(?:is|are|was) (?:an?|the)\b)"
_RUN_TOGETHER = re.compile(
    r"[a-z]{2}[.!?][”\"]?[A-Z][a-z]"
)  # The page has lost a space between two sentences.


def chosen_summary(gist: Gist) -> str:
    """Return the sentence after the opening that is likeliest to make the note's point, if any is likely to."""
    if width(gist.text) < NEEDS_SUMMARY or _opens_with_definition(gist):
        return ""
    opening = _opening(gist)
    # Any sentence on the subject has all the words of a heading, and does not repeat it by that.
    said = [
        opening[start:end] for start, end in whole_sentences(opening) if width(opening[start:end]) >= _SAYS
    ]
    later = [each.text for each in gist.weigh(gist.text) if each.text not in opening]
    scores = {each: _as_a_point(each, gist, len(opening)) for each in later if _may_summarise(each, gist)}
    likely = [each for each, score in scores.items() if score >= _LIKELY_A_POINT and not repeats(each, said)]
    return one_line(max(likely, key=scores.__getitem__, default=""))


def may_stand_above(summary: str, gist: Gist) -> bool:
    """Return whether a model's summary opens with no greeting, and copies no sentence of the note's opening."""
    sentences = [fold(summary[start:end]) for start, end in whole_sentences(summary)]
    opening = fold(_opening(gist))
    return not (is_greeting(fold(summary)) or any(sentence in opening for sentence in sentences))


def _as_a_point(sentence: str, gist: Gist, end_of_opening: int) -> float:
    """Score a sentence. A main point takes up the title, comes early, is not hedged, and brings in no new names."""
    distance = width(gist.text[end_of_opening : gist.text.find(sentence)])
    known = fold(" ".join([gist.note.title, *gist.keywords[:_MAIN_KEYWORDS]]))
    new_names = sum(fold(name) not in known for name in _NAME.findall(sentence))
    return (
        _TITLE_WEIGHT * _title_share(gist.note.title, sentence)
        + _LENGTH_WEIGHT * min(width(sentence), _FULL_LENGTH) / _PARAGRAPH
        - _DISTANCE_WEIGHT * math.log1p(distance / _FULL_LENGTH)
        - _NAME_WEIGHT * min(new_names, _MOST_NAMES)
        - _HEDGE_WEIGHT * bool(_HEDGE.search(fold(sentence)))
    )


def _title_share(title: str, sentence: str) -> float:
    """Return how many of the title's words the sentence has, from 0 to nearly 1. A short title is easier to take up."""
    wanted, found = (set(map(stem, pieces_of(text) - stop_words())) for text in (title, sentence))
    return len(wanted & found) / (len(wanted) + 2)


def _opening(gist: Gist) -> str:
    """Return the text to the end of its first real paragraph."""
    lines = gist.text.splitlines(keepends=True)
    is_paragraph = (width(line) >= _PARAGRAPH and line.strip() != gist.note.title for line in lines)
    last = next((place for place, is_so in enumerate(is_paragraph) if is_so), 0)
    return "".join(lines[: last + 1])


def _opens_with_definition(gist: Gist) -> bool:
    """Return whether its very first words define its title. Lists show those, and no later ones are as good."""
    title = fold(gist.note.title)
    lines = (fold(line).strip() for line in prose(gist.note.bare_body[:_FIRST_LINES]).splitlines())
    first = next((line for line in lines if line not in ("", title)), "")
    return bool(re.match(f"(?:an? |the )?{re.escape(title)}{_IS_A}", first))


def _is_command(folded: str) -> bool:
    """Return whether it opens with a verb and its object, as in "Line a tray with foil"."""
    opening = re.match(r"([a-z]+)(?<!ing) (?:an?|the|your) ", folded)
    return bool(
        opening and opening[1] not in stop_words() and opening[1] not in ("although", "despite", "unlike")
    )


def _may_summarise(sentence: str, gist: Gist) -> bool:
    """Return whether it is a statement about the note's subject that can be read out of its place."""
    folded = fold(sentence)
    named = [place for place, word in enumerate(gist.short_keywords) if word in folded]
    is_on_subject = bool(named) and (named[0] == 0 or (named[0] < _MAIN_KEYWORDS and len(named) > 1))
    return is_on_subject and not (
        width(sentence) < _SHORTEST
        or is_aside(folded)
        or _is_command(folded)
        or refers_back(folded)
        or _NO_STATEMENT.search(folded)
        or _RUN_TOGETHER.search(sentence)
        or share_in(sentence, gist.note.title) > _MOSTLY
        or len(_FIGURE.findall(sentence)) > _MOST_FIGURES * width(sentence)
        or sentence in gist.below_pictures
    )
