"""This module finds what is still to be done or answered in a note."""

import re
from collections.abc import Iterator

from kbtray.recall.summaries.gist import whole_sentences, width
from kbtray.text.markdown import prose
from kbtray.vault.note import Note

_ENOUGH_TEXT = 200_000
_LONGEST = 400
_BOX = re.compile(r"^([ \t>]*(?:[-*+]|\d+[.)]) +)\[([ xX-])\] +", re.MULTILINE)
_STRUCK = re.compile(r"~~[^~\n]+~~")
_OPEN, _DONE = "\ue000", "\ue001"  # These stand for a tick box while the markup is removed.
_LABELLED = re.compile(
    r"^[\[【]?(?:TODO|FIXME|待办|下一步|(?i:to-?do|action item|next step))[\]】:：]|^TODO\b"
)
_INTENDED = re.compile(
    r"待办|记得(?!.*[了过][，。]?)|别忘|回头|有空|试试|试一下|下周|明天|需要(?:再|确认|跟进)|跟进"
    r"|\b(?:todo|need to|remember to|follow up|should try|try this)\b",
    re.IGNORECASE,
)
_UNSETTLED = re.compile(
    r"尚[不未](?:清楚|明确|确定|可知|解决)|尚无定论|仍?有待|[仍尚]待|悬而未决|不得而知|未知数|待(?:确认|讨论|验证)|待定(?![义系])"
    r"|\b(?:(?:remains?|still|is|was|it['’]s) (?:unclear|unknown|unresolved|uncertain)|open question|remains to be seen"
    r"|not (?:yet|immediately) (?:clear|known)|yet to be (?:decided|determined)|TBD)\b",
    re.IGNORECASE,
)


def todos(note: Note) -> Iterator[str]:
    """Yield the unticked boxes, the lines labelled as to-dos, and what the user or a colleague means to do."""
    for line, is_own in _lines(note):
        if line.startswith(_OPEN) or (_LABELLED.search(line) and width(_LABELLED.sub("", line)) > 3):
            yield line.removeprefix(_OPEN)[:_LONGEST]
        elif is_own:
            yield from (each for each in filter(_INTENDED.search, _sentences(line)) if not _is_question(each))


def questions(note: Note) -> Iterator[str]:
    """Yield the open questions. In an article a question mark is not enough, since it goes on to answer its own."""
    for line, is_own in _lines(note):
        if not line.startswith(_OPEN) and not _LABELLED.search(line):
            yield from (each for each in _sentences(line) if _is_question(each, is_own=is_own))


def _is_question(sentence: str, *, is_own: bool = True) -> bool:
    return bool(_UNSETTLED.search(sentence)) or (is_own and sentence.endswith(("?", "？")))


def _lines(note: Note) -> Iterator[tuple[str, bool]]:
    """Yield each line that has not been ticked or struck out, with whether the user or a colleague wrote it."""
    yield from ((line, True) for line in note.get("remark").splitlines())
    yield from ((line, True) for each in note.highlights for line in each.comment.splitlines())
    body = note.bare_body[:_ENOUGH_TEXT]
    body = _BOX.sub(lambda box: box[1] + (_OPEN if box[2] == " " else _DONE), body)
    body = re.sub(r"^#+ .*", "", _STRUCK.sub(_DONE, body), flags=re.MULTILINE)
    is_own = note.kind in ("", "feishu_message", "feishu_doc") or (note.kind == "text" and not note.source)
    lines = prose(body).split("\n")
    yield from ((line, is_own) for line in lines if _DONE not in line and _OPEN not in line[1:])


def _sentences(line: str) -> list[str]:
    sentences = (line[start:end] for start, end in whole_sentences(line))
    return [each for each in sentences if 8 <= width(each) <= _LONGEST]
