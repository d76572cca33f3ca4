"""This module turns what is typed into a question about tags into its answers, with completions."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from kbtray.text.completion import completions
from kbtray.text.folding import fold
from kbtray.ui.common.commands import Command

_TAG = re.compile(r"[^\s,，、]+")
_MOST_OFFERED = 30


def tag_offers(
    typed: str, known: Iterable[str], label: Callable[[str], str], answer: Callable[[list[str]], object]
) -> list[Command]:
    """Offer the tags exactly as they were typed, and then each known tag that the last of them could become.

    What was typed comes first, so that Enter never picks a tag that merely starts in the same way.
    """
    tags = [tag for tag in (each.lstrip("#") for each in _TAG.findall(typed)) if tag]
    offers = [Command(label(" ".join(f"#{tag}" for tag in tags)), partial(answer, tags))] if tags else []
    is_unfinished = bool(tags) and typed.endswith(tags[-1])
    finished, start = (tags[:-1], fold(tags[-1])) if is_unfinished else (tags, "")
    taken = set(map(fold, tags))
    for tag in completions(start, (tag for tag in known if fold(tag) not in taken))[:_MOST_OFFERED]:
        chosen = [*finished, tag]
        offers.append(Command(f"#{tag}", partial(answer, chosen), completion=" ".join([*chosen, ""])))
    return offers
