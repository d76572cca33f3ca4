"""This module installs a model's vocabulary, and cuts text into its tokens.

`tokenizers` can read any vocabulary, but takes most of a second and 300 MB for a multilingual one. So sentencepiece
and tiktoken each take the kind of vocabulary that they were made for.
"""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from kbtray.core.loading import load
from kbtray.index.semantic.model import BYTE_PAIRS, PIECES, TOKENIZER

_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]


class _BytePairs(msgspec.Struct):
    """This is a vocabulary in the form that tiktoken reads. Text is split by `pattern`, and then merged by `ranks`."""

    pattern: str
    ranks: dict[bytes, int]
    start: int
    end: int


def convert(source: Path, target: Path) -> None:
    """Put the vocabulary of the model in `source` into `target`, in the form that loads fastest."""
    if (source / PIECES).exists():
        shutil.copyfile(source / PIECES, target / PIECES)
    elif pairs := _as_byte_pairs(json.loads((source / TOKENIZER).read_bytes())):
        (target / BYTE_PAIRS).write_bytes(msgspec.msgpack.encode(pairs))
    else:
        shutil.copyfile(source / TOKENIZER, target / TOKENIZER)


def open_tokenizer(folder: Path) -> Callable[[str], list[int]]:
    """Return a function that gives a text's token ids, with the marks of the start and the end."""
    if (folder / BYTE_PAIRS).exists():
        return _open_byte_pairs(msgspec.msgpack.decode((folder / BYTE_PAIRS).read_bytes(), type=_BytePairs))
    if (folder / PIECES).exists():
        pieces = load("sentencepiece:SentencePieceProcessor")(model_proto=(folder / PIECES).read_bytes())
        # XLM-R numbers its pieces from one higher, after <s> 0, <pad> 1, </s> 2 and <unk> 3.
        return lambda text: [0, *(piece + 1 if piece else 3 for piece in pieces.encode(text)), 2]
    tokenizer = load("tokenizers:Tokenizer").from_file(str(folder / TOKENIZER))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return lambda text: tokenizer.encode(text).ids


def _as_byte_pairs(tokenizer: dict[str, Any]) -> _BytePairs | None:
    """Return the vocabulary for tiktoken, if it is one that was made from tiktoken's form."""
    match tokenizer:
        case {
            "normalizer": None,
            "model": {"type": "BPE", "ignore_merges": True, "vocab": vocabulary},
            "pre_tokenizer": {"pretokenizers": [{"pattern": {"Regex": pattern}}, {"type": "ByteLevel"}]},
            "post_processor": {"single": [{"SpecialToken": start}, _, {"SpecialToken": end}]},
        }:
            # The file spells each byte as a printable character, and borrows those after U+00FF for the others.
            others = [byte for byte in range(256) if byte not in _PRINTABLE]
            spelling = dict(enumerate(others, start=0x100))
            ranks = {token.translate(spelling).encode("latin-1"): rank for token, rank in vocabulary.items()}
            marks = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
            return _BytePairs(pattern, ranks, marks[start["id"]], marks[end["id"]])
    return None


def _open_byte_pairs(pairs: _BytePairs) -> Callable[[str], list[int]]:
    # tiktoken needs a token for every byte. Those that a pruned vocabulary lacks get ids that are then dropped.
    count = max(pairs.ranks.values()) + 1
    for byte in range(256):
        pairs.ranks.setdefault(bytes([byte]), count + byte)
    options = {"pat_str": pairs.pattern, "mergeable_ranks": pairs.ranks, "special_tokens": {}}
    encode = load("tiktoken:Encoding")("installed", **options).encode_ordinary
    return lambda text: [pairs.start, *(token for token in encode(text) if token < count), pairs.end]
