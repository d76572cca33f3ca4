"""This module reads a page's JSON-LD."""

import json
import re
from contextlib import suppress
from html import unescape
from typing import Any

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element, letters_of

MEDIA = re.compile(r"video|music|audio|Episode|SocialMediaPosting", re.IGNORECASE)
_WORK = re.compile(r"Article|Posting|Report|QAPage|Question|Recipe|Review|Episode|VideoObject|AudioObject")
_WRAPPING = re.compile(r"^[\s/*]*(?:<!\[CDATA\[|<!--)[\s/*]*")


class LinkedData:
    """LinkedData holds the records of the page's main `work`, of the `page` itself and of its `site`, or {}."""

    def __init__(self, root: Element, tab_title: str) -> None:
        records = [record for script in root.iter("script") for record in _records(script)]
        self._by_id = {str(record["@id"]): record for record in records if "@id" in record}
        works = [record for record in records if _WORK.search(str(record.get("@type")))]
        title = letters_of(tab_title)

        # An article wins over the video inside it, and the one in the tab's title over those that it suggests.
        def rank(work: dict[str, Any]) -> tuple[bool, bool]:
            headline = letters_of(self.text(work.get("headline") or work.get("name")))
            return bool(MEDIA.search(str(work["@type"]))), not headline or headline not in title

        self.work: dict[str, Any] = min(works, key=rank, default={})
        self.page, self.site = (
            next((record for record in records if kind in str(record.get("@type"))), {})
            for kind in ("WebPage", "WebSite")
        )

    def text(self, value: Any) -> str:
        return ", ".join(self.texts(value))

    def texts(self, value: Any) -> list[str]:
        """Return the texts of a value: a string, a record with a name, a reference to one, or a list of these."""
        items = value if isinstance(value, list) else [value]
        names = [self._name(item) if isinstance(item, dict) else item for item in items]
        return [dom.without_controls(unescape(name).strip()) for name in names if isinstance(name, str)]

    def _name(self, record: dict[str, Any]) -> Any:
        return record.get("name") or self._by_id.get(str(record.get("@id")), {}).get("name")


def _records(script: Element) -> list[dict[str, Any]]:
    if script.get("type") == "application/ld+json":
        with suppress(ValueError, RecursionError):
            data = json.JSONDecoder(strict=False).raw_decode(_WRAPPING.sub("", script.text or "").lstrip())[0]
            data = data.get("@graph", data) if isinstance(data, dict) else data
            return [each for each in (data if isinstance(data, list) else [data]) if isinstance(each, dict)]
    return []
