"""This module keeps the parts of a model's answer that rest on the notes, and collects those that do not.

Models seldom cite a heading, a piece of code or their conclusion. So a part with no citation stays if it belongs to a
cited one, or if it only says again what the passages and the cited parts say.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kbtray.recall.answers.blocks import Block, Shape, blocks_of
from kbtray.recall.answers.generation import Statement, with_sources_checked
from kbtray.recall.answers.known_words import KnownWords, content_pieces, length_in_words
from kbtray.text.folding import fold, one_line

# These are the shares of an uncited sentence's words that must be known already.
_IN_CONCLUSION, _IN_LEAD_IN, _IN_SUMMARY, _ELSEWHERE = 0.4, 0.4, 0.5, 0.6
_LONGEST_LABEL, _MOST_WORDS_IN_LABEL = 30, 4
# Words such as these make a sentence of a label, unless they only point to what follows.
_ASSERTS = re.compile(
    r"(?i)(?<!here )(?<!these )(?<!below )\b(?:is|are|was|were|has|have)\b|(?<!以下|下面)是|[已被了]"
)
_CONCLUDES = re.compile(
    r"(?i)总之|总[的体]|总结|总而言之|综上|综合|因此|所以|简[单而言]|结论|一句话|可见|也就是说|建议"
    r"|(?:in (?:short|summary|conclusion|brief|essence)|overall|so|therefore|thus"
    r"|to sum|conclusion|summary|bottom line)\b"
)
_SOURCES_LABEL = re.compile(r"(?i)[\W_]*(?:来源|出处|参考(?:资料|来源)?|引用|sources?|references?)?[\W_]*")
_TITLES = (Shape.HEADING, Shape.TABLE_HEAD)
_NUMBER = re.compile(r"\d+")
_NAME = re.compile(r"(?<=[^.!?:：\s]) ?\b([A-Z][A-Za-z]+)|(?<=[^\x00-\x7f])([A-Z][A-Za-z]+)")


class Grounding:
    """A Grounding holds the blocks of a reply that are kept, and the sentences that are dropped."""

    def __init__(
        self,
        reply: str,
        passages: Sequence[str],
        question: str,
        *,
        earlier: str = "",
        is_finished: bool = True,
    ) -> None:
        """Judge a reply, which may repeat the `earlier` answers.

        The last line of an unfinished one is kept, since its citation is yet to come.
        """
        self.dropped: list[str] = []
        self._passages = passages
        self._known_text, self._known = fold(question), KnownWords(question)
        self._said: set[str] = set()
        self._given = _with_citations_in_place(blocks_of(reply), passages)
        # A heading or an opening stands before the cited words that it sums up.
        statements = (each for block in self._given for each in block.statements)
        cited = (each.text for each in statements if self._with_real_sources(each).sources)
        for text in (earlier, *passages, *cited):
            self._known_text += f" {fold(text)}"
            self._known.learn(text)
        self._unfinished = None if is_finished or reply.endswith("\n") else len(self._given) - 1
        self._kept: list[Block | None] = []
        for place in range(len(self._given)):
            self._kept.append(self._judged(place))
        blocks = []
        for place, block in enumerate(self._kept):
            if block and not self._is_idle(place):
                blocks.append(block)
            elif block and not (block.shape in _TITLES and _is_label(block.words)):
                self.dropped.append(block.words)
        self.blocks = [replace(blocks[0], follows_gap=False), *blocks[1:]] if blocks else []

    @property
    def has_own_code(self) -> bool:
        """Return whether a kept piece of code has a line that no passage has. A formula is not run."""
        given = one_line(" ".join(self._passages))
        code = (block.words for block in self.blocks if block.shape is Shape.CODE and block.marker != "tex")
        return any(one_line(line) not in given for each in code for line in each.splitlines())

    def _judged(self, place: int) -> Block | None:
        block = self._given[place]
        if block.shape is Shape.CODE:
            if self._belongs_to_dropped(place) and not content_pieces(block.words) <= self._known.pieces:
                self.dropped.append(block.words)
                return None
            return block
        if block.is_in_table:  # A row stands or falls as a whole.
            if not self._supported(Statement(block.words, tuple(block.sources)), place):
                self.dropped.append(block.words)
                return None
            return replace(block, statements=[self._with_real_sources(each) for each in block.statements])
        kept = []
        for each in block.statements:
            if block.shape is Shape.PARAGRAPH and each.sources and each.text in self._said:
                continue  # Small models repeat themselves.
            if supported := self._supported(each, place):
                kept.append(supported)
            elif re.search(r"\w", each.text):
                self.dropped.append(each.text)
        return replace(block, statements=kept) if kept else None

    def _supported(self, statement: Statement, place: int) -> Statement | None:
        if cited := with_sources_checked(statement, self._passages):
            self._said.add(cited.text)
            return cited
        if statement.sources or not re.search(r"\w", statement.text):
            return None
        if place == self._unfinished or self._is_under_citation(place):
            return statement
        if self._is_lead_in(place) and self._given[place].words.endswith(statement.text):
            return statement if self._only_introduces(statement.text, self._given[place].shape) else None
        return statement if self._is_known(statement.text, self._least_share(place)) else None

    def _belongs_to_dropped(self, place: int) -> bool:
        """Return whether code follows dropped words. It stays if those were chatter, and cited ones explain it."""
        if not place or self._kept[-1]:
            return False
        is_explained = any(
            0 <= at < len(self._passages)
            for each in self._given[place + 1 : place + 2]
            for at in each.sources
        )
        return bool(self._given[place - 1].sources) or self._is_lead_in(place - 1) or not is_explained

    def _with_real_sources(self, statement: Statement) -> Statement:
        return Statement(
            statement.text, tuple(at for at in statement.sources if 0 <= at < len(self._passages))
        )

    def _is_lead_in(self, place: int) -> bool:
        """Return whether a block only introduces what follows it."""
        block, following = self._given[place], self._given[place + 1 : place + 2]
        is_label = any(each.depth > block.depth for each in following) and len(block.words) <= _LONGEST_LABEL
        is_title = block.shape in _TITLES
        return block.shape is not Shape.CODE and (is_title or is_label or block.words.endswith((":", "：")))

    def _is_under_citation(self, place: int) -> bool:
        """Return whether a block is part of a list or table whose introduction is cited."""
        block = self._given[place]
        if block.shape not in (Shape.ITEM, Shape.ROW):
            return False
        for above in reversed(range(place)):
            other, kept = self._given[above], self._kept[above]
            if other.depth < block.depth or other.shape in (Shape.PARAGRAPH, Shape.HEADING):
                return bool(kept and kept.statements[-1].sources) and self._is_lead_in(above)
        return False

    def _least_share(self, place: int) -> float:
        block = self._given[place]
        headings = [self._given[place - 1]] if place and self._is_lead_in(place - 1) else []
        if any(_CONCLUDES.match(each.text) for one in (*headings, block) for each in one.statements):
            return _IN_CONCLUSION
        is_at_an_end = place in (0, len(self._given) - 1)
        return _IN_SUMMARY if is_at_an_end or block.shape is not Shape.PARAGRAPH else _ELSEWHERE

    def _is_known(self, text: str, share: float) -> bool:
        """Return whether a text brings no new number or name, and has this share of its words from what is known."""
        names = ("".join(groups).lower() for groups in _NAME.findall(re.split("[:：]", text)[-1]))
        has_new_name = any(name not in self._known_text for name in names)
        if has_new_name or not self._knows_numbers(_NUMBER.findall(fold(text))):
            return False
        known, new = self._known.count(text)
        return known > 0 and known >= share * (known + new)

    def _only_introduces(self, text: str, shape: Shape) -> bool:
        """Return whether a heading or a lead-in makes no claim of its own. It may count the steps below it."""
        if not self._knows_numbers(number for number in _NUMBER.findall(text) if len(number) > 1):
            return False
        if shape is Shape.TABLE_HEAD or _is_label(text):
            return True
        known, new = self._known.count(text)
        return known >= _IN_LEAD_IN * (known + new) or (new <= 1 and not _ASSERTS.search(text))

    def _knows_numbers(self, numbers: Iterable[str]) -> bool:
        return set(numbers) <= set(_NUMBER.findall(self._known_text))

    def _is_idle(self, place: int) -> bool:
        """Return whether a block is a heading or an introduction that has nothing left under it."""
        if not self._is_lead_in(place) or self._given[place].sources:
            return False
        standing = _standing(self._given[place])
        for later in range(place + 1, len(self._given)):
            block, is_lead_in = self._kept[later], self._is_lead_in(later)
            if is_lead_in and later > place + 1 and _standing(self._given[later]) <= standing:
                return True
            if block and (block.sources or not is_lead_in):
                return False
        return self._unfinished is None


def _standing(block: Block) -> tuple[bool, int, bool]:
    """Return a key by which a lead-in sorts before those that may stand under it."""
    return block.shape is not Shape.HEADING, block.depth, block.shape is not Shape.PARAGRAPH


def _with_citations_in_place(blocks: Sequence[Block], passages: Sequence[str]) -> list[Block]:
    """Give a line of bare citations to what stands above it, and leave out the model's own list of references."""
    titles = {fold(each.partition("\n")[0]) for each in passages}
    placed: list[Block] = []
    is_in_references = False
    for block in blocks:
        if block.shape is not Shape.CODE and _SOURCES_LABEL.fullmatch(block.words) and not block.is_in_table:
            is_in_references = True
            _cite_last_part(placed, tuple(block.sources))
        elif not (is_in_references and fold(block.words) in titles):
            placed.append(block)
    return placed


def _cite_last_part(blocks: list[Block], sources: tuple[int, ...]) -> None:
    """Give these sources to the last paragraph or list, as far back as it has none."""
    for place, block in reversed(list(enumerate(blocks))):
        if block.sources:
            return
        if block.shape is not Shape.CODE:
            cited = Statement(block.statements[-1].text, sources)
            blocks[place] = replace(block, statements=[*block.statements[:-1], cited])
        if block.shape in (Shape.PARAGRAPH, Shape.HEADING):
            return


def _is_label(text: str) -> bool:
    return length_in_words(text) <= _MOST_WORDS_IN_LABEL and not _ASSERTS.search(text)
