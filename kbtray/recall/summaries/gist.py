"""This module chooses the sentences that say what a note is about. Each is the note's own, word for word."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from kbtray.text.book_labels import LABEL
from kbtray.text.folding import UNSPACED, fold
from kbtray.text.highlights import without_highlights
from kbtray.text.keywords import Topic, keywords, topics
from kbtray.text.passages import sentences
from kbtray.text.running_text import below_pictures, is_greeting, running_text
from kbtray.text.words import Tokenizer, characters
from kbtray.vault.fields import BOOK
from kbtray.vault.note import Note

_ENOUGH_TEXT = 8_000
_ENOUGH_FOR_KEYWORDS = 1_500
_SHORTEST, _IDEAL, _LONGEST = 36, 130, 340  # a sentence's `width`
_OPENING = 700
_REPEATED_SHARE = 0.55

_RUNS_ON = re.compile(
    r"(?:[；;]|\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Jr|Sen|Rep|Gov|Gen|Lt|Inc|No|vs|e\.g|i\.e"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.)\s*$"
)
_PAIR = re.compile(f"(?=([{UNSPACED}]{{2}}))")
_LONG_WORD = re.compile(rf"[^\W_{UNSPACED}]{{3,}}")
_WRAPPED = re.compile(r"(?<=[a-z,])\n(?=[a-z])")
_DATELINE = re.compile(
    r"^(?:[^，。]{2,24}[电讯](?:\s*[（(][^（）()]{2,30}[）)]|\s)|(?:前言|摘要|导[语读]|简介)[:：]"
    r"|[A-Z ,.]{0,30}\([A-Z][A-Za-z ]{1,20}\)\s*[—–-]*|[A-Z][A-Z ,.]{3,30}\s*[—–]"
    r"|(?:\[\d+\]\s*)+|[^\w“\"(（《「【]+)\s*"
)
_ENDS = re.compile(r"""[。！.!][”’」』）"')]*$""")
# English uses the same closing quotation marks, so what stands before one decides.
_CHINESE_END = re.compile(f"(?:[。！？；」』）]|[。！？；…{UNSPACED}][”’]+)$")
_NOT_PROSE = re.compile(r"https?://|www\.|[|{}<>\\]|\$(?!\d)|\[\^|\w@\w|\.\.\.|…|^[a-z，,。.）)”\]:：]")
_ASIDE = re.compile(
    # These are promotions, navigation and legal notices.
    r"点击|扫码|二维码|关注我|公众号|转载|版权|免责|下载附件|登录后|点赞|加群|加我|星标|留言区|评论区|优惠[券码]|仅供参考"
    r"|\b(?:subscribe|newsletter|sign (?:up|in)|log in|click|cookies?|all rights|affiliate|read (?:more|on)|follow us"
    r"|(?:earn|receive) a (?:small )?commission|sponsored|(?:promo|coupon|discount) code|free trial|contact us"
    r"|learn more|check out|skip to|table of contents|you are here|enable javascript|be sure to|feel free"
    r"|let (?:me|us) know)\b"
    # These are bylines and captions.
    r"|责任编辑|(?:来源|作者|编辑|原标题)[:：|丨]|图为|[ 者]摄|发表于|如下|[上下如]图"
    r"|\b(?:photo(?: by|:)|getty|pictured|posted|wrote|written by|last (?:updated|edited|modified)|reading time"
    r"|originally (?:published|appeared)|contributed to this)\b|^by \w+ \w+[,.|]"
    # These address the readers.
    r"|各位|小伙伴|谢谢|感谢|\b(?:thanks(?! to)|thank you|my name is)\b"
)
# Such an opening points at a sentence that the reader of a digest does not see.
_REFERS_BACK = re.compile(
    r"[“\"]?(?:[这那他她它其该此但而也还又]|因此|所以|不过|然而|同时|另外|于是|对此|为此|随后|然后|正如|上述|可以说|值得注意|比如|例如|当然|最后|第[二三四五]|[二三四五]是"
    r"|(?:this|that|these|those|it|its|they|their|he|she|his|her|but|and|so|however|also|then|here|there|such"
    r"|instead|still|yet|meanwhile|now|for example|again|another|others?|just like|finally"
    r"|thus|hence|therefore|moreover|furthermore|additionally|in (?:addition|contrast)"
    r"|on the other hand|yes|later|otherwise|similarly)\b)"
)
_GIVEN_NAME = re.compile(r"^[A-Z][a-z]+ (?=[A-Z][A-Za-z]{3,}$)")
_BRACKETS = (("“", "”"), ("（", "）"), ("(", ")"), ("「", "」"), ("《", "》"))
_DEFINES = re.compile("[是为]| (?:is|are) ")
_CONCLUDES = re.compile(
    r"总之|综上|结论|核心|关键|表明|是一[个种款]|是指|旨在|\b(?:is an?|found that|shows that|in short)\b"
)


