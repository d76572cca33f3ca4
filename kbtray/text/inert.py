"""This module keeps other people's text from running, or from becoming tags and fields, in Obsidian and its plug-ins.

A backslash does it wherever it can. Code has no escapes, and some plug-ins read the rendered page, from which
backslashes have gone. There a word joiner does it, which has no width and which search ignores.
"""

import re

_JOINER = "\N{WORD JOINER}"
# A fence may follow the marks of quotations, list items and footnotes.
FENCE = r"(?P<margin>(?:[ \t>]|[-*+] |\d{1,9}[.)] |\[\^\w{1,40}\]: )*+)(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)"
FORMULA = r"\$\$(?:\\[^`]|[^$`\\]){1,5000}+\$\$|\$(?=\S)(?:\\[^`]|[^$`\\\n]){1,2000}+(?<=\S)\$(?!\d)"

_MAY_BE_LIVE = re.compile(r"#|%|=|`|:\\?:|~~~")
# The long patterns below open with a look at one character, which spares `re` from trying every branch everywhere.
# These are the parts of Markdown in which a backslash would show. An escape is matched so that it opens none.
_NOT_PROSE = re.compile(
    r"(?=[`$\\h]|^|(?<=\())(?:"
    rf"^{FENCE}(?P<label>.*)(?P<block>(?s:.*?))(?P<closing>^[ \t>]*+(?P=fence)[`~]*+[ \t\r]*$|\Z)"
    r"|(?P<ticks>`++)"
    r"(?P<span>(?:[^`\n]++|\n(?![ \t>]*+(?:[-*+#|~`\r\n]|\d+[.)]))|(?!(?P=ticks)(?!`))`++)++)(?P=ticks)"
    rf"|(?P<formula>{FORMULA})"
    r"|(?P<address>(?<=[^\\]\]\()(?:<[^<>`\n]*+>|[^\s()`\]]*+)\)|https?://[^\s<>`*|\[\]\\]++)"
    r"|(?P<prose>\\.|`++))",
    re.MULTILINE,
)

# Obsidian or a plug-in runs a block with one of these labels, or renders its content as Markdown.
_LIVE_LABEL = re.compile(
    r"\s*(?:(?:dataview|datacore|js-engine|meta-bind|templater|run-|ad-)\S*|\S+-runner"
    r"|dvjs|query|base|tasks|todoist|tracker|button|chart|chartsview|dynamic-embed|expander|tabs|col|col-md)"
    r"(?![\w-])",
    re.IGNORECASE,
)
# Dataview evaluates any code, a whole block too, that starts with `=` or `$=`. The others are Meta Bind's.
# No query can start as the operators `==`, `=>` and `=~` do.
_QUERY = r"(?=(?:\$=|=(?![=>~]))\s*\S|(?:INPUT|VIEW|BUTTON)\[)"
_QUERY_IN_CODE = re.compile(rf"\A[\s\ufeff]*+{_QUERY}")
_QUERY_IN_QUOTED_CODE = re.compile(rf"\A[\s\ufeff>]*+{_QUERY}")

# Each match ends where a joiner goes. They are Templater's dynamic command `<%+`, Dataview's `[key:: value]` (a
# link's brackets are not rendered), and a query in code that is written as HTML or by indenting.
_LIVE_WHEN_RENDERED = re.compile(
    r"(?=[<&(\[]|^)(?:"
    r"(?:<|&lt;)(?=\\?%(?:\\?[-_])?[\s>]*+(?:\\?[*~])?\\?\+)"
    r"|(?:\(|\[(?!(?:\\.|[^\[\]\\]){0,200}+\]\(\Z))(?:[^()\[\]:\n]|:(?!\u2060?\\?:))++:(?=\\?:)"
    rf"|(?:<code\b[^<>]*+>\s*+|^(?=[ >]{{0,40}}(?: {{4}}|\t))[ \t>]++){_QUERY})",
    re.MULTILINE | re.IGNORECASE,
)
_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_ZERO_WIDTH = r"\xad\u200b\u200e\u200f\u2060\ufeff"
# A tag starts after white space or markup. It may hold anything but punctuation, and is not all digits.
_TAG_START = (
    rf"(?:(?<![^\s*_~|>\[\]){_ZERO_WIDTH}])|(?<===)|(?<=\\{_PUNCTUATION}))"
    rf"#(?=[0-9{_ZERO_WIDTH}]*+[^\s!-,.:-@\[-^`{{-~\u2000-\u206f\u2e00-\u2e7f])"
)
_LIVE_AS_WRITTEN = re.compile(rf"(?=[\\%:#])(?:(?P<escaped>\\.)|(?<=<)%|(?<=:):|(?P<tag>{_TAG_START}))")


def inert(markdown: str, *, keep_tags: bool = False) -> str:
    """Return Markdown that reads the same, with no command, query, field or tag. A second pass changes nothing."""
    if not _MAY_BE_LIVE.search(markdown):
        return markdown
    pieces, done = [], 0
    for match in _NOT_PROSE.finditer(markdown):
        if not match["prose"]:
            pieces += [_inert_prose(markdown[done : match.start()], keep_tags), _inert_literal(match)]
            done = match.end()
    return "".join([*pieces, _inert_prose(markdown[done:], keep_tags)])


def without_joiners(markdown: str) -> str:
    """Remove the word joiners again, for a reader that runs nothing and that may copy the code."""
    return markdown.replace(_JOINER, "")


def _inert_prose(prose: str, keep_tags: bool) -> str:
    def escaped(match: re.Match[str]) -> str:
        return match[0] if match["escaped"] or (match["tag"] and keep_tags) else f"\\{match[0]}"

    if not _MAY_BE_LIVE.search(prose):
        return prose
    return _LIVE_AS_WRITTEN.sub(escaped, _with_joiners(_LIVE_WHEN_RENDERED, prose))


def _inert_literal(match: re.Match[str]) -> str:
    """Make a block of code, a code span, a formula or an address inert."""
    if match["formula"]:
        return match[0].replace("<%", "< %")  # The space means nothing to TeX.
    if match["fence"]:
        label = "text" if _LIVE_LABEL.match(match["label"]) else match["label"]
        query = _QUERY_IN_QUOTED_CODE if ">" in match["margin"] else _QUERY_IN_CODE
        code = _with_joiners(query, match["block"])
        literal = match["margin"] + match["fence"] + label + code + match["closing"]
    elif match["ticks"]:
        literal = match["ticks"] + _with_joiners(_QUERY_IN_CODE, match["span"]) + match["ticks"]
    else:
        literal = match["address"]
    return literal.replace("<%", f"<{_JOINER}%")


def _with_joiners(places: re.Pattern[str], text: str) -> str:
    return places.sub(rf"\g<0>{_JOINER}", text)
