from collections.abc import Callable

from kbtray.context import Context
from kbtray.index.searcher import Searcher
from kbtray.part import Part


def recall_part(context: Context, searcher: Callable[[], Searcher]) -> Part:
    return Part()
