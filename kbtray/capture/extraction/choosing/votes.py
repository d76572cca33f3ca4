"""This module asks two other extractors, which return plain text, how much of each block they would keep."""

import re
from collections.abc import Iterator

import trafilatura
from lxml import etree
from resiliparse.extract.html2text import extract_plain_text

from kbtray.capture.extraction.choosing.survey import Survey

_NOT_LETTERS = re.compile(r"[\W_]+")
_OWN_TAG = re.compile(r"</?(?:run|tex)\b[^>]*>")
_PIECE = 12  # Texts are compared in pieces of so many characters.


def collect_votes(survey: Survey) -> dict[str, list[float]]:
    """Return, for each extractor, the share of each block that it kept."""
    body = etree.tostring(survey.outline.containers[0], method="html", encoding="unicode")
    html = f"<html>{_OWN_TAG.sub('', body)}</html>"
    verdicts = {
        "trafilatura": trafilatura.extract(html, fast=True, include_comments=False) or "",
        "resiliparse": extract_plain_text(html, main_content=True, alt_texts=False, list_bullets=False),
    }
    letters = [_NOT_LETTERS.sub("", text) for text in survey.texts]
    return {voter: _shares(letters, verdict) for voter, verdict in verdicts.items()}


def _shares(texts: list[str], verdict: str) -> list[float]:
    """Return the share of each text that occurs in an extractor's output, compared in pieces of 12 characters."""
    lines = {_NOT_LETTERS.sub("", line) for line in verdict.splitlines()} - {""}
    kept = _NOT_LETTERS.sub("", verdict)
    # Only the blocks' pieces are stored. The output's start at every character, and would take far more memory.
    wanted = {piece for text in texts if text not in lines for piece in _pieces(text, _PIECE)}
    found = wanted.intersection(_pieces(kept, 1)) if wanted else wanted

    def share(text: str) -> float:
        return sum(piece in found for piece in _pieces(text, _PIECE)) / max(len(text) // _PIECE, 1)

    return [1.0 if text in lines else share(text) for text in texts]


def _pieces(text: str, step: int) -> Iterator[str]:
    return (text[start : start + _PIECE] for start in range(0, len(text) - _PIECE + 1, step))
