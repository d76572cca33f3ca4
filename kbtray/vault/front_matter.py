"""This module reads YAML front matter as the text that was typed. `rewriting.py` changes it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import yaml

Value = str | list[str]

NEWLINE = re.compile(r"\r\n|\n|\r(?!\n)")
_BLOCK = re.compile(
    rf"---[ \t]*(?:{NEWLINE.pattern})((?:.*?[\r\n])??)(?:---|\.\.\.)[ \t]*(?:{NEWLINE.pattern}|\Z)", re.DOTALL
)
_YAML_LINES = re.compile("[^\r\n\x85\u2028\u2029]*(?:\r\n|[\r\n\x85\u2028\u2029])")
_NULLS = ("~", "null", "Null", "NULL")
_WIKI_LINK = re.compile(r"\[\[[^\[\]]+\]\]")
_ITEM = re.compile(r"(?:\[\[[^\[\]]*\]\]|[^,])+")
_BRACKET, _HASH = "\ue000", "\ue001"
_STOOD_FOR = str.maketrans({_BRACKET: "[", _HASH: "#"})
_VALUE_START = r"(?m)^([^\r\n#:]*: +| *- +)"
_TEXT_AFTER_LINK = re.compile(rf"{_VALUE_START}\[(?=\[[^\[\]\r\n]+\]\][ \t]*+[^\s#])")
_LIST_OF_HASHTAGS = re.compile(rf"{_VALUE_START}(\[[^\[\]\r\n]*\])")
_NOT_PRIVATE = ("false", "no", "off", "0")
_LONGEST_ALIAS = 1_000  # An alias gives at most this many items, or each line could double a list.


class _MistakeError(yaml.MarkedYAMLError):
    """The text is valid to YAML's parser, but it is not a set of keys with their values."""

    def __init__(self, event: Any) -> None:
        super().__init__(problem_mark=event.start_mark)


@dataclass(frozen=True)
class FrontMatter:
    """A FrontMatter holds a note's keys and values, and knows the lines on which each is written.

    Values are strings as written, so `title: 2024`, `tags: [no]` and `up: [[A note]]` mean what they say. A nested
    mapping is read as the list of the strings in it.
    """

    text: str = ""
    values: dict[str, Value] = field(default_factory=dict)
    spans: dict[str, slice] = field(default_factory=dict)  # the lines of each key
    mappings: set[str] = field(default_factory=set)  # the keys that hold a nested mapping
    repeated: list[slice] = field(default_factory=list)  # the lines of keys that come again further down
    as_yaml: str = ""  # the text with any stand-ins, which has the same length
    broken_line: int = 0  # counted from the opening `---`, which is line 1

    @property
    def is_broken(self) -> bool:
        return bool(self.broken_line)

    @property
    def lines(self) -> list[str]:
        return _YAML_LINES.findall(self.text)

    @property
    def private_keys(self) -> list[str]:
        """Return the keys that say whether the note is private, in any mix of capitals."""
        return [key for key in self.values if key.lower() == "private" and self.get(key)]

    @property
    def is_private(self) -> bool:
        """Return whether the note is marked private.

        Anything but a plain no counts, so a typo cannot make it public.
        """
        if self.is_broken:
            return "private" in self.text.lower()
        return any(self.get(key).lower() not in _NOT_PRIVATE for key in self.private_keys)

    def get(self, key: str) -> str:
        """Return the value as one string, with commas between a list's items. A missing key gives an empty one."""
        value = self.values.get(key, "")
        return value if isinstance(value, str) else ", ".join(value)

    def items(self, key: str) -> list[str]:
        """Return the value as a list. A string is split at its commas."""
        value = self.values.get(key, [])
        if isinstance(value, list):
            return value
        return [item.strip() for item in _ITEM.findall(value) if item.strip()]

    def source_of(self, key: str) -> str:
        """Return the key and its value as they are written, with any comments on their lines."""
        return "".join(self.lines[self.spans[key]])

    def as_typed(self, key: str) -> str:
        """Return the value with any end that YAML takes for a comment, as it does in `remark: see PR #42 first`."""
        text, first_line = self.get(key), self.lines[self.spans[key]][0] if key in self.spans else ""
        whole = re.search(rf":[ \t]*({re.escape(text)}[ \t]+#[^\s#].*)", first_line)
        return whole[1].strip() if whole else text


