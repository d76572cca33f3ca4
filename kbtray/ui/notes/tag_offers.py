"""This module turns what is typed into a question about tags into its answers, with completions."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from kbtray.text.folding import fold
from kbtray.ui.common.commands import Command
from kbtray.ui.notes.palette import is_spelt_in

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
    fitting = [tag for tag in dict.fromkeys(known) if is_spelt_in(start, tag) and fold(tag) not in taken]
    for tag in sorted(fitting, key=lambda tag: not fold(tag).startswith(start))[:_MOST_OFFERED]:
        chosen = [*finished, tag]
        offers.append(Command(f"#{tag}", partial(answer, chosen), completion=" ".join([*chosen, ""])))
    return offers
