"""This module turns a block's inline elements into runs, which are stretches of text with one style and link."""

from collections.abc import Callable, Iterator
from urllib.parse import unquote

from kbtray.feishu.api.shapes import Json, listed, local_time, part, whole_number
from kbtray.feishu.mirror.model import Run
from kbtray.text.folding import printable

_STYLES = ("bold", "italic", "strikethrough", "underline", "inline_code")
_DAY = 86400


def clean(value: object) -> str:
    """Return any value of Feishu's as printable text with plain newlines. None gives ""."""
    return printable("\n".join(f"{value}\n".splitlines())) if value is not None else ""


def address(value: object) -> str:
    """Return a link's address as a browser needs it.

    WORKAROUND: Feishu percent-encodes most addresses as a whole, even their "://", but not all of them.
    """
    text = clean(value).strip()
    return text if "://" in text else printable(unquote(text))


def runs_of(payload: Json, name_of: Callable[[str], str]) -> list[Run]:
    """Return the runs of a block's payload. `name_of` gives the name for the id of a person who is mentioned."""
    elements = listed(payload.get("elements") or part(payload, "content").get("elements"))
    return [run for element in elements for run in _runs(part(element), name_of) if run.text or run.link]


def _runs(element: Json, name_of: Callable[[str], str]) -> Iterator[Run]:
    kinds = {kind: fields for kind, fields in element.items() if isinstance(fields, dict)}
    for kind, fields in kinds.items():
        if not fields and any(kinds.values()):  # An empty key beside a filled one is not an element.
            continue
        style = part(fields, "text_element_style")
        styles = tuple(name for name in _STYLES if style.get(name))
        link = address(part(style, "link").get("url") or fields.get("url"))
        text = clean(fields.get("content") or fields.get("title"))
        match kind:
            case "text_run":
                yield Run(text, styles=styles, link=link)
            case "equation":
                yield Run(text.strip(), "equation", link=link)
            case "mention_user":
                user = clean(fields.get("user_id"))
                yield Run(f"@{clean(name_of(user))}", "user", styles, link, user)
            case "reminder":
                due = whole_number(fields.get("expire_time")) // 1000
                is_day = bool(fields.get("is_whole_day"))
                shown = local_time(due).strftime("%Y-%m-%d" if is_day else "%Y-%m-%d %H:%M")
                overdue_at = due + _DAY if is_day else due
                yield Run(f"⏰ {shown}", "reminder", styles, link, str(overdue_at))
            case "file" if fields.get("file_token"):
                yield Run("📎", "file", value=clean(fields["file_token"]))
            case _ if text or link:
                yield Run(text or link, styles=styles, link=link)
            case _:
                yield Run("\ufffc", "unknown")
