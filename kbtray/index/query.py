"""From what was typed to the terms that are looked up. Any text at all is a valid query."""

from dataclasses import dataclass

from kbtray.errors import KbtrayError
from kbtray.i18n import tr
from kbtray.text.folding import fold, one_line
from kbtray.text.words import Tokenizer, stop_words

LONGEST_QUERY = 1_000


@dataclass(frozen=True)
class Query:
    phrase: str  # folded
    words: list[str]  # a note needs one of these, or all of `terms` that are single characters
    terms: list[str]  # everything that adds to the score
    unfinished: str  # the last word, if it may be the start of a longer one

    @classmethod
    def parse(cls, text: str, tokenizer: Tokenizer) -> "Query":
        if len(text) > LONGEST_QUERY:
            raise KbtrayError(tr("A query may have at most {count} characters.", count=LONGEST_QUERY))
        phrase = fold(one_line(text))
        words = list(tokenizer.words(phrase))
        terms = list(tokenizer.terms(phrase))
        # Beside real words, a stray character is no reason to list a note.
        longer = [term for term in terms if len(term) > 1]
        standing_alone = [word for word in phrase.split() if len(word) == 1 and word in terms]
        telling = [word for word in longer + standing_alone if word not in stop_words()]
        is_unfinished = (
            words and words[-1].isascii() and phrase.endswith(words[-1]) and not text.endswith(" ")
        )
        return cls(phrase, telling or longer + standing_alone, terms, words[-1] if is_unfinished else "")
