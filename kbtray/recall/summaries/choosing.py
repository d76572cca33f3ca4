"""This module chooses the sentences of a note's summary.

The reader shows a summary just above the note's opening, so it is taken from further on. A note that says it all in
its opening has none, and lists then show that opening.
"""

import re
from dataclasses import replace

from kbtray.recall.summaries.gist import (
    Gist,
    Sentence,
    is_aside,
    is_greeting,
    joined,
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
from kbtray.text.words import stop_words

NEEDS_SUMMARY = 300  # columns; anything shorter is read as quickly as its summary
_PARAGRAPH = 100  # columns; a shorter line is a heading, a byline or the like
_SAYS, _SHORTEST, _TWO_SENTENCES = 36, 48, 360
_FIRST_LINES = 2_000
_MAIN_KEYWORDS = 3
# The first sentence needs this share of the worth of the note's best, and a second this share of the first's.
_FIRST_SHARE, _SECOND_SHARE = 0.4, 0.93
_TITLE_WEIGHT = 1.5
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
    """Return the best sentence or two that the note's opening does not have, or nothing if none is good enough."""
    if width(gist.text) < NEEDS_SUMMARY:
        return ""
    opening, weighed = _opening(gist), gist.weigh(gist.text)
    if _opens_with_definition(gist):
        return ""
    # Any sentence on the subject has all the words of a heading, and does not repeat it by that.
    said = [
        opening[start:end] for start, end in whole_sentences(opening) if width(opening[start:end]) >= _SAYS
    ]
    later = [each for each in weighed if each.text not in opening and _may_summarise(each.text, gist)]
    bar = _FIRST_SHARE * max((each.worth for each in weighed), default=0)
    chosen: list[Sentence] = []
    # Keywords come up in every detail, but a sentence that takes up the title is likelier to make the note's point.
    later = [
        replace(each, worth=each.worth * (1 + _TITLE_WEIGHT * _title_share(gist.note.title, each.text)))
        for each in later
        if each.worth >= bar
    ]
    for sentence in sorted(later, key=lambda each: -each.worth):
        if len(chosen) == 2 or sentence.worth < bar:
            break
        texts = [each.text for each in chosen]
        if (
            not repeats(sentence.text, said + texts)
            and width(joined([*texts, sentence.text])) <= _TWO_SENTENCES
        ):
            chosen.append(sentence)
            bar = max(bar, _SECOND_SHARE * sentence.worth)
    return joined([one_line(sentence.text) for sentence in sorted(chosen, key=lambda each: each.place)])


def may_stand_above(summary: str, gist: Gist) -> bool:
    """Return whether a model's summary opens with no greeting, and copies no sentence of the note's opening."""
    sentences = [fold(summary[start:end]) for start, end in whole_sentences(summary)]
    opening = fold(_opening(gist))
    return not (is_greeting(fold(summary)) or any(sentence in opening for sentence in sentences))


def _title_share(title: str, sentence: str) -> float:
    """Return how many of the title's words the sentence has, from 0 to 1."""
    wanted, found = (set(map(stem, pieces_of(text) - stop_words())) for text in (title, sentence))
    return len(wanted & found) / (len(wanted) or 1)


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
