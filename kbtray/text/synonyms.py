"""This module reads the user's groups of terms that mean the same, and applies them to queries and passages."""

import hashlib
import re
from collections.abc import Iterable

from kbtray.text.folding import fold, one_line


class Synonyms:
    """Synonyms holds the user's groups of terms that search treats alike.

    Each group is one line, with commas between its terms.
    """

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._groups: dict[str, list[str]] = {}
        for line in lines:
            separator = "[,，、;；=\t]" if re.search("[,，、;；=\t]", line) else " "
            terms = list(filter(None, map(one_line, re.split(separator, line))))
            if len(terms) > 1:
                for term in terms:
                    self._groups.setdefault(fold(term), []).extend(terms)
        choices = "|".join(map(_standing_alone, sorted(self._groups, key=len, reverse=True)))
        self._pattern = re.compile(choices or "(?!)")
        rewrites = [(term, group[0]) for term, group in sorted(self._groups.items())]
        self.fingerprint = hashlib.sha256(repr(rewrites).encode()).hexdigest()[:16]

    def alternatives(self, folded: str) -> list[str]:
        """Return the other members of each group that the text names."""
        found = self._pattern.findall(folded)
        others = (other for term in found for other in self._groups[term] if fold(other) not in found)
        return list(dict.fromkeys(others))

    def normalise(self, text: str) -> str:
        """Return the text with each synonym rewritten to the first term of its group."""
        if not self._groups:
            return text
        pieces, done = [], 0
        for match in self._pattern.finditer(fold(text)):
            pieces += [text[done : match.start()], self._groups[match[0]][0]]
            done = match.end()
        return "".join(pieces) + text[done:]


def _standing_alone(term: str) -> str:
    """Return a pattern for the term that does not match inside a longer English word or number."""
    before = "(?<![a-z0-9])" if term[0].isascii() and term[0].isalnum() else ""
    after = "(?![a-z0-9])" if term[-1].isascii() and term[-1].isalnum() else ""
    return before + re.escape(term) + after
