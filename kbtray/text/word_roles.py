"""This module cuts a text into words, and says what part each may have in a keyword.

It goes by kbtray's own lists, by jieba's parts of speech, by English endings, and by how the text uses the word.
"""

import functools
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from kbtray.core.paths import RESOURCES
from kbtray.text.folding import HAN, UNSPACED, fold
from kbtray.text.parts_of_speech import parts_of_speech
from kbtray.text.words import Tokenizer, stop_words

_LETTERS = rf"[^\W_{UNSPACED}]{{1,64}}"
_RUNS = rf"([{HAN}]{{1,200}})|{_LETTERS}(?:[-._'&]{_LETTERS}){{0,4}}(?:(?<=[a-z])(?:\+\+|#(?![a-z])))?"
_ENDING = re.compile(r"(?:ies|ied|es|s|ed|ing)$")
# This is one letter or two initials, a contraction, a dotted path, or a number other than such as 3D and 5G.
_NO_TERM = re.compile(r"^.(?:\..)?$|'|\..+\.|^\d(?![dg]$)")
_ADVERB = re.compile(r"[a-z]{3,}(?<!mi)(?<!pp)(?<!mb)(?<!ma)(?<!po)(?<!f)ly")
_ADJECTIVE = re.compile(
    r"[a-z]{3,}(?:ous|ful|less|[ai]ble|ical|[ts]ional|[ct]ial|ual|ental|[ai]tive|[ns]sive|ctive|tic|fic|(?<!e)ed|iest)"
    r"|.+-(?:\w+ed|free|friendly|like|level|old|up|in|out|on|off|time|new)"
)
_BEFORE_VERB = re.compile(
    "i|we|you|they|s?he|can|will|[wc]ould|should|must|not|don't|to"
    "|[不会要能将已被来去再就都也并我你]|可以|已经|没有|需要"
)
_AFTER_VERB = re.compile("the|an?|y?our|my|their|his|her|its?|them|[了着过到出]|一个|一下")
# These are jieba's labels for nouns, names, abbreviations and set phrases.
_NOUNS = frozenset(["n", "nr", "nrt", "nrfg", "ns", "nt", "nz", "vn", "an", "j", "l"])
_NAMES = frozenset(["nr", "nrt", "nrfg", "ns", "nt"])
_NOUN_CHARACTERS = frozenset(["n", "ng", "nr", "ns", "zg", "g", "j"])
_FUNCTION_CHARACTERS = frozenset(
    "的了是在和与或及这那我你他她它们也就都把被吗呢吧啊很着个些之不没"
    "还又再才让给该每各其此而但则并将已较更最太请一两几好得嘛啥"
)
_BESIDE_TERMS = _FUNCTION_CHARACTERS | frozenset("只至从对于为以由向到有等名位条次年月日")
_POINTING = re.compile("[我你他她它这那该此各每一].")
_VERBAL_SHARE = 0.3  # A word that stands where a verb would in this share of its uses is taken for one.
_USES_OF_A_NOUN = 3
_RARE = 30  # uses in jieba's corpus


class Role(Enum):
    """A Role is the part that a word may have in a keyword."""

    NONE = auto()
    MODIFIER = auto()  # It may lead a phrase.
    VERB = auto()  # It may end a Chinese phrase, as in 提示注入.
    GENERAL = auto()  # It may stand anywhere in a phrase.
    ACTION = auto()  # The dictionary has it as a verb, but the text uses it as a noun, like 缓存.
    TOPIC = auto()
    PROPER_NOUN = auto()  # jieba has it as a person, place or body, and is often wrong.
    NAME = auto()  # It is written with a capital.

    @property
    def stands_alone(self) -> bool:
        return self in (Role.ACTION, Role.TOPIC, Role.PROPER_NOUN, Role.NAME)


class Word(NamedTuple):
    """A Word is one use of a word in a text."""

    folded: str
    start: int
    end: int
    is_chinese: bool
    follows_on: bool  # Nothing but a space parts it from the word before.


def words_in(tokenizer: Tokenizer, text: str) -> list[Word]:
    """Return the text's words. Names such as `Three.js`, `GPT-4` and `C++` stay whole."""
    found: list[Word] = []
    end = 0
    for match in re.finditer(_RUNS, fold(text)):
        start, is_chinese = match.start(), bool(match[1])
        # Between two runs of Chinese, a space is punctuation.
        may_be_spaced = not (is_chinese and found and found[-1].is_chinese)
        follows_on = bool(found) and (start == end or (may_be_spaced and text[end:start] == " "))
        for word in tokenizer.words(match[1]) if is_chinese else [match[0].removesuffix("'s")]:
            end = start + len(word)
            found.append(Word(word, start, end, is_chinese, follows_on))
            start, follows_on = end, True
    return found