def split(text: str) -> tuple[FrontMatter, int, int]:
    """Return a note's front matter, the offset of the front matter's text, and the offset of the body."""
    block = _BLOCK.match(text)
    return (parse(block[1]), block.start(1), block.end()) if block else (FrontMatter(), 0, 0)


def parse(text: str) -> FrontMatter:
    """Read the text between the two `---` lines. A mistake in it raises nothing, and is reported in `broken_line`."""
    with suppress(yaml.YAMLError):
        return _Reader(text, text).read()
    try:
        return _Reader(text, _with_stand_ins(text)).read()
    except yaml.YAMLError as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        problem = getattr(error, "problem_mark", None)
        # An unclosed quote or bracket is only noticed at the end, and is to be found where it opens.
        if problem and problem.line < len(_YAML_LINES.findall(text)):
            mark = problem
        return FrontMatter(text, broken_line=(mark.line if mark else 0) + 2)


def _with_stand_ins(text: str) -> str:
    """Make `up: [[A]], [[B]]` and `tags: [#a, #b]` valid YAML, since people do write them.

    Private-use characters stand in for the first bracket and the hashes, and the reader turns them back.
    """
    text = _TEXT_AFTER_LINK.sub(rf"\1{_BRACKET}", text)
    return _LIST_OF_HASHTAGS.sub(lambda match: match[1] + re.sub(r"#(?=\S)", _HASH, match[2]), text)


class _Reader:
    """A _Reader works from YAML's events, which carry their positions and cannot overflow the stack."""

    def __init__(self, text: str, as_yaml: str) -> None:
        self._front = FrontMatter(text, as_yaml=as_yaml)
        self._events: Iterator[Any] = yaml.parse(as_yaml, yaml.CBaseLoader)
        self._anchors: dict[str, Value] = {}
        self._last_line = 0
        self._lines: list[str] = []

    def read(self) -> FrontMatter:
        for event in self._events:
            if isinstance(event, yaml.MappingStartEvent):
                self._read_keys()
            elif isinstance(event, yaml.NodeEvent):
                raise _MistakeError(event)
        return self._front

    def _read_keys(self) -> None:
        while not isinstance(start := self._next(), yaml.MappingEndEvent):
            self._value(start)
            value = self._value(value_start := self._next())
            if isinstance(start, yaml.ScalarEvent):
                key = start.value
                if key in self._front.spans:
                    self._front.repeated.append(self._front.spans[key])
                self._front.values[key] = value
                self._front.spans[key] = slice(start.start_mark.line, self._last_line)  # type: ignore[union-attr]
                if isinstance(value_start, yaml.MappingStartEvent):
                    self._front.mappings.add(key)

    def _next(self) -> Any:
        """Return the next event, and note its last line. The end of a block is ignored, as it lies at the next key."""
        event = next(self._events)
        start, end = event.start_mark, event.end_mark
        if isinstance(event, yaml.ScalarEvent) or end.index > start.index:
            self._last_line = end.line + bool(end.column)
        return event

    def _value(self, start: Any) -> Value:
        if isinstance(start, yaml.AliasEvent):
            if start.anchor not in self._anchors:
                raise _MistakeError(start)
            return self._anchors[start.anchor]
        if isinstance(start, yaml.ScalarEvent):
            value: Value = "" if not start.style and start.value in _NULLS else start.value
            if self._front.as_yaml != self._front.text:
                value = str(value).translate(_STOOD_FOR)
        else:
            value = self._collection(start)
        if start.anchor:
            self._anchors[start.anchor] = value if isinstance(value, str) else value[:_LONGEST_ALIAS]
        return value

    def _collection(self, start: Any) -> Value:
        """Return the strings in a list or mapping, however deep. YAML sees `[[a link]]` as a list in a list."""
        strings: list[str] = []
        opened = [(start, 0)]
        while opened:
            event = self._next()
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event, len(strings)))
                if event.anchor:
                    self._anchors[event.anchor] = ""
            elif isinstance(event, yaml.CollectionEndEvent):
                opening, first = opened.pop()
                if link := self._wiki_link(opening.start_mark, event.end_mark):
                    if not opened:
                        return link
                    strings[first:] = [link]
            elif value := self._value(event):
                strings += [value] if isinstance(value, str) else value
        return strings

    def _wiki_link(self, start: Any, end: Any) -> str:
        if start.line != end.line or "[[" not in self._front.text:
            return ""
        self._lines = self._lines or self._front.lines
        line = "".join(self._lines[start.line : start.line + 1])
        link = _WIKI_LINK.fullmatch(line, start.column, end.column)
        return link[0] if link else ""
