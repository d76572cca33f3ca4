"""This module gives a search result the form in which commands and assistants get it."""

from pathlib import Path

from kbtray.index.search.results import Hit


def hit_record(hit: Hit, root: Path) -> dict[str, object]:
    return {
        "path": str(root / hit.path),
        "title": hit.title,
        "score": round(hit.score, 4),
        "heading": hit.heading,
        "snippet": hit.snippet,
        "source": hit.source,
        "status": hit.status or "ok",
    }