class Roles:
    """Roles knows the part that each word of one text may have. The text's first line is its title."""

    def __init__(self, tokenizer: Tokenizer, text: str, words: Sequence[Word], fewest_uses: int) -> None:
        """Judge the words. One that has fewer uses than `fewest_uses` has no part."""
        self._tokenizer, self._text = tokenizer, text
        title_end = text.index("\n")
        self._titled = {word.folded for word in words if word.start < title_end}
        self._uses = Counter(word.folded for word in words)
        self._as_verb = Counter(_used_as_verbs(words))
        self._as_name = Counter(word.folded for word in words if _is_written_as_name(word, text))
        self._in_lower_case = Counter(word.folded for word in words if text[word.start : word.end].islower())
        judged = {word.folded: word.is_chinese for word in words if self._uses[word.folded] >= fewest_uses}
        unlisted = [word for word, is_chinese in judged.items() if is_chinese and not self._listed(word)]
        self._labels = parts_of_speech(tokenizer, unlisted)
        self._roles = {
            word: self._listed(word) or (self._chinese(word) if is_chinese else self._english(word))
            for word, is_chinese in judged.items()
        }

    def of(self, word: Word) -> Role:
        written = self._text[word.start : word.end]
        # Without their marks, über and für would be Uber and fur.
        if not (word.is_chinese or written.isascii()) and written.lower() in _lists()[0]:
            return Role.NONE
        return self._roles.get(word.folded, Role.NONE)

    def _listed(self, word: str) -> Role | None:
        roles, subjects_in_titles = _lists()
        return Role.TOPIC if word in subjects_in_titles and word in self._titled else roles.get(word)

    def _is_verb(self, word: str) -> bool:
        return self._as_verb[word] >= _VERBAL_SHARE * self._uses[word]

    def _chinese(self, word: str) -> Role:
        if word in _FUNCTION_CHARACTERS:
            return Role.NONE
        if not (label := self._labels.get(word, "")):
            return self._unknown_chinese(word)
        if _POINTING.fullmatch(word):
            return Role.NONE
        if len(word) == 4 and _lists()[0].get(word[:2]) is Role.NONE and word[:2] not in stop_words():
            return Role.NONE  # The dictionary calls some clauses nouns, such as 保持稳定.
        if label in ("a", "b"):
            return Role.MODIFIER
        if len(word) == 1:
            return Role.GENERAL if label in _NOUN_CHARACTERS else Role.NONE
        if label == "v":
            is_noun = self._uses[word] >= _USES_OF_A_NOUN and not self._is_verb(word)
            is_talk = _has_function_character(word) or word[0] == word[1]  # 写写
            return Role.NONE if is_talk else Role.ACTION if is_noun else Role.VERB
        # The dictionary calls many rare scraps nouns, such as 太长.
        may_be_scrap = label == "l" or self._tokenizer.commonness(word) < _RARE
        if label not in _NOUNS or (may_be_scrap and _has_function_character(word)):
            return Role.NONE
        return Role.PROPER_NOUN if label in _NAMES else Role.TOPIC

    def _unknown_chinese(self, word: str) -> Role:
        """Judge a word that jieba has guessed at. It is a new term, or else characters that merely stand together."""
        if self._tokenizer.commonness(word):  # It is in the user's own dictionary.
            return Role.TOPIC
        is_fragment = _has_function_character(word) or (len(word) < 3 and set(word) & stop_words())
        if is_fragment or len(word) == 1:
            return Role.NONE
        return Role.TOPIC if self._uses[word] > 1 and not self._is_verb(word) else Role.GENERAL

    def _english(self, word: str) -> Role:
        if _NO_TERM.search(word):
            return Role.NONE
        if inflected := next(filter(None, map(_lists()[0].get, _plain_forms(word))), None):
            return Role.MODIFIER if word.endswith("ed") and inflected is not Role.NONE else inflected
        if self._as_name[word] > 2 * self._in_lower_case[word]:
            return Role.NAME
        if _ADVERB.fullmatch(word):
            return Role.NONE
        if _ADJECTIVE.fullmatch(word):
            return Role.MODIFIER
        return Role.GENERAL if self._is_verb(word) or len(word) == 2 else Role.TOPIC


@functools.cache
def _lists() -> tuple[dict[str, Role], frozenset[str]]:
    """Return the role of each listed word, and the words that are subjects only in a title."""
    lists = tomllib.loads((RESOURCES / "word_roles.toml").read_text("utf-8"))
    roles = dict.fromkeys(stop_words(), Role.NONE)
    for name, role in (("modifiers", Role.MODIFIER), ("general", Role.GENERAL), ("never", Role.NONE)):
        roles |= dict.fromkeys(lists[name].split(), role)
    return roles, frozenset(lists["subjects_in_titles"].split())


def _plain_forms(word: str) -> list[str]:
    """Return the words of which this could be an inflection. A stemmer would also take `animation` for `animal`."""
    ending = _ENDING.search(word)
    if not ending or len(root := word[: ending.start()]) < 2:
        return []
    if ending[0] in ("ies", "ied"):
        return [f"{root}y"]
    return [root] if ending[0] == "s" else [f"{root}e", root, root[:-1] if root[-1] == root[-2] else root]


def _used_as_verbs(words: Sequence[Word]) -> Iterator[str]:
    for before, word, after in zip(words, words[1:], [*words[2:], None], strict=False):
        has_object = after and after.follows_on and _AFTER_VERB.fullmatch(after.folded)
        if has_object or (word.follows_on and _BEFORE_VERB.fullmatch(before.folded)):
            yield word.folded


def _is_written_as_name(word: Word, text: str) -> bool:
    """Return whether it has a capital that does not merely open a sentence."""
    written = text[word.start + (not word.follows_on) : word.end]
    return not word.is_chinese and written != written.lower()


def may_be_in_term(character: str) -> bool:
    """Return whether it is a Chinese character that could go on from a term."""
    return bool(re.fullmatch(f"[{HAN}]", character)) and character not in _BESIDE_TERMS


def _has_function_character(word: str) -> bool:
    return not _FUNCTION_CHARACTERS.isdisjoint(word)
