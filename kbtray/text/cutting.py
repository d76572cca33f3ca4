"""jieba's tokenizer with a quicker inner loop. It cuts exactly as jieba does, which a test checks."""

from math import inf, log

import jieba


class QuickJieba(jieba.Tokenizer):
    def __init__(self, total: int, frequencies: dict[str, int]) -> None:
        super().__init__()
        self.total, self.FREQ, self.initialized = total, frequencies, True

    def get_DAG(self, sentence: str) -> None:
        """`calc` finds the words as it goes, so no graph of them is built."""

    def calc(self, sentence: str, _: None, route: dict[int, tuple[float, int]]) -> None:
        """For each place, the likeliest way to the end: its log probability, and where its first word ends."""
        frequency_of, length, log_total = self.FREQ.get, len(sentence), log(self.total)
        onwards = [0.0] * (length + 1)
        for start in range(length - 1, -1, -1):
            best, best_end, end = -inf, 0, start + 1
            frequency = frequency_of(sentence[start])
            while frequency is not None:  # the dictionary lists each prefix of a word, with a frequency of 0
                if frequency and (score := log(frequency) - log_total + onwards[end]) >= best:
                    best, best_end = score, end
                if end == length:
                    break
                end += 1
                frequency = frequency_of(sentence[start:end])
            if not best_end:
                best, best_end = onwards[start + 1] - log_total, start + 1
            onwards[start], route[start] = best, (best, best_end - 1)
