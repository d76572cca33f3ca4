"""This module measures how much of what a model says without a citation is in its sources."""

import re
from collections.abc import Iterator

from kbtray.recall.summaries.gist import pieces_of
from kbtray.text.english import stem
from kbtray.text.folding import UNSPACED, fold
from kbtray.text.words import stop_words

# Any answer may introduce, compare or sum up with these words. They claim nothing by themselves.
_FRAMING = """short summary summarize conclusion brief essence overall therefore thus sum bottom line yes answer
    according based note passage source mention say describe here below follow main key important several few two three
    four five both point step way reason example instance detail option approach method aspect thing overview list
    difference differ compare comparison command code use need want choose pick prefer better best suit depend handle
    run set try check work like look make get know most more mind
    总之 总的来说 总体 总结 总而言之 综上所述 综合 因此 所以 简单来说 简而言之 结论 一句话 可见 也就是说 建议 答案
    根据 笔记 资料 提到 如下 以下 下面 主要 关键 核心 重要 具体 几点 几个 几种 要点 方面 步骤 方法 方式 做法 原因 包括
    例如 比如 示例 两者 二者 区别 不同 对比 比较 体现 命令 代码 使用 可以 需要 想要 选择 适合 场景 取决于
    应对 按照 操作"""
_FRAMING_CHARACTERS = frozenset("选用要想更则可需应")
_WORD = re.compile(rf"([{UNSPACED}])|[^\W_{UNSPACED}]+")


class KnownWords:
    """KnownWords holds the words of a question's sources. Chinese is compared by pairs of characters."""

    def __init__(self, question: str) -> None:
        self._asked, self._framing = content_pieces(question), content_pieces(_FRAMING) | stop_words()
        self.pieces: set[str] = set()

    def learn(self, text: str) -> None:
        self.pieces |= content_pieces(text)

    def count(self, text: str) -> tuple[float, float]:
        """Return how many of a text's words are known, and how many are new.

        An invention names the question's subject too, so the question's words count only if the text has no others.
        """
        words = [(pieces, size) for pieces, size in _words(text) if pieces and not pieces & self._framing]
        words = [(pieces, size) for pieces, size in words if not pieces & self._asked] or words
        known = sum(size for pieces, size in words if pieces & self.pieces)
        return known, sum(size for _, size in words) - known


def length_in_words(text: str) -> float:
    return sum(0.5 if match[1] else 1 for match in _WORD.finditer(text))


def content_pieces(text: str) -> set[str]:
    return {stem(piece) if piece.isascii() else piece for piece in pieces_of(text) - stop_words()}


def _words(text: str) -> Iterator[tuple[set[str], float]]:
    """Yield the pieces of each word, and its size. A Chinese character is half a word, and is in up to two pairs."""
    folded = fold(text)
    for match in _WORD.finditer(folded):
        if not match[1]:
            yield content_pieces(match[0]), 1
        elif match[1] not in stop_words() and match[1] not in _FRAMING_CHARACTERS:
            around = folded[max(match.start() - 1, 0) : match.end() + 1]
            yield set(pieces_of(around)), 0.5
