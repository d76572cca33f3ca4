"""This module reads a Word document as it would be with its tracked changes accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from kbtray.capture.files.readers import web_archives
from kbtray.capture.files.readers.embedding import Pictures, gap
from kbtray.capture.files.readers.office.drawings import Drawings, comment_label
from kbtray.capture.files.readers.office.equations import to_mathml
from kbtray.capture.files.readers.office.fonts import as_unicode, is_monospace
from kbtray.capture.files.readers.office.paragraphs import (
    Block,
    ListPlace,
    Paragraph,
    Run,
    table_html,
    to_html,
)
from kbtray.capture.files.readers.office.word_styles import (
    Numbering,
    Properties,
    Style,
    Styles,
    left_indent,
    properties_of,
)
from kbtray.capture.files.readers.packages import Element, Part, attribute, is_on, number, open_package
from kbtray.capture.files.readers.reading import FileText, damage_error
from kbtray.core.i18n import tr

_HEADING_STYLE = re.compile(r"(?:heading|标题) ?([1-9])|title")
_CODE_STYLE = re.compile(r"(?<!postal )(?<!zip )(?:\b|source)code|preformatted|verbatim|代码|源码")
_QUOTE_STYLE = re.compile(r"(?:intense |block ?)?quot(?:e|ations)|block text")
_LONGEST_OUTLINE_HEADING = 120  # People also give whole paragraphs a level in the outline.
_SWITCHES = {"b": "strong", "i": "em", "strike": "del", "dstrike": "del"}
_POSITIONS = {"superscript": "sup", "subscript": "sub"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011"}
_NOTE_KINDS = {
    "footnoteReference": "footnotes",
    "endnoteReference": "endnotes",
    "commentReference": "comments",
}
_NOT_SHOWN = ("del", "moveFrom", "rt")
_FIELD_WORD = re.compile(r'"([^"]*)"|(\S+)')
_TICKED, _UNTICKED = Run("☑"), Run("☐")
_LONGEST_PAGE_LABEL = 20  # such as "Page 1 of 12"


def read(path: Path) -> FileText:
    with open_package(path) as package:
        document = _Document(package.main_part("word/document.xml"))
        return FileText(document.pictures.to_markdown(document.html()))


class _Document:
    """This holds what the body, the notes and the headers of one document share."""

    def __init__(self, main: Part) -> None:
        self._main = main
        self.pictures = Pictures()
        self.styles = Styles(self._part("styles"))
        self.numbering = Numbering(self._part("numbering"))
        self._notes = {
            (kind, attribute(note, "id")): (part, note)
            for kind in _NOTE_KINDS.values()
            if (part := self._part(kind))
            for note in part.root
        }
        self._cited: list[tuple[Part, Element]] = []
        self._numbers: dict[Element, int] = {}

    def html(self) -> str:
        if (body := self._main.root.find("body")) is None:
            raise damage_error(".docx")
        html = [_Story(self, self._main).html(body), *self._margins()]
        if body.xpath("boolean(.//del//delText)"):
            html.append(f"<p>{gap(tr('text that was deleted in tracked changes'))}</p>")
        # A note may cite another, which lengthens the list on the way.
        notes = [
            f'<li id="footnote-{self._numbers[note]}">{self._note(part, note)}</li>'
            for part, note in self._cited
        ]
        return f"{''.join(html)}<ol>{''.join(notes)}</ol>"

    def note_mark(self, reference: Element) -> str:
        """Return the mark of a footnote, an endnote or a comment, which all become footnotes."""
        if not (cited := self._notes.get((_NOTE_KINDS[reference.tag], attribute(reference, "id")))):
            return ""
        if cited[1] not in self._numbers:
            self._cited.append(cited)
        count = self._numbers.setdefault(cited[1], len(self._cited))
        return f'<sup><a href="#footnote-{count}">[{count}]</a></sup>'

    def _note(self, part: Part, note: Element) -> str:
        blocks = list(_Story(self, part).blocks(note))
        if note.tag == "comment" and blocks and isinstance(blocks[0], Paragraph):
            blocks[0].runs.insert(0, Run(comment_label(attribute(note, "author"))))
        return to_html(blocks)

    def _margins(self) -> list[str]:
        """Return each different paragraph of the headers and footers once."""
        parts = self._main.related("header", "footer")
        found = (to_html([block]) for part in parts for block in _Story(self, part).blocks(part.root))
        different = list(filter(None, dict.fromkeys(found)))
        return ["<hr>", *different] if different else []

    def _part(self, kind: str) -> Part | None:
        usual = Part(self._main.package, f"word/{kind}.xml")
        return self._main.first(kind) or (usual if usual.name in usual.package else None)


@dataclass
class _Field:
    """A _Field is an instruction to Word, such as HYPERLINK. The runs up to its end are its last result."""

    start: Element
    instruction: str = ""
    link: str = ""
    has_result: bool = False


class _Story:
    """A _Story reads one flow of text: the body, a note, a header or a text box."""

    def __init__(self, document: _Document, part: Part) -> None:
        self._document, self._part = document, part
        self._drawings = Drawings(part, document.pictures, lambda box: _Story(document, part).html(box))
        self._fields: list[_Field] = []
        self._floating: list[str] = []  # what is anchored in the present paragraph, and goes after it
        self._carried: list[Run] = []  # the runs of a paragraph whose end was deleted
        self._has_page_number = False

    def html(self, container: Element) -> str:
        return to_html(self.blocks(container))

    def blocks(self, container: Element) -> Iterator[Block]:
        for element in _within(container, "p", "tbl", "altChunk", "oMathPara", "oMath"):
            if element.tag == "p":
                yield from self._paragraph(element)
                continue
            yield from self._left_over()
            if element.tag == "tbl":
                rows = (row for row in _within(element, "tr") if row.find("trPr/del") is None)
                yield table_html(map(self._cells, rows))
            elif element.tag == "altChunk":
                yield self._inserted_file(element)
            else:
                yield f"<p>{to_mathml(element)}</p>"
        yield from self._left_over()

    def _left_over(self) -> Iterator[Block]:
        if runs := self._carried:
            self._carried = []
            yield Paragraph(runs)

    def _cells(self, row: Element) -> Iterator[tuple[str, int]]:
        if skipped := number(row.find("trPr/gridBefore")):
            yield "", skipped
        cells = list(_within(row, "tc"))
        for cell in cells:
            yield (
                to_html(self.blocks(cell), in_table=len(cells) > 1),
                number(cell.find("tcPr/gridSpan"), default=1),
            )

    def _inserted_file(self, element: Element) -> str:
        """Return a file that Word would merge in on opening. Some exporters put the whole text there, as HTML."""
        part = self._part.follow(element)
        html = part and web_archives.as_fragment(
            part.package.read(part.name), part.name, self._document.pictures
        )
        return html or f"<p>{gap(tr('an inserted file'), Path(part.name).name if part else '')}</p>"

    def _paragraph(self, element: Element) -> Iterator[Block]:
        own = properties_of(element.find("pPr"))
        style_id = attribute(own.get("pStyle"))
        style = self._document.styles.get(style_id)
        self._has_page_number = False
        runs = [*self._carried, *self._runs(element, style)]
        self._carried, floating, self._floating = [], self._floating, []
        if "rPr" in own and own["rPr"].xpath("del|moveFrom"):
            self._carried = runs
        else:
            paragraph = _styled(runs, own, style)
            paragraph.place = self._document.numbering.count(own, style, style_id)
            is_page_label = self._has_page_number and len(paragraph.text) <= _LONGEST_PAGE_LABEL
            if not is_page_label or self._part.root.tag == "document":
                yield paragraph if element.getparent().tag == "tc" else _as_task(paragraph)
        yield from floating

    def _runs(self, parent: Element, style: Style, link: str = "") -> Iterator[Run]:
        for element in parent:
            match element.tag:
                case "r":
                    yield from self._run(element, style, link)
                case "oMath" | "oMathPara":
                    yield Run(html=to_mathml(element))
                case "hyperlink":
                    relation, anchor = self._part.relation(element, "id"), attribute(element, "anchor")
                    yield from self._runs(
                        element, style, _address(relation.target if relation else "", anchor)
                    )
                case "fldSimple":
                    field = _Field(element, attribute(element, "instr"), has_result=len(element) > 0)
                    yield from self._runs(element, style, _link_of(field) or link)
                    yield from self._end_of(field)
                case "sdt" if (box := element.find("sdtPr/checkbox")) is not None:
                    yield _TICKED if is_on(box.find("checked")) else _UNTICKED
                case tag if tag not in _NOT_SHOWN and not tag.endswith("Pr"):
                    yield from self._runs(element, style, link)

    def _run(self, run: Element, style: Style, link: str) -> Iterator[Run]:
        tags, font = self._format_of(run, style)
        for element in run:
            address = link or next((field.link for field in reversed(self._fields) if field.link), "")
            match element.tag:
                case "t":
                    yield Run(as_unicode((element.text or "").replace("\n", " "), font), tags, address)
                case tag if tag in _CHARACTERS:
                    yield Run(_CHARACTERS[tag], tags, address)
                case "sym" if re.fullmatch(
                    r"(?i)(?!d[89a-f]..)[\da-f]{2,4}", code := attribute(element, "char")
                ):
                    yield Run(as_unicode(chr(int(code, 16)), attribute(element, "font")), tags, address)
                case "instrText" if self._fields and not self._fields[-1].has_result:
                    self._fields[-1].instruction += element.text or ""
                case "fldChar":
                    yield from self._field_mark(element)
                case tag if tag in _NOTE_KINDS:
                    yield Run(html=self._document.note_mark(element))
                case "drawing" | "pict" | "object" | "contentPart":
                    for piece in self._drawings.pieces(element):
                        if piece.is_block:
                            self._floating.append(piece.html)
                        else:
                            yield Run(html=piece.html, link=address)
                case "ruby":
                    yield from self._runs(element, style, link)

    def _format_of(self, run: Element, style: Style) -> tuple[tuple[str, ...], str]:
        """Return a run's tags and its font. A paragraph's own style is not emphasis, so it gives only the font."""
        styles, own = self._document.styles, properties_of(run.find("rPr"))
        character_style = styles.get(attribute(own.get("rStyle")))
        properties = character_style.run | own
        font = attribute(properties.get("rFonts", style.run.get("rFonts")), "ascii")
        is_code = is_monospace(font) and not is_monospace(styles.usual_font)
        tags = ["code"] if is_code or any(map(_CODE_STYLE.search, character_style.names[:1])) else []
        tags += filter(None, [_POSITIONS.get(attribute(properties.get("vertAlign")))])
        tags += [tag for name, tag in _SWITCHES.items() if is_on(properties.get(name))]
        return tuple(tags), font

    def _field_mark(self, mark: Element) -> Iterator[Run]:
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            self._fields.append(_Field(mark))
        elif self._fields and kind == "separate":
            self._fields[-1].has_result, self._fields[-1].link = True, _link_of(self._fields[-1])
        elif self._fields:
            yield from self._end_of(self._fields.pop())

    def _end_of(self, field: _Field) -> Iterator[Run]:
        """Yield what a field shows that is not stored as its result."""
        name, *rest = field.instruction.split(maxsplit=2) or [""]
        match name.upper():
            case "PAGE":
                self._has_page_number = True
            case "FORMCHECKBOX":
                states = field.start.xpath("ffData/checkBox/checked") or field.start.xpath(
                    "ffData/checkBox/default"
                )
                yield _TICKED if any(map(is_on, states)) else _UNTICKED
            case "FORMDROPDOWN":
                chosen = number(field.start.find("ffData/ddList/result"))
                yield from (Run(attribute(each)) for each in field.start.findall(".//listEntry")[chosen:][:1])
            case "MACROBUTTON" if not field.has_result:
                yield Run("".join(rest[1:]))
            case "EQ" | "SYMBOL" if not field.has_result:
                yield Run(html=gap(tr("a field"), field.instruction))


def _within(container: Element, *tags: str) -> Iterator[Element]:
    """Yield the children with these tags, also those that a content control or a tracked insertion wraps."""
    for child in container:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_SHOWN:
            yield from _within(child, *tags)


def _styled(runs: list[Run], own: Properties, style: Style) -> Paragraph:
    """Return a paragraph with what its style and its own properties make of it."""
    properties, name = style.paragraph | own, "".join(style.names[:1])
    paragraph = Paragraph(runs, indent=left_indent(properties), is_code=bool(_CODE_STYLE.search(name)))
    paragraph.is_quote = any(map(_QUOTE_STYLE.fullmatch, style.names))
    outline = number(properties.get("outlineLvl"), default=-1)
    if named := _HEADING_STYLE.fullmatch(name):
        paragraph.heading = int(named[1] or 1)
    elif outline in range(9) and len(paragraph.text) <= _LONGEST_OUTLINE_HEADING:
        paragraph.heading = outline + 1
    return paragraph


def _link_of(field: _Field) -> str:
    name, *words = [quoted or bare for quoted, bare in _FIELD_WORD.findall(field.instruction)] or [""]
    if name.upper() != "HYPERLINK" or not words or words[0].startswith("\\"):
        return ""
    return _address(words[0], "".join(words[words.index("\\l") + 1 :][:1]) if "\\l" in words else "")


def _address(target: str, anchor: str) -> str:
    return f"{target.partition('#')[0]}#{anchor}" if target and anchor else target


def _as_task(paragraph: Paragraph) -> Paragraph:
    """Make a task of a paragraph that starts with its only tick box. A box that was typed stays a character."""
    runs = [run for run in paragraph.runs if run.html or run.text.strip()]
    boxes = [run for run in runs if run is _TICKED or run is _UNTICKED]
    if len(boxes) != 1 or len(runs) < 2 or runs[0] is not boxes[0] or paragraph.heading:
        return paragraph
    if paragraph.place and paragraph.place.label:
        return paragraph
    box = Run(html=f"<input type=checkbox disabled{' checked' * (boxes[0] is _TICKED)}>")
    rest = paragraph.runs[paragraph.runs.index(boxes[0]) + 1 :]
    return replace(paragraph, runs=[box, *rest], place=paragraph.place or ListPlace(paragraph.indent))
