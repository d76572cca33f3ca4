"""This module finds a note's topics: the nouns, names and phrases that it keeps coming back to."""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kbtray.text.english import analyse
from kbtray.text.folding import fold
from kbtray.text.inert import FORMULA
from kbtray.text.passages import sentences
from kbtray.text.running_text import running_text
from kbtray.text.word_roles import Role, Roles, may_be_in_term, words_in
from kbtray.text.words import Tokenizer

MOST = 8
_ENOUGH_TEXT = 12_000
_SHORT_TEXT = 120  # words; a shorter text has no room to repeat its topics
_LONG_TEXT = 600
_ENOUGH_STRESSED = 3  # A short text that repeats so many topics needs none that it uses once.
_LONGEST_PHRASE, _LONGEST_CHINESE = 3, 8  # in words, and in characters
_LONGEST_TERM, _LONGEST_LEAD = 14, 1  # in characters
_USES_OF_A_TERM = 3
_COHESION = 0.3  # the share of its parts' uses that must lie within a phrase
_MOST_PHRASES = 2  # that are built on one keyword
_TITLE_WEIGHT = 2.2
_PHRASE_WEIGHT = 1.7
_ACTION_WEIGHT = 0.6
_LEAST_SHARE = 0.15  # A keyword's score is at least this share of the second best, since the best may tower.
_EVERYDAY = 300  # Words that jieba's corpus has more often than about this count for less.
_FORMULA = re.compile(rf"\\\\|\\\$|{FORMULA}")  # An escaped dollar opens no formula.
# Some pages write TeX with no dollars around it. In a Windows path, a backslash follows a letter or a colon.
_NOT_WORDS = re.compile(
    r"\\(?:begin|end) ?\{\w+\*?\}|(?<![A-Za-z:])(?:\\[A-Za-z]+)+|\\[a-z]+(?= ?[{_^])|https?://[!-~]+"
    r"|(?<![\w.+-])[A-Za-z0-9_.+-]{0,64}@[A-Za-z0-9_.-]+|\b[A-Za-z0-9.-]{1,64}\.(?:com|org|cn|png|jpe?g|gif)\b"
)

Key = tuple[str, ...]  # the stems of a phrase's words


@dataclass(frozen=True)
class Topic:
    """A Topic is a word or phrase that a note may be about, with the evidence for that."""

    text: str  # as the note most often spells it
    key: Key
    roles: tuple[Role, ...]
    is_in_title: bool
    is_in_compound: bool  # The title has it as a part of something longer, as "cloud" is in "cloud storage".
    uses: int  # in the body
    first_use: int  # the number of the body's words before it
    spread: float  # the share of the body's fifths that use it
    score: float


def keywords(tokenizer: Tokenizer, title: str, markdown: str) -> list[str]:
    """Return the note's best few topics, each spelt as the note most often spells it."""
    return [topic.text for topic in topics(tokenizer, title, markdown)[:MOST]]


def topics(tokenizer: Tokenizer, title: str, markdown: str) -> list[Topic]:
    """Return the note's topics, the best first. None is a part of a better one."""
    heading = _NOT_WORDS.sub("|", " ".join(title.split()))
    text = _Text(tokenizer, f"{heading}\n{_without_repeats(_words_of(markdown), heading)}")
    found = sorted(text.topics(), key=lambda topic: -topic.score)[: MOST * 3]
    if len(stressed := [topic for topic in found if topic.is_in_title or topic.uses > 1]) >= _ENOUGH_STRESSED:
        found = stressed
    kept: list[Topic] = []
    for topic in found:
        if len(kept) > 1 and topic.score < _LEAST_SHARE * kept[1].score:
            break
        parts = [better for better in kept if _is_part_of(better, topic)]
        if len(parts) > 1 and topic.uses < _COHESION * parts[0].uses:
            continue
        if len(parts) > 1 or (parts and _is_full_name(topic, parts[0])):
            # The phrase says what its words said apart, and takes their place.
            kept[kept.index(parts[0])] = _in_place_of(topic, parts[0]) if len(parts) == 1 else topic
            kept = [each for each in kept if each not in parts]
        elif not any(_is_part_of(topic, better) or _only_repeats(topic, better, kept) for better in kept):
            kept.append(topic)
    return kept


def _is_full_name(phrase: Topic, name: Topic) -> bool:
    """Return whether the text introduces a name with this phrase, and shortens it afterwards."""
    is_name = set(phrase.roles) == {Role.NAME} and phrase.key[-1:] == name.key
    return is_name and phrase.first_use < name.first_use


