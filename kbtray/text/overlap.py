"""This module measures how much two Markdown texts have in common, leaving their markup and spacing aside."""

from kbtray.text.markdown import readable

_SAME = 0.9
_SHINGLE = 8
_ENOUGH_TEXT = 50_000


def share_kept(saved: str, fetched: str) -> float:
    """Return how much of the saved text the fetched one still has, from 0 to 1."""
    before = _shingles(saved)
    return len(before & _shingles(fetched)) / len(before) if before else 1


def is_same_text(first: str, second: str) -> bool:
    ours, theirs = _shingles(first), _shingles(second)
    return len(ours & theirs) > _SAME * len(ours | theirs)


def _shingles(markdown: str) -> set[str]:
    text = "".join(readable(markdown)[0].split())[:_ENOUGH_TEXT]
    return {text[start : start + _SHINGLE] for start in range(len(text) - _SHINGLE + 1)}
