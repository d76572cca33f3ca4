"""This module looks up the parts of speech of Chinese words in jieba's dictionary.

The file is sorted, so it is searched where it lies. Loading it, as `jieba.posseg` does, would take over 100 MB.
"""

import bisect
import mmap
from collections.abc import Collection

from kbtray.text.words import Tokenizer


def parts_of_speech(tokenizer: Tokenizer, words: Collection[str]) -> dict[str, str]:
    """Return jieba's label, such as `n` or `v`, for each of these words that it knows."""
    if not words:
        return {}
    with (
        tokenizer.load().get_dict_file() as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as lines,
    ):

        def line_at(offset: int) -> bytes:
            return lines[lines.rfind(b"\n", 0, offset) + 1 : lines.find(b"\n", offset)]

        found, offsets = {}, range(len(lines) - 1)
        for word in words:
            start = f"{word} ".encode()
            line = line_at(bisect.bisect_left(offsets, start, key=line_at))
            if line.startswith(start):
                found[word] = line.split()[-1].decode()
        return found