def _in_place_of(phrase: Topic, name: Topic) -> Topic:
    return replace(name, text=phrase.text, key=phrase.key, roles=phrase.roles)


def _only_repeats(phrase: Topic, better: Topic, kept: Sequence[Topic]) -> bool:
    """Return whether a phrase is just a better topic again. "Azure Functions" is not, but "install Azure" is."""
    if not _is_part_of(better, phrase):
        return False
    if phrase.key[0] == "new" or (len(better.key) > 1 and phrase.roles[0] is Role.MODIFIER):
        return True
    if sum(_is_part_of(better, other) for other in kept) > _MOST_PHRASES:
        return True
    is_name = phrase.roles[0] is Role.NAME and all(word[0].isupper() for word in phrase.text.split())
    return better.roles[-1] is Role.NAME and not (is_name and phrase.text.isascii())


def _is_part_of(part: Topic, whole: Topic) -> bool:
    if part.text.replace("-", " ") == whole.text.replace("-", " "):
        return True
    return set(part.key) <= set(whole.key) or (not part.text.isascii() and part.text in whole.text)


def _without_repeats(text: str, title: str) -> str:
    """Drop each sentence that has come before, as in a quoted post. Any run of its words would pass for a phrase."""
    seen, kept = {title}, []
    for sentence in sentences(text):
        if (bare := sentence.strip()) not in seen:
            seen.add(bare)
            kept.append(sentence)
        elif sentence.endswith("\n"):
            kept.append("\n")
    return "".join(kept)


