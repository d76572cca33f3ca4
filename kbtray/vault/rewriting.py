"""This module changes front matter one key at a time.

All other bytes stay, and so do the comments on the key's lines.
"""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

import yaml

from kbtray.core.i18n import tr
from kbtray.text.folding import printable
from kbtray.vault.front_matter import NEWLINE, FrontMatter, Value, parse
from kbtray.vault.key_order import key_above, rank_of

_LIST_ENTRY = re.compile(r"( *)-(?:\s|$)")


class Verbatim(str):
    """A Verbatim is a key with its value as YAML text, which is copied unchanged from one note to another."""


class FrontMatterError(ValueError):
    """A note's front matter cannot be edited without losing some of it. The message says why."""


def check_valid(front: FrontMatter) -> None:
    if front.is_broken:
        raise FrontMatterError(tr("It is not valid YAML at line {line}.", line=front.broken_line))


def rewritten(
    front: FrontMatter, changes: Mapping[str, object], comments: Sequence[str], newline: str
) -> str:
    """Return the front matter with these keys set, and with these comments if it lacks them. None removes a key."""
    check_valid(front)
    lines, old_comments = front.lines, comments_by_line(front)
    first_key = next(iter(front.spans.values()), None)
    indent = _indent_of(lines[first_key.start]) if first_key else ""
    inserted: list[tuple[int, int, str]] = []  # each new key's rank, the line above it, and its text
    for key, value in changes.items():
        if key in front.mappings:
            raise FrontMatterError(tr("“{key}” holds keys of its own.", key=key))
        if not (span := front.spans.get(key)):
            written = _whole_key(key, value, [], indent, newline)
            if above := key_above(front.spans, key):
                inserted.append((rank_of(key), front.spans[above].stop - 1, written))
            else:
                lines.append(written)
            continue
        written = _block_list(front, key, value, old_comments, newline)
        written = written or _whole_key(key, value, old_comments[span], indent, newline)
        lines[span] = [written] + [""] * (span.stop - span.start - 1)
    for _, line_above, written in sorted(inserted):
        lines[line_above] += written
    text = "".join(lines)
    if text and not text.endswith(("\n", "\r")):  # `---` closes nothing after YAML's rarer line breaks.
        text += newline
    text += "".join(comment + newline for comment in dict.fromkeys(comments) if comment not in text)
    _check_result(front, parse(text), changes)
    return text


def comments_by_line(front: FrontMatter) -> list[str]:
    """Return, for each line, the text that is no part of a value, written as a comment. Most lines have none."""
    lines = front.lines
    if not re.search("[#&*!]", front.text):
        return [""] * len(lines)
    for token in yaml.scan(front.as_yaml, yaml.CBaseLoader):
        if isinstance(token, yaml.ScalarToken):
            start, end = token.start_mark, token.end_mark
            assert start and end
            # The first line of a block of text holds only its `|` or `>`, and perhaps a comment.
            first = start.line + (token.style in ("|", ">"))
            for number in range(first, min(end.line + 1, len(lines))):
                line = lines[number]
                left = start.column if number == start.line else 0
                right = end.column if number == end.line else len(line)
                lines[number] = line[:left] + " " * (right - left) + line[right:]
    return [_as_comment(line) for line in lines]


def as_read(value: object) -> Value:
    """Return what reading a key gives once it has been set to this value."""
    return next(iter(parse(_dump("key", value)).values.values()), "")


def _as_comment(outside_values: str) -> str:
    """Return a line's comment. Anchors, aliases and type tags join it, since somebody chose their names."""
    syntax, mark, comment = outside_values.partition("#")
    names = re.findall(r"[&*!][^\s,\[\]{}]+", syntax)
    return " ".join([*(["#", *names] if names else []), mark + comment]).strip()


def _whole_key(key: str, value: object, comments: Sequence[str], indent: str, newline: str) -> str:
    """Return the key written anew, with the comments that its old lines had."""
    written = "" if value is None else _dump(key, value)
    # A comment that has become part of the text need not be there twice.
    kept = [each for each in comments if each and not (isinstance(value, str) and each in value)]
    # A comment such as `#42 first` is the end of the old sentence. On the same line it would seem to end the new one.
    is_misleading = isinstance(value, str) and bool(kept) and not kept[0].startswith("# ")
    if kept and written.count("\n") == 1 and not (is_misleading or isinstance(value, Verbatim)):
        written = f"{written.rstrip()} {kept.pop(0)}\n"
    lines = [*NEWLINE.split(written)[:-1], *kept]
    return "".join(f"{indent}{line}{newline}" for line in lines)


def _block_list(front: FrontMatter, key: str, value: object, comments: Sequence[str], newline: str) -> str:
    """Return a list that has one item to a line, keeping the lines of the items that stay.

    The result is empty if the key holds no such list, or if the new value cannot be written in this way.
    """
    if not (isinstance(value, list) and value and isinstance(front.values[key], list)):
        return ""
    lines, span = front.lines, front.spans[key]
    numbers = range(span.start + 1, span.stop)
    entries = {number: entry[1] for number in numbers if (entry := _LIST_ENTRY.match(lines[number]))}
    if not entries:
        return ""
    indent = next(iter(entries.values()))
    starts = [number for number in entries if entries[number] == indent]
    written, present = lines[span.start : starts[0]], []
    for start, stop in zip(starts, [*starts[1:], span.stop], strict=True):
        items = parse("".join(["key:\n", *lines[start:stop]])).items("key")
        if all(item in value for item in items) and (items or any(comments[start:stop])):
            written += lines[start:stop]
            present += items
        else:
            written += [f"{indent}{comment}{newline}" for comment in comments[start:stop] if comment]
    added = [_dump("key", item).removeprefix("key: ").rstrip() for item in value if item not in present]
    text = "".join([*written, *(f"{indent}- {item}{newline}" for item in added)])
    return text if parse(text).values.get(key) == value else ""


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]


def _check_result(before: FrontMatter, after: FrontMatter, changes: Mapping[str, object]) -> None:
    """Raise unless just the wanted keys changed. In some layouts, such as `{a: 1, b: 2}`, keys share their lines."""
    others_changed = any(after.values.get(k) != v for k, v in before.values.items() if k not in changes)
    missed = any((key in after.spans) == (value is None) for key, value in changes.items())
    if after.is_broken or others_changed or missed:
        keys = ", ".join(key for key in changes if key in before.spans) or ", ".join(changes)
        cause = tr(
            "“{key}” is repeated, shares a line with another key, or is tied to one by an alias.", key=keys
        )
        raise FrontMatterError(cause)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.Node:
        """Quote a text if need be, to keep it on one line and to stop YAML 1.2 from reading it as a number."""
        text = printable(text)
        quoted = len(text.splitlines()) > 1 or text != text.strip() or re.fullmatch(r"[-+.\deEo]+", text)
        style = '"' if quoted or "<%" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=style)

    def represent_items(self, items: list[object]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=True)

    def represent_time(self, time: datetime) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:timestamp", time.isoformat(timespec="seconds"))


_Dumper.add_multi_representer(str, lambda dumper, text: dumper.represent_text(str(text)))
_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(list, _Dumper.represent_items)
_Dumper.add_representer(datetime, _Dumper.represent_time)


def _dump(key: str, value: object) -> str:
    """Return a key and its value as YAML, with `<%` escaped, since Obsidian's Templater runs whatever follows that."""
    if isinstance(value, Verbatim):
        return str(value)
    return yaml.dump({key: value}, Dumper=_Dumper, allow_unicode=True, width=1 << 30).replace("<%", "<\\x25")
