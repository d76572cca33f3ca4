"""Asks other extractors, which return plain text, how much of each block they would keep."""

import re

import trafilatura
from lxml import etree
from resiliparse.extract.html2text import extract_plain_text

from kbtray.capture.extraction.survey import Survey

_NOT_LETTERS = re.compile(r"[\W_]+")
_OWN_TAG = re.compile(r"</?(?:run|tex)\b[^>]*>")
_PIECE = 12


def collect_votes(survey: Survey) -> dict[str, list[float]]:
    """For each voter, the share of each block that it kept."""
    body = etree.tostring(survey.outline.containers[0], method="html", encoding="unicode")
    html = f"<html>{_OWN_TAG.sub('', body)}</html>"
    verdicts = {
        "trafilatura": trafilatura.extract(html, fast=True, include_comments=False) or "",
        "resiliparse": extract_plain_text(html, main_content=True, alt_texts=False, list_bullets=False),
    }
    letters = [_NOT_LETTERS.sub("", text) for text in survey.texts]
    return {voter: _shares(letters, verdict) for voter, verdict in verdicts.items()}


def _shares(texts: list[str], verdict: str) -> list[float]:
    lines = {_NOT_LETTERS.sub("", line) for line in verdict.splitlines()} - {""}
    kept = _NOT_LETTERS.sub("", verdict)
    pieces = {kept[start : start + _PIECE] for start in range(len(kept))}

    def share(text: str) -> float:
        if text in lines:
            return 1.0
        starts = range(0, len(text) - _PIECE + 1, _PIECE)
        return sum(text[start : start + _PIECE] in pieces for start in starts) / max(len(starts), 1)

    return [share(text) for text in texts]
