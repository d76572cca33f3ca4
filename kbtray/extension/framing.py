"""This module reads and writes native messages: UTF-8 JSON after a four-byte length in the machine's byte order."""

import sys
from typing import IO

_LENGTH_BYTES = 4
_CHUNK = 1_000_000


def read_length(stream: IO[bytes]) -> int:
    """Return the length of the next message, or raise EOFError if the other side has gone."""
    return int.from_bytes(read_exactly(stream, _LENGTH_BYTES), sys.byteorder)


def read_exactly(stream: IO[bytes], length: int) -> bytes:
    if len(data := stream.read(length)) < length:
        raise EOFError
    return data


def skip(stream: IO[bytes], length: int) -> None:
    """Read past a message without keeping it, so that the next one can be read."""
    for start in range(0, length, _CHUNK):
        read_exactly(stream, min(_CHUNK, length - start))


def framed(message: bytes) -> bytes:
    return len(message).to_bytes(_LENGTH_BYTES, sys.byteorder) + message
