"""YAML front matter, read as text and edited one key at a time so that every other byte stays."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import yaml

from kbtray.text.folding import printable

Value = str | list[str]

NEWLINE = re.compile(r"\r\n|\n|\r(?!\n)")
_BLOCK = re.compile(
    rf"---[ \t]*(?:{NEWLINE.pattern})((?:.*?[\r\n])??)(?:---|\.\.\.)[ \t]*(?:{NEWLINE.pattern}|\Z)", re.DOTALL
)
_YAML_LINES = re.compile("[^\r\n\x85\u2028\u2029]*(?:\r\n|[\r\n\x85\u2028\u2029])")
_NULLS = ("~", "null", "Null", "NULL")


class Verbatim(str):
    """A key with its value as YAML text, carried from one note to another."""


class BrokenFrontMatterError(ValueError):
    pass


@dataclass(frozen=True)
class FrontMatter:
    """Values are strings as written, so `title: 2024` and `tags: [no]` mean what they say.

    Anything nested, such as an unquoted `[[link]]`, is read as the list of the strings in it.
    """

    text: str = ""
    values: dict[str, Value] = field(default_factory=dict)
    spans: dict[str, slice] = field(default_factory=dict)  # the lines of each key
    is_broken: bool = False

    def verbatim(self, key: str) -> Verbatim:
        return Verbatim("".join(_YAML_LINES.findall(self.text)[self.spans[key]]))

    def edited(self, changes: Mapping[str, object], newline: str) -> str:
        """The text with these keys set. None removes a key."""
        if self.is_broken:
            raise BrokenFrontMatterError
        lines = _YAML_LINES.findall(self.text)
        for key, value in changes.items():
            written = "" if value is None else NEWLINE.sub(newline, _dump(key, value))
            if span := self.spans.get(key):
                lines[span] = [written] + [""] * (span.stop - span.start - 1)
            else:
                lines.append(written)
        result = parse("".join(lines))
        # YAML has layouts, such as one {mapping} on one line, in which a key is not one run of lines.
        others_changed = any(result.values.get(k) != v for k, v in self.values.items() if k not in changes)
        missed = any((key in result.spans) == (value is None) for key, value in changes.items())
        if result.is_broken or others_changed or missed:
            raise BrokenFrontMatterError
        return result.text


def split(text: str) -> tuple[FrontMatter, int, int]:
    """The front matter, the offset of its text, and the offset at which the body starts."""
    block = _BLOCK.match(text)
    return (parse(block[1]), block.start(1), block.end()) if block else (FrontMatter(), 0, 0)


def parse(text: str) -> FrontMatter:
    try:
        return FrontMatter(text, *_read_events(text))
    except (yaml.YAMLError, BrokenFrontMatterError):
        return FrontMatter(text, is_broken=True)


def _read_events(text: str) -> tuple[dict[str, Value], dict[str, slice]]:
    # Events rather than a loaded tree: they carry positions, and no nesting or alias can blow them up.
    values: dict[str, Value] = {}
    spans: dict[str, slice] = {}
    depth, key, first_line, last_line = 0, None, 0, 0
    for event in _events(text):
        is_scalar = isinstance(event, yaml.ScalarEvent)
        start, end = event.start_mark, event.end_mark
        if depth == 0 and isinstance(event, yaml.ScalarEvent | yaml.SequenceStartEvent):
            raise BrokenFrontMatterError
        if is_scalar or end.index > start.index:  # the end of a block is marked at the next key
            last_line = end.line + bool(end.column)
        if depth == 1 and key is None and is_scalar:
            key, first_line = event.value, start.line
            continue
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
            if depth == 2 and key:
                values[key] = []
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        elif is_scalar and key:
            scalar = "" if not event.style and event.value in _NULLS else event.value
            if depth == 1:
                values[key] = scalar
            elif scalar and isinstance(items := values.get(key), list):
                items.append(scalar)
        if depth == 1 and key is not None:
            spans[key], key = slice(first_line, last_line), None
    return values, spans


def _events(text: str) -> Iterator[Any]:
    """The parser alone does not notice an alias that has lost its anchor."""
    anchors = set()
    for event in yaml.parse(text, yaml.CBaseLoader):
        if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
            raise BrokenFrontMatterError
        anchors.add(getattr(event, "anchor", None))
        yield event


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.Node:
        text = printable(text)
        # Kept on one line, where it cannot end the block; and quoted if YAML 1.2 could read a number.
        quoted = len(text.splitlines()) > 1 or text != text.strip() or re.fullmatch(r"[-+.\deEo]+", text)
        return self.represent_scalar("tag:yaml.org,2002:str", text, style='"' if quoted else None)

    def represent_items(self, items: list[object]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=True)

    def represent_time(self, time: datetime) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:timestamp", time.isoformat(timespec="seconds"))


_Dumper.add_multi_representer(str, lambda dumper, text: dumper.represent_text(str(text)))
_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(list, _Dumper.represent_items)
_Dumper.add_representer(datetime, _Dumper.represent_time)


def _dump(key: str, value: object) -> str:
    if isinstance(value, Verbatim):
        return value
    return yaml.dump({key: value}, Dumper=_Dumper, allow_unicode=True, width=1 << 30)
