"""This module escapes the text of a converted page or document, with as few backslashes as will do.

People read and edit these notes as source, so `a * b` and `[1]` are left as they are. That is safe only because the
converter says where each piece stands, and itself deals with line breaks and table cells. Text that may land
anywhere goes through `markdown.escape` instead. Both end with `inert`.
"""

import re
import unicodedata
from urllib.parse import quote

from kbtray.text.inert import inert
from kbtray.text.mark_signs import without_openers

_INLINE_MARKUP = re.compile(
    r"""(?=[\\`*_<&\[(~%$]) (?:
      \\(?=[!-/:-@\[-`{-~]|\s*$) | `
    | (?<!\ )\* | \*(?!\ \S) | (?<=^\ )[*_]
    | (?<![^\W_])(?<!\ )_ | (?<!\ )_(?![^\W_]) | (?<=\ )_(?!\ \S)
    | <(?=[A-Za-z/!?]|[^\s<>@]{1,64}@|$)
    | &(?=\#?\w{1,32};)
    | \[(?=[\[^]|$) | (?<=\])\(
    | ~(?=~) | (?<=~)~ | %(?=%)
    | \$(?=\$|[^\s$](?:[^$]{0,1000}[^\s$])?\$(?!\d))
    )""",
    re.VERBOSE,
)
# Most text has none of these, and needs no closer look.
_SIGN = re.compile(r"[\\`*_<&\[\](~%$=#:]")
_BLOCK_MARKUP = re.compile(
    r"^ ?(?:\d{1,9}(?=[.)](?:[ \t]|$))|(?=>|#+(?:\s|$)|[-+*](?:[ \t]|$)|[:| ]*+[-=_][-=_:| ]*+$|\[[^\]]*\]:|\[[ xX!]))"
)
_UNSAFE_IN_ADDRESS = re.compile(r"[\s()<>\\`|\"]|&(?=#?\w+;)")

# Emphasis is first written with these stand-ins, since only the finished line shows what it borders on.
# They are control characters, which parsing has removed from the page.
STRONG, EMPHASIS, STRUCK = "\x01\x02", "\x03\x04", "\x05\x06"
# This stand-in goes around a code span, since two that touch would read as one with backticks inside.
CODE_EDGE = "\x0e"
_DELIMITERS = dict.fromkeys(STRONG, "**") | dict.fromkeys(EMPHASIS, "*") | dict.fromkeys(STRUCK, "~~")
_TOUCHING = re.compile("\x02\x01|\x04\x03|\x06\x05|\x01\x02|\x03\x04|\x05\x06")
# These patterns look back only after their first character, since `re` can then skip quickly to where that occurs.
_CROWDED = re.compile(
    r"[\x02\x04\x06](?:(?<=[\W_].)[\x02\x04\x06]*(?=[\x01\x03\x05])|(?=[\x01\x03\x05]+[\W_]))", re.DOTALL
)
_TILDE_BESIDE_STRUCK = re.compile(r"~(?:(?<=[\x05\x06]~)|(?<!\\~)(?= ?[\x05\x06]))")
_MOVABLE = r"(?:[^\w\x00-\x7f]|[ :,.;?'\"/])"
_OPENING = re.compile(rf"([\x01\x03\x05](?<=[^\W_].)[\x01\x03\x05]*)({_MOVABLE}*)(?=(.))", re.DOTALL)
_CLOSING = re.compile(rf"([\x02\x04\x06](?<=[^\W_].)[\x02\x04\x06]*)({_MOVABLE}*)(?=(.))", re.DOTALL)


def escape_text(
    text: str, *, starts_line: bool = False, in_brackets: bool = False, keep_tags: bool = False
) -> str:
    """Escape a piece of one line, so that it is not read as Markdown in the place where it will stand.

    `in_brackets` is for a link's label, and `keep_tags` lets a `#tag` stay one.
    """
    if has_signs := bool(_SIGN.search(text)):
        text = without_openers(_INLINE_MARKUP.sub(r"\\\g<0>", text))
    if has_signs and in_brackets:
        text = re.sub(r"(\\.)|[\[\]]", lambda match: match[1] or f"\\{match[0]}", text)
    if starts_line and (marker := _BLOCK_MARKUP.match(text)):
        text = f"{marker[0]}\\{text[marker.end() :]}"
    return inert(text, keep_tags=keep_tags) if has_signs else text


def escape_address(address: str) -> str:
    """Escape an address so that it can stand between the round brackets of a link."""
    return _UNSAFE_IN_ADDRESS.sub(lambda match: "&amp;" if match[0] == "&" else quote(match[0]), address)


def code_span(code: str) -> str:
    """Return one line of code as a span, between stand-ins that `write_emphasis` removes."""
    ticks = "`" * max([1, *(len(run) + 1 for run in re.findall("`+", code))])
    padding = " " if "`" in code else ""
    return f"{CODE_EDGE}{ticks}{padding}{code}{padding}{ticks}{CODE_EDGE}"


def write_emphasis(markdown: str) -> str:
    """Replace the stand-ins with delimiters that CommonMark accepts.

    It does not accept one between a letter and punctuation, as in `**注意：**正文`, so the punctuation moves out.
    """
    markdown = _TOUCHING.sub("", _TOUCHING.sub("", markdown))
    markdown = markdown.replace(CODE_EDGE * 2, " ").replace(CODE_EDGE, "")
    markdown = _TILDE_BESIDE_STRUCK.sub(r"\\~", _CROWDED.sub(r"\g<0> ", markdown))
    markdown = _OPENING.sub(_step_inwards, markdown)
    # Read backwards, a closing delimiter has the same rule as an opening one.
    markdown = _CLOSING.sub(_step_inwards, markdown[::-1])[::-1]
    markdown = _TOUCHING.sub("", markdown)
    for stand_in, delimiter in _DELIMITERS.items():
        markdown = markdown.replace(stand_in, delimiter)
    return markdown


def _step_inwards(match: re.Match[str]) -> str:
    """Move a delimiter past the punctuation that it touches, or else put a space outside it."""
    delimiters, punctuation, following = match.groups()
    is_mixed = len(delimiters) > 1 and any(stand_in in delimiters for stand_in in STRUCK)
    if is_mixed or unicodedata.category(following)[0] in "PS":
        # The bracket of a link or a code span cannot be moved outside the emphasis.
        return f" {delimiters}{punctuation}"
    return punctuation + delimiters
