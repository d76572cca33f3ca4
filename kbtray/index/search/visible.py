"""This module tells which notes an asker may know of, so that no other has a say in how a query is read."""

import math
from collections.abc import Callable

import numpy as np

from kbtray.index.search.digest_ranking import DIGESTS
from kbtray.index.search.filters import Filter
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.storage.documents import OWN_FILE
from kbtray.index.storage.segments import Numbers
from kbtray.settings.section import SharingSection

PathTest = Callable[[str], bool]


def visibility_filters(allowed: SharingSection) -> list[Filter]:
    """Return filters that leave out the notes which the index knows these settings to withhold.

    They only spare reading those files. `privacy.may_send` still judges each note that passes them.
    """
    kinds = []
    if not allowed.send_own_files:
        kinds.append(Filter("is", OWN_FILE, True))
    if not allowed.send_private:
        kinds.append(Filter("is", "private", True))
    return [*kinds, DIGESTS._replace(is_negated=True)] if kinds else []


class Visible:
    """Visible marks the documents that the asker may know of.

    Only its file can tell whether a note is withheld. So `may_know` is asked about as few as will settle a matter,
    and each that it refuses is taken out of the mask.
    """

    def __init__(self, snapshot: Snapshot, mask: Numbers, may_know: PathTest | None) -> None:
        self._snapshot, self._may_know = snapshot, may_know
        self.mask = mask.copy()
        self.misses_left = math.inf  # A search in a hurry reads only so many notes in vain.

    def has(self, number: int) -> bool:
        if self._may_know and self.mask[number]:
            doc_id = int(self._snapshot.doc_ids[number])
            path = self._snapshot.db.value("SELECT path FROM docs WHERE id = ?", doc_id)
            self.mask[number] = bool(path) and self._may_know(path)
        return bool(self.mask[number])

    def has_any(self, among: Numbers) -> bool:
        return any(map(self.has, map(int, np.flatnonzero(among & self.mask))))

    def holds(self, fragment: str, among: Numbers | bool = True) -> bool:
        """Return whether one of the documents holds the folded fragment, or may if there is no more time to look."""
        for number in map(int, np.flatnonzero(self._snapshot.may_hold(fragment) & among & self.mask)):
            if not self.misses_left or (self._snapshot.texts.holds(number, fragment) and self.has(number)):
                return True
            self.misses_left -= 1
        return False