def width(text: str) -> int:
    """Return the columns that a text takes, of which a Chinese character takes two."""
    return len(text) + len(characters(text))


def whole_sentences(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each sentence starts and ends. "U.S. officials" and clauses after a semicolon are not cut apart."""
    start = end = 0
    for piece in sentences(text):
        end += len(piece)
        runs_on = _RUNS_ON.search(piece[-12:]) or text[end : end + 1].islower()
        if end == len(text) or piece.endswith("\n") or not runs_on:
            if stripped := text[start:end].strip():
                yield (first := text.index(stripped, start)), first + len(stripped)
            start = end


@lru_cache(maxsize=64)  # One title or sentence is compared with many.
def pieces_of(text: str) -> frozenset[str]:
    """Return a text's words and pairs of Chinese characters, which suffice to compare it without a dictionary."""
    folded = fold(text)
    return frozenset([*_PAIR.findall(folded), *_LONG_WORD.findall(folded)])


def share_in(text: str, other: str) -> float:
    """Return how much of `text` is also in `other`, from 0 to 1."""
    pieces = pieces_of(text)
    return len(pieces & pieces_of(other)) / len(pieces) if pieces else 0


def repeats(text: str, others: Iterable[str]) -> bool:
    """Return whether the text says much the same as one of the others."""
    return any(max(share_in(text, other), share_in(other, text)) > _REPEATED_SHARE for other in others)


def is_aside(folded: str) -> bool:
    """Return whether a sentence is a greeting, a byline, a caption, navigation or a promotion."""
    return is_greeting(folded) or bool(_ASIDE.search(folded))


def refers_back(folded: str) -> bool:
    return bool(_REFERS_BACK.match(folded))


def joined(parts: Sequence[str]) -> str:
    """Join sentences with spaces, except after Chinese punctuation."""
    spaced = (part if _CHINESE_END.search(part) else f"{part} " for part in parts)
    return "".join(spaced).removesuffix(" ")


@dataclass(frozen=True)
class Sentence:
    """A Sentence is a sentence of a note that a summary could quote, with its place in the text and its worth."""

    text: str
    place: int
    worth: float


class Gist:
    """A Gist works out what one note is about. Each part is computed when it is first asked for."""

    def __init__(self, note: Note, tokenizer: Tokenizer) -> None:
        self.note = note
        self._tokenizer = tokenizer

    @cached_property
    def _markdown(self) -> str:
        markdown = without_highlights(self.note.readable_body)
        return LABEL.sub("", markdown) if self.note.kind == BOOK else markdown

    @cached_property
    def keywords(self) -> list[str]:
        opening = self._markdown[:_ENOUGH_FOR_KEYWORDS]
        return self.note.items("keywords") or keywords(self._tokenizer, self.note.title, opening)

    @cached_property
    def topics(self) -> list[Topic]:
        return topics(self._tokenizer, self.note.title, self._markdown)

    @cached_property
    def text(self) -> str:
        """Return the note's first pages as plain text, without code, pictures, captions and footnotes."""
        return _WRAPPED.sub(" ", running_text(self._markdown, _ENOUGH_TEXT))

    @cached_property
    def below_pictures(self) -> str:
        """Return the short lines of `text` that stand below pictures. Any of them may be an unmarked caption."""
        return below_pictures(self._markdown, _ENOUGH_TEXT)

    @cached_property
    def opening(self) -> str:
        """Return the places where a note says what it is about, folded: its title, tags, keywords and first lines."""
        note = self.note
        return fold(" ".join([note.title, *note.tags, *note.items("keywords"), self.text[:_OPENING]]))

    @cached_property
    def subject(self) -> str:
        """Return `opening` with the keywords added, even if they have to be worked out."""
        return f"{self.opening} {fold(' '.join(self.keywords))}"

    @cached_property
    def lead(self) -> str:
        """Return the best sentence, or nothing if none can stand alone."""
        return next(iter(self.best(1)), "")

    def best(self, count: int) -> list[str]:
        """Return up to `count` of the best sentences that do not repeat each other, in the note's order."""
        chosen: list[Sentence] = []
        for sentence in sorted(self.weigh(self.text), key=lambda each: -each.worth):
            if len(chosen) == count or (chosen and sentence.worth < chosen[0].worth / 2):
                break
            if not (
                is_aside(fold(sentence.text)) or repeats(sentence.text, (other.text for other in chosen))
            ):
                chosen.append(sentence)
        return [sentence.text for sentence in sorted(chosen, key=lambda each: each.place)]

    def weigh(self, text: str) -> list[Sentence]:
        """Return the sentences of this part of the note that can stand alone. Early ones are worth more."""
        found = [_DATELINE.sub("", text[start:end]) for start, end in whole_sentences(text)]
        return [
            Sentence(sentence, place, self._worth(sentence) * (1 + 1.8 / math.sqrt(place + 1)))
            for place, sentence in enumerate(filter(_can_stand_alone, found))
        ]

    @cached_property
    def short_keywords(self) -> list[str]:
        """Return the keywords as a sentence may have them: folded, and with only the surname of a person."""
        return [fold(_GIVEN_NAME.sub("", word)) for word in self.keywords]

    @cached_property
    def _weights(self) -> dict[str, float]:
        return {word: 1 / math.sqrt(rank + 1) for rank, word in enumerate(self.short_keywords)}

    def _worth(self, sentence: str) -> float:
        folded = fold(sentence)
        subject = sum(weight for word, weight in self._weights.items() if word in folded)
        worth = 0.3 + math.sqrt(subject) + 0.3 * bool(_CONCLUDES.search(folded))
        worth *= math.pow(min(width(sentence) / _IDEAL, _IDEAL * 1.5 / width(sentence), 1), 0.6)
        factors = (
            (refers_back(folded), 0.55),
            (is_aside(folded), 0.2),
            (sentence.endswith(("!", "！")) or sentence.startswith(("“", '"')), 0.7),
            (share_in(sentence, self.note.title) > 0.7, 0.4),  # The title is shown beside it anyway.
            (sentence not in self._markdown, 0.9),  # It has lost links or emphasis.
            (re.search(r"::|\w\.\w+\.\w+\.\w", sentence), 0.6),  # It holds code.
            (folded.startswith(fold(self.note.title[:4])) and _DEFINES.search(folded), 1.4),
        )
        return math.prod((factor for applies, factor in factors if applies), start=worth)


def _can_stand_alone(sentence: str) -> bool:
    """Return whether it is whole prose of a fair length, with every bracket and quotation closed."""
    is_prose = _ENDS.search(sentence) and not _NOT_PROSE.search(sentence)
    if not (is_prose and _SHORTEST <= width(sentence) <= _LONGEST):
        return False
    is_closed = all(sentence.count(left) == sentence.count(right) for left, right in _BRACKETS)
    return is_closed and sentence.count('"') % 2 == 0
