"""A child's end of its conversation with the kbtray that started it."""

import functools
import os
from typing import IO


@functools.cache
def parent_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """What the parent sends, and the way to answer. Libraries can then reach neither."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows a library that is being loaded looks at stdin, and would wait there behind a pending read.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # One that prints would corrupt an answer.
    os.dup2(2, 1)
    return incoming, outgoing
