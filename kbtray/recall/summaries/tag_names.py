"""This module reads a tag's name: whether it could name a subject, and how a note mentions it."""

import re

from kbtray.index.semantic.records import is_chinese
from kbtray.recall.summaries.gist import Gist
from kbtray.text.folding import fold

_TITLED_USES, _UNTITLED_USES = 2, 5
# These tags say what to do with a note, what kind it is or where it came from.
_NO_SUBJECT = re.compile(
    r"[待未已必想在要][读看办做写学听]完?|[待未已](?:整理|处理|完成|分类|归档|阅读|学习|复习)|稍后.*|收件箱|收藏|归档|草稿|临时|星标|精华"
    r"|重要|灵感|摘录|剪藏|转载|文章|笔记|日记|资料|参考|网页|视频|其他|杂项|状态|类型|来源|公众号|知乎|[中英]文"
    r"|to[-_]?(?:do|read|watch|review|process|sort)|(?:read|watch)[-_]?(?:it[-_]?)?later|later|(?:un)?read|reading(?:[-_]list)?"
    r"|inbox|done|doing|wip|drafts?|archived?|important|star(?:red)?|fav(?:ou?rite)?s?|clip(?:ping)?s?|bookmarks?"
    r"|articles?|notes?|links?|videos?|ideas?|references?|misc|daily|status|type|source"
)
_NO_WORD = re.compile(r"[\W\d_年月日q]*")  # It is a date, a number or a picture.


def leaf_of(tag: str) -> str:
    """Return the last level of a nested tag, folded."""
    return fold(tag).rpartition("/")[2]


def may_name_a_subject(tag: str) -> bool:
    """Return False for a tag such as 待读, `status/new` or `2026-03`."""
    leaf, top = leaf_of(tag), fold(tag).partition("/")[0]
    is_state = top in ("status", "type", "source", "状态", "类型", "来源")
    return not (is_state or _NO_SUBJECT.fullmatch(leaf) or _NO_WORD.fullmatch(leaf))


class Mentions:
    """Mentions finds the names of tags in one note."""

    def __init__(self, gist: Gist) -> None:
        self._title, self._text = fold(gist.note.title), fold(gist.text)
        self.is_chinese = is_chinese(gist.text)
        self._main_topic = fold(gist.topics[0].text) if gist.topics else ""
        self._topics = fold(" | ".join(topic.text for topic in gist.topics))

    def count(self, tag: str) -> int:
        return uses_in(tag, self._text) + uses_in(tag, self._title)

    def would_translate(self, tag: str) -> bool:
        """Return whether the note would have another word for the tag. Chinese keeps names such as React."""
        name = tag.rpartition("/")[2]
        return name.islower() and name.isascii() if self.is_chinese else is_chinese(name)

    def is_main_topic(self, tag: str) -> bool:
        """Return whether the note is plainly about what the tag names, whatever other notes carry it."""
        if not uses_in(tag, self._topics):
            return False
        if uses_in(tag, self._title):
            return uses_in(tag, self._text) >= _TITLED_USES
        return bool(uses_in(tag, self._main_topic)) and uses_in(tag, self._text) >= _UNTITLED_USES


def uses_in(tag: str, folded: str) -> int:
    """Count the uses of a tag's name, in the singular or the plural, with spaces or hyphens between its words."""
    name = leaf_of(tag)
    parts = re.split("[-_]", name.removesuffix("s") if len(name) > 4 else name)
    if len(name) < 2 or parts[0] not in folded:
        return 0
    return len(re.findall(rf"(?<![a-z#]){'[-_ .]?'.join(map(re.escape, parts))}s?(?![a-z])", folded))
