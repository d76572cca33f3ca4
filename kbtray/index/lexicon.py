"""This module reads the user's dictionary and synonyms, and learns new Chinese words from their notes."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from kbtray.core.i18n import tr
from kbtray.index.search.columns import Columns
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.storage.store import IndexStore, mark_stale
from kbtray.storage.atomic import write_atomic
from kbtray.text.decoding import decode
from kbtray.text.discovery import discover
from kbtray.text.folding import HAN, fold, printable
from kbtray.text.markdown import prose
from kbtray.text.synonyms import Synonyms
from kbtray.text.words import Tokenizer
from kbtray.vault import listing
from kbtray.vault.store import Vault

DICTIONARY, SYNONYMS = "dictionary.txt", "synonyms.txt"
_WORD = re.compile(f"[{HAN}]{{2,20}}")
_COMMENT = re.compile(
    r"""(?:
          ^\s*\#                        # A comment fills the line,
        | (?<![A-Za-z])\#(?!\S)         # or its sign stands alone, unlike that of C#,
        | (?<=[^\s,，、;；=])\s+\#      # or it follows a term and a space, with no comma to make it the next term,
        | (?<=[^\x00-\x7f，、；])\#     # or it follows Chinese, which needs no space.
    ).*""",
    re.VERBOSE,
)
_SAMPLE_CHARACTERS, _CHARACTERS_A_NOTE = 600_000, 20_000
_NEW_WORDS_AT_ONCE = 100
_FEWEST_NEW_NOTES, _NEW_SHARE = 3, 0.1  # Words are learned again once both are reached.


class Lexicon:
    """The Lexicon knows the words that one vault adds to jieba's dictionary, and the vault's synonyms."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._synonyms: tuple[str | None, Synonyms] = (None, Synonyms())

    @property
    def synonyms(self) -> Synonyms:
        """Return the user's synonyms, read again if their file has changed."""
        file = self._vault.layout.own_folder / SYNONYMS
        if (stamp := listing.stamp(file)) not in (self._synonyms[0], listing.UNAVAILABLE):
            self._synonyms = (stamp, Synonyms(_lines(file)))
        return self._synonyms[1]

    def file_to_edit(self, name: str) -> Path:
        """Return the file `DICTIONARY` or `SYNONYMS`, creating it with a line of guidance if it is not there yet."""
        self._vault.layout.check()
        if not (file := self._vault.layout.own_folder / name).exists():
            guidance = {
                DICTIONARY: tr("Chinese terms to keep whole, one to a line."),
                SYNONYMS: tr(
                    "Terms that mean the same, one group to a line, such as: 大语言模型, 大模型, LLM"
                ),
            }
            write_atomic(file, f"# {guidance[name]}\n".encode())
        return file

    def update(
        self, store: IndexStore, tokenizer: Tokenizer, stamps: Mapping[str, str], waiting: int
    ) -> bool:
        """Bring the added words up to date, just before `waiting` notes are indexed.

        Notes that hold an added or removed word would now be cut differently, so they are marked stale. Return
        whether there were any.
        """
        before = dict(store.db.rows("SELECT word, is_learned FROM words"))
        words = {word: True for word, is_learned in before.items() if is_learned}
        newest_id = (store.db.value("SELECT max(id) FROM docs") or 0) + waiting
        new_notes = newest_id - store.db.value("SELECT learned_up_to FROM state")
        if is_time_to_learn := new_notes >= max(_FEWEST_NEW_NOTES, _NEW_SHARE * len(stamps)):
            tokenizer.use_own_words(before)
            sample = list(self._sample(stamps))
            words |= dict.fromkeys(discover(sample, tokenizer, _NEW_WORDS_AT_ONCE), True)
        for line in _lines(self._vault.layout.own_folder / DICTIONARY):
            words |= {word: words.get(word, False) for word in _WORD.findall(fold(line))}
        changed = words.keys() ^ before.keys()
        if not (changed or is_time_to_learn):
            return False
        with store.change() as db:
            mark_stale(db, affected := _holders(store, changed))
            db.execute("DELETE FROM words")
            db.executemany("INSERT INTO words VALUES (?, ?)", words.items())
            if is_time_to_learn:
                db.execute("UPDATE state SET learned_up_to = ?", (newest_id + len(affected),))
        return bool(affected)

    def _sample(self, stamps: Mapping[str, str]) -> Iterator[str]:
        """Yield the folded prose of the newest notes, until there is enough to learn from."""
        newest = sorted(stamps.items(), key=lambda item: -listing.modified_in(item[1]))
        size = 0
        for note, _ in self._vault.read_many(newest):
            yield (text := fold(printable(prose(note.body[:_CHARACTERS_A_NOTE]))))
            if (size := size + len(text)) >= _SAMPLE_CHARACTERS:
                return


def _holders(store: IndexStore, words: Iterable[str]) -> list[int]:
    """Return the ids of the documents that hold any of these words, however they were cut."""
    snapshot = Snapshot(store, {}, Columns(store.db))
    try:
        found = snapshot.mask()
        for word in words:
            for number in np.flatnonzero(snapshot.may_hold(word) & ~found).tolist():
                found[number] = snapshot.texts.holds(number, word)
        doc_ids: list[int] = snapshot.doc_ids[found].tolist()
        return doc_ids
    finally:
        for part in snapshot.segments.values():
            part.close()


def _lines(file: Path) -> list[str]:
    try:
        lines = decode(file.read_bytes())[0].splitlines()
    except OSError:
        return []
    return [_COMMENT.sub("", line) for line in lines]
