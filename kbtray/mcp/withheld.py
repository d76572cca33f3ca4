"""This module tells an assistant how many notes the settings withhold, or it would take the vault for empty.

The number is of the whole vault, whatever was asked. A number for each query would let an assistant test, word by
word, what the withheld notes say.
"""

from kbtray.app import App
from kbtray.index.search.visible import visibility_filters


def notice(app: App) -> dict[str, object]:
    """Return the fields that say how many notes are withheld, and which settings would let them be read."""
    searcher, settings = app.indexer.searcher, app.settings.mcp
    count = searcher.count_passing([]) - searcher.count_passing(visibility_filters(settings))
    if not count:
        return {"withheld": 0}
    switched_off = [
        f"mcp.{name}" for name in ("send_own_files", "send_private") if not getattr(settings, name)
    ]
    return {
        "withheld": count,
        "withheld_hint": f"The user's settings withhold {count} of the vault's notes from you, whatever the query. "
        "They were not searched, so the vault may have more on this subject. "
        f"The user can allow them with {' and '.join(switched_off)}.",
    }
