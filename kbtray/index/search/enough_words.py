"""This module decides, without the model, which notes have enough of a query's words to be listed.

In a large vault some note has one word of any subject, so a shared word alone makes only a guess.
"""

import numpy as np

from kbtray.index.search.keywords import Keywords
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.storage.segments import Numbers

# A match has this share of a short query's words. A longer query is a sentence, of which no note has as much.
_BAR, _SHORT_QUERY, _FALL = 0.75, 3, 2
_LOWEST_SHARE = 0.4
_WHOLE_WORDS_WEIGHT, _TITLE_WEIGHT = 0.1, 1
_FEW_WORDS, _PAIR_BONUS = 4, 0.3
# A long note has most characters somewhere. Only in one of a line or two do they say anything without their word.
_SHORT_NOTE_SECONDS, _ENOUGH_CHARACTERS = 12, 0.4


def word_scores(keywords: Keywords) -> Numbers:
    """Return each document's score. Whole words count for a little more than their characters add up to."""
    return keywords.coverage() + np.float32(_WHOLE_WORDS_WEIGHT) * keywords.share_of_words


def title_bonus(keywords: Keywords) -> Numbers:
    """Return what each document gains by its title. It is little unless the title has most of the query.

    Two neighbours among a few words are its subject, as in `rate limiting algorithms`, however rare the others are.
    """
    bonus = np.square(np.square(keywords.share_in_title))
    if len(keywords.words) <= _FEW_WORDS:
        bonus = np.maximum(bonus, np.float32(_PAIR_BONUS) * keywords.has_pair_in_title())
    return np.float32(_TITLE_WEIGHT) * bonus


def may_be_guessed(snapshot: Snapshot, keywords: Keywords) -> Numbers:
    """Return a mask of the documents that have one of the query's words, or are short and have its characters."""
    is_short = snapshot.columns.numbers("reading_seconds").take(snapshot.doc_ids) <= _SHORT_NOTE_SECONDS
    near: Numbers = keywords.has_word | (is_short & (keywords.coverage() >= _ENOUGH_CHARACTERS))
    return near


def has_enough_words(keywords: Keywords, among: Numbers) -> Numbers:
    """Return a mask of the documents that have enough of the query's words. `among` marks those that count.

    One note that reaches the bar shows that the vault has the subject, and then any that scores near it will do.
    """
    bar = _BAR * min(_SHORT_QUERY / max(len(keywords.words), 1), 1) ** _FALL
    reaching: Numbers = among & ((keywords.share_of_words >= bar) | keywords.in_other_words)
    if reaching.any():
        scores = keywords.coverage()
        best = min(float(np.max(scores, where=reaching, initial=0)), 1)
        reaching |= keywords.has_word & (scores >= _LOWEST_SHARE * best)
        # A Chinese word scores by its characters too, and would outweigh a rarer English one beside it.
        reaching |= keywords.share_of_words >= 0.5
    return reaching
