"""This module resolves a Word document's styles, and counts its numbered paragraphs as Word does."""

import re
from dataclasses import dataclass, field

from kbtray.capture.files.readers.office.fonts import as_unicode
from kbtray.capture.files.readers.office.numerals import numeral
from kbtray.capture.files.readers.office.paragraphs import ListPlace
from kbtray.capture.files.readers.packages import Element, Part, attribute, is_on, number

Properties = dict[str, Element]  # by name, such as "b" or "numId"

_LEVELS = range(9)
_USUAL_STEP = 720  # how far each level is indented, in twentieths of a point
_TICK_BOXES = ("☐", "☑", "☒", "🗹", "🗷")


@dataclass(frozen=True)
class Style:
    """A Style holds what it inherits as well as what it sets itself."""

    names: tuple[str, ...] = ()  # its own, then those of the styles that it is based on, in lower case
    paragraph: Properties = field(default_factory=dict)
    run: Properties = field(default_factory=dict)


def properties_of(holder: Element | None) -> Properties:
    """Return the children of a `pPr` or an `rPr`. A list's id and its level are inherited apart."""
    found = {} if holder is None else {child.tag: child for child in holder}
    if "numPr" in found:
        found |= {child.tag: child for child in found["numPr"] if child.tag in ("numId", "ilvl")}
    if "rFonts" in found and not any(attribute(found["rFonts"], name) for name in ("ascii", "asciiTheme")):
        del found["rFonts"]
    return found


def left_indent(properties: Properties) -> int:
    return number(properties.get("ind"), "left") or number(properties.get("ind"), "start")


class Styles:
    """Styles looks up a document's styles by their ids."""

    def __init__(self, part: Part | None) -> None:
        definitions = part.root.findall("style") if part else []
        self._definitions = {attribute(each, "styleId"): each for each in reversed(definitions)}
        self._resolved = {"": Style()}
        usual = [each for each in definitions if attribute(each, "default") in ("1", "true")]
        holders = [*(each.find("rPr") for each in usual), part and part.root.find("docDefaults/*/rPr")]
        fonts = (attribute(properties_of(holder).get("rFonts"), "ascii") for holder in holders)
        self.usual_font = next(filter(None, fonts), "")

    def get(self, style_id: str) -> Style:
        if style_id not in self._resolved:
            # This stands for a style that is not defined, and ends a circle of styles that are based on each other.
            self._resolved[style_id] = Style((style_id.lower(),))
            if (definition := self._definitions.get(style_id)) is not None:
                base = self.get(attribute(definition.find("basedOn")))
                self._resolved[style_id] = Style(
                    (attribute(definition.find("name"), default=style_id).lower(), *base.names),
                    base.paragraph | properties_of(definition.find("pPr")),
                    base.run | properties_of(definition.find("rPr")),
                )
        return self._resolved[style_id]


@dataclass
class _List:
    levels: dict[int, Element]
    counts: dict[int, int]  # Lists with one definition share these, and so carry on from each other.
    restarts: dict[int, int]  # where each level starts when this list first uses it


class Numbering:
    """Numbering gives each numbered paragraph its label. It must be shown them in the document's order."""

    def __init__(self, part: Part | None) -> None:
        definitions = part.root.findall("abstractNum") if part else []
        by_id = {attribute(each, "abstractNumId"): each for each in definitions}
        by_style = {attribute(each.find("styleLink")): each for each in definitions}
        counts: dict[Element, dict[int, int]] = {}
        self._lists: dict[str, _List] = {}
        for each in part.root.findall("num") if part else []:
            if (definition := by_id.get(attribute(each.find("abstractNumId")))) is None:
                continue
            if style := attribute(definition.find("numStyleLink")):
                definition = by_style.get(style, definition)
            levels = [*definition.findall("lvl"), *each.findall("lvlOverride/lvl")]
            starts = each.findall("lvlOverride/startOverride")
            self._lists[attribute(each, "numId")] = _List(
                {number(level, "ilvl"): level for level in levels},
                counts.setdefault(definition, {}),
                {number(start.getparent(), "ilvl"): number(start) for start in starts},
            )

    def count(self, own: Properties, style: Style, style_id: str) -> ListPlace | None:
        """Count a paragraph, and return its place if it is in a list. `own` is what the paragraph itself sets."""
        properties = style.paragraph | own
        if not (found := self._lists.get(attribute(properties.get("numId")))):
            return None
        by_style = (key for key, level in found.levels.items() if attribute(level.find("pStyle")) == style_id)
        depth = number(properties.get("ilvl"), default=next(by_style, 0) if style_id else 0)
        if (level := found.levels.get(depth)) is None or depth not in _LEVELS:
            return ListPlace((depth + 1) * _USUAL_STEP)
        self._advance(found, depth)
        # Word nests separate lists by their indents alone. The level tells apart those that have the same indent.
        indents = (
            left_indent(properties_of(each.find("pPr"))) for key, each in found.levels.items() if key <= depth
        )
        place = (max(indents) or left_indent(style.paragraph) or (depth + 1) * _USUAL_STEP) + depth / len(
            _LEVELS
        )
        pattern = attribute(level.find("lvlText"), default=f"%{depth + 1}.")
        if attribute(level.find("numFmt")) == "bullet":
            bullet = as_unicode(pattern, attribute(level.find("rPr/rFonts"), "ascii"))
            return ListPlace(place, bullet if bullet in _TICK_BOXES else "", is_unmarked=bullet.isspace())
        label = re.sub(
            r"%([1-9])", lambda mark: self._numeral(found, int(mark[1]) - 1, level), pattern
        ).strip()
        return ListPlace(place, label, is_unmarked=not label)

    def _advance(self, found: _List, depth: int) -> None:
        for above in range(depth):
            found.counts.setdefault(above, self._start(found, above))
        following = found.counts[depth] + 1 if depth in found.counts else self._start(found, depth)
        found.counts[depth] = found.restarts.pop(depth, following)
        for below, level in found.levels.items():
            if depth < min(below, number(level.find("lvlRestart"), default=below)):
                found.counts.pop(below, None)

    def _start(self, found: _List, depth: int) -> int:
        return number(found.levels[depth].find("start"), default=1) if depth in found.levels else 1

    def _numeral(self, found: _List, depth: int, shown_in: Element) -> str:
        form = attribute(found.levels[depth].find("numFmt")) if depth in found.levels else ""
        if form in ("none", "bullet"):
            return ""
        count = found.counts.get(depth, self._start(found, depth))
        return numeral(count, "decimal" if is_on(shown_in.find("isLgl")) else form)
