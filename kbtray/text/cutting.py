"""This module speeds up jieba's inner loop, since cutting Chinese into words is a large part of indexing.

jieba first builds a graph of every dictionary word in a sentence, and then looks each word up again to find the
likeliest path through the graph. Here one pass does both. The cuts are exactly jieba's, which a test checks. The
methods that are overridden are jieba's internals, so they must be checked when its pinned version changes.
"""

from math import inf, log

import jieba


class QuickJieba(jieba.Tokenizer):
    """A QuickJieba cuts Chinese text into words as jieba does, but faster. `dictionary.py` loads its dictionary."""

    def __init__(self, total: int, frequencies: dict[str, int]) -> None:
        super().__init__()
        self.total, self.FREQ, self.initialized = total, frequencies, True

    def get_DAG(self, sentence: str) -> None:
        """Build no graph. jieba passes the result only to `calc`, which finds the words as it goes."""

    def calc(self, sentence: str, _: None, route: dict[int, tuple[float, int]]) -> None:
        """Fill `route` with the likeliest way to cut the sentence from each place to its end.

        An entry holds the log probability of that way, and the index of its first word's last character. As in
        jieba, the longer word wins a tie, and a character that starts no word counts as a word that was seen once.
        """
        frequency_of, length, log_total = self.FREQ.get, len(sentence), log(self.total)
        score_from = [0.0] * (length + 1)
        for start in range(length - 1, -1, -1):
            best, best_end, end = -inf, 0, start + 1
            frequency = frequency_of(sentence[start])
            while frequency is not None:  # Each prefix of a word is listed with 0, so None ends the search.
                if frequency and (score := log(frequency) - log_total + score_from[end]) >= best:
                    best, best_end = score, end
                if end == length:
                    break
                end += 1
                frequency = frequency_of(sentence[start:end])
            if not best_end:
                best, best_end = score_from[start + 1] - log_total, start + 1
            score_from[start], route[start] = best, (best, best_end - 1)
