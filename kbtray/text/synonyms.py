"""The user's groups of terms that mean the same."""

import hashlib
import re
from collections.abc import Iterable

from kbtray.text.folding import fold, one_line


class Synonyms:
    """One group to a line, with commas between its terms. The first is the one that the others are rewritten to."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._groups: dict[str, list[str]] = {}
        for line in lines:
            separator = "[,，、;；=\t]" if re.search("[,，、;；=\t]", line) else " "
            terms = list(filter(None, map(one_line, re.split(separator, line))))
            for term in terms if len(terms) > 1 else ():
                self._groups.setdefault(fold(term), []).extend(terms)
        choices = "|".join(map(_standing_alone, sorted(self._groups, key=len, reverse=True)))
        self._pattern = re.compile(choices or "(?!)")
        rewrites = [(term, group[0]) for term, group in sorted(self._groups.items())]
        self.fingerprint = hashlib.sha256(repr(rewrites).encode()).hexdigest()[:16]

    def alternatives(self, folded: str) -> list[str]:
        """The other members of each group that the text names."""
        found = self._pattern.findall(folded)
        others = (other for term in found for other in self._groups[term] if fold(other) not in found)
        return list(dict.fromkeys(others))

    def normalise(self, text: str) -> str:
        pieces, done = [], 0
        for match in self._pattern.finditer(fold(text)) if self._groups else ():
            pieces += [text[done : match.start()], self._groups[match[0]][0]]
            done = match.end()
        return "".join(pieces) + text[done:]


def _standing_alone(term: str) -> str:
    before, after = (edge.isascii() and edge.isalnum() for edge in (term[0], term[-1]))
    return "(?<![a-z0-9])" * before + re.escape(term) + "(?![a-z0-9])" * after