class _Text:
    """This is a title on one line and a body below it, cut into words."""

    def __init__(self, tokenizer: Tokenizer, text: str) -> None:
        self._tokenizer, self._text = tokenizer, text
        self._words = words = words_in(tokenizer, text)
        self._title_words = sum(word.start < text.index("\n") for word in words[:200])
        self._fewest_uses = 1 if len(words) < _SHORT_TEXT else 2
        self._roles = list(map(Roles(tokenizer, text, words, self._fewest_uses).of, words))
        self._places: dict[Key, list[int]] = defaultdict(list)
        for key, place in self._candidates():
            self._places[key].append(place)

    def topics(self) -> Iterator[Topic]:
        """Yield the topics. The longest come first, and take their words' uses with them."""
        taken: set[int] = set()
        for key in sorted(self._places, key=lambda key: (-len(key), -len(self._places[key]))):
            places = self._places[key]
            if len(places) < max(self._fewest_uses, min(len(key), 2)):
                continue
            free = [place for place in places if taken.isdisjoint(range(place, place + len(key)))]
            if free and (self._is_phrase(key, free) if len(key) > 1 else self._is_topic(key, free)):
                taken.update(place + step for place in free for step in range(len(key)))
                yield self._topic(key, free)

    def _candidates(self) -> Iterator[tuple[Key, int]]:
        """Yield each run of words that could be a phrase or a part of one, with the place of its first word."""
        run: Key = ()
        for place, (word, role) in enumerate(zip(self._words, self._roles, strict=True)):
            if role is Role.NONE:
                run = ()
                continue
            stem = word.folded if word.is_chinese else analyse(self._text[word.start : word.end]).whole
            run = (*run[1 - _LONGEST_PHRASE :], stem) if word.follows_on else (stem,)
            for length in range(1, len(run) + 1):
                yield run[-length:], place + 1 - length

    def _is_topic(self, key: Key, free: Sequence[int]) -> bool:
        """Return whether a word is a topic by itself, and is not mostly a part of phrases."""
        alone = sum(self._roles[place].stands_alone for place in free)
        return 2 * alone > len(free) and len(free) >= max(self._fewest_uses, 0.4 * len(self._places[key]))

    def _is_phrase(self, key: Key, free: Sequence[int]) -> bool:
        """Return whether the words belong together, and do not merely happen to meet."""
        first_use = slice(free[0], free[0] + len(key))
        words, roles = self._words[first_use], self._roles[first_use]
        chinese = [word.folded for word in words if word.is_chinese]
        if roles[-1] is Role.MODIFIER or roles[0] is Role.VERB or len("".join(chinese)) > _LONGEST_CHINESE:
            return False
        parts = [len(self._places[part]) for part in (key[:-1], key[1:])]
        is_in_title, has_topic = free[0] < self._title_words, any(role.stands_alone for role in roles)
        has_character = any(len(word) == 1 for word in chinese)
        fewest = 2 + (not is_in_title and (len(self._words) > _LONG_TEXT or has_character or not has_topic))
        # Chinese has no spaces, so a clause looks like a phrase: 李强调研, 抵制保护主义.
        may_be_clause = len(key) > 2 or not {Role.PROPER_NOUN, Role.VERB, Role.ACTION}.isdisjoint(roles)
        if chinese and may_be_clause and set(roles) != {Role.PROPER_NOUN}:
            fewest += 1
        if len(key) > 2:
            return len(free) >= max(fewest, 1.5 * _COHESION * max(parts))
        return len(free) >= max(fewest, _COHESION * min(parts) / (1 + is_in_title))

    def _topic(self, key: Key, free: Sequence[int]) -> Topic:
        places = self._places[key]
        in_body = [place - self._title_words for place in places if place >= self._title_words]
        spread = len({5 * place // (len(self._words) - self._title_words) for place in in_body}) / 5
        roles = tuple(self._roles[free[0] : free[0] + len(key)])
        is_in_title = len(in_body) < len(places)
        factors = (
            (is_in_title, _TITLE_WEIGHT),
            (len(key) > 1 and any(role.stands_alone for role in roles), _PHRASE_WEIGHT),
            (roles == (Role.ACTION,), _ACTION_WEIGHT),
        )
        commonness = min(map(self._tokenizer.commonness, key))
        score = (
            len(free) ** 0.7 * (1 + spread) * (math.log(_EVERYDAY) / math.log(commonness + _EVERYDAY)) ** 2
        )
        score *= math.prod(factor for applies, factor in factors if applies)
        text, first_use = self._whole_term(key, free) or self._spelling(key, free), min(in_body, default=0)
        is_in_compound = is_in_title and (self._joins(places[0]) or self._joins(places[0] + len(key)))
        return Topic(text, key, roles, is_in_title, is_in_compound, len(in_body), first_use, spread, score)

    def _joins(self, place: int) -> bool:
        """Return whether a word of the title and the one before it could be parts of one phrase."""
        is_joined = place < self._title_words and self._words[place].follows_on
        return is_joined and Role.NONE not in self._roles[place - 1 : place + 1]

    def _whole_term(self, key: Key, places: Sequence[int]) -> str:
        """Return the longer Chinese term that it is always a part of, if any. jieba cuts 阿比纳德尔 in three."""
        spans = [(self._words[place].start, self._words[place + len(key) - 1].end) for place in places]
        if len(spans) < _USES_OF_A_TERM or self._text[slice(*spans[0])].isascii():
            return ""
        before = _shared_start(
            [self._text[max(start - _LONGEST_TERM, 0) : start][::-1] for start, _ in spans]
        )
        after = _shared_start([self._text[end : end + _LONGEST_TERM] for _, end in spans])
        term = self._text[spans[0][0] - before : spans[0][1] + after]
        # A name may be long, but a whole word that recurs before it is likelier to be a clause's verb.
        return term if before + after and before <= _LONGEST_LEAD and len(term) <= _LONGEST_TERM else ""

    def _spelling(self, key: Key, places: Sequence[int]) -> str:
        """Return the commonest spelling. A title and a sentence's opening count for less, for their capitals."""
        spellings: Counter[str] = Counter()
        for place in places:
            first = self._words[place]
            written = self._text[first.start : self._words[place + len(key) - 1].end]
            is_forced = place < self._title_words or not (first.follows_on or written.islower())
            spellings[written] += 1 if is_forced and written.istitle() else 3
        return spellings.most_common(1)[0][0]


def _shared_start(texts: Sequence[str]) -> int:
    """Count the Chinese characters with which all the texts start, up to the first that belongs in no term."""
    columns = zip(*map(fold, texts), strict=False)
    return len(
        list(itertools.takewhile(lambda each: len(set(each)) == 1 and may_be_in_term(each[0]), columns))
    )


def _words_of(markdown: str) -> str:
    """Return the running text without its formulas and addresses, whose parts would pass for words."""
    without_formulas = _FORMULA.sub(_outside_formula, markdown)
    return _NOT_WORDS.sub("|", running_text(without_formulas, _ENOUGH_TEXT))


def _outside_formula(match: re.Match[str]) -> str:
    return " | " if match[0].startswith("$") else match[0]
