"""This module reads what Word, PowerPoint and Excel all draw in the same way: pictures, shapes' text and tables.

It hands charts and SmartArt on, and names whatever else is drawn.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from html import escape
from pathlib import PurePosixPath
from typing import NamedTuple

from kbtray.capture.files.readers.embedding import Pictures, gap, media_name
from kbtray.capture.files.readers.office.charts import chart_html, diagram_html
from kbtray.capture.files.readers.office.equations import to_mathml
from kbtray.capture.files.readers.office.fonts import as_unicode
from kbtray.capture.files.readers.office.numerals import numeral
from kbtray.capture.files.readers.office.paragraphs import (
    ListPlace,
    Paragraph,
    Run,
    font_tags,
    linked,
    table_html,
    to_html,
)
from kbtray.capture.files.readers.packages import Element, Part, attribute, number
from kbtray.core.addresses import is_web_address
from kbtray.core.i18n import tr

_SWITCHES = {"b": "strong", "i": "em", "strike": "del"}
# Programs describe a picture by its file's name or path, for want of anything better.
_FILE_NAME = re.compile(r"(?i).*\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|svg)")
_BULLETS = ("buNone", "buChar", "buBlip", "buAutoNum")
# The name of a way to count, such as "alphaLcParenR", gives the numerals and then what stands around them.
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "ea1": "chineseCounting",
}
_SURROUNDS = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}


class Piece(NamedTuple):
    """A Piece is the HTML for one thing in a drawing. A block cannot stand inside a paragraph."""

    html: str
    is_block: bool = False


def comment_label(author: str) -> str:
    return tr("Comment by {author}: ", author=author) if author.strip() else tr("Comment: ")


class Drawings:
    """Drawings reads the drawings of one part. `read_text_box` is for Word, whose boxes hold its own paragraphs."""

    def __init__(
        self, part: Part, pictures: Pictures, read_text_box: Callable[[Element], str] | None = None
    ) -> None:
        self._part, self._pictures, self._read_text_box = part, pictures, read_text_box

    def html(self, drawing: Element, list_styles: Sequence[Element] = ()) -> str:
        pieces = self.pieces(drawing, list_styles)
        return "".join(piece.html if piece.is_block else f"<p>{piece.html}</p>" for piece in pieces)

    def pieces(self, element: Element, list_styles: Sequence[Element] = ()) -> Iterator[Piece]:
        """Yield what an element and those inside it show. `list_styles` are those that a shape inherits."""
        match element.tag:
            case "txbxContent" if self._read_text_box:
                yield Piece(self._read_text_box(element), is_block=True)
            case "txBody":
                html = to_html(
                    self.paragraphs(element, list_styles), in_table=element.getparent().tag == "tc"
                )
                address = self._link_of(element.getparent().find("*/cNvPr"))
                yield Piece(html + (f"<p>{linked(escape(address), address)}</p>" if address else ""), True)
            case "tbl":
                rows = (row.iterfind("tc") for row in element.iterfind("tr"))
                yield Piece(table_html(((self.html(cell), 1) for cell in row) for row in rows), is_block=True)
            case "chart":
                yield Piece(chart_html(self._part.follow(element)), is_block=True)
            case "relIds":
                yield Piece(diagram_html(self._part.follow(element, "dm")), is_block=True)
            case "blip" | "imagedata":
                yield from self._picture(element)
            case "textpath" if words := attribute(element, "string"):  # WordArt, or a watermark
                yield Piece(escape(words))
            case "videoFile" | "quickTimeFile" | "audioFile" | "wavAudioFile":
                yield Piece(self._media(element))
            case "OLEObject" | "oleObj" | "oleObject" | "objectEmbed" | "objectLink":
                yield Piece(_object(element))
            case "control":
                yield Piece(gap(tr("a form control"), attribute(element, "name")))
            case "contentPart" | "ink":
                yield Piece(gap(tr("handwriting")))
            case "graphicData" if not len(element) or "model3d" in attribute(element, "uri"):
                yield Piece(gap(tr("a drawing")))
            case tag if tag not in ("buBlip", "extLst"):
                for child in element:
                    yield from self.pieces(child, list_styles)

    def paragraphs(self, body: Element, list_styles: Sequence[Element] = ()) -> Iterator[Paragraph]:
        counts: dict[int, Counter[tuple[str, str]]] = {}  # for each depth, by the way of counting
        inherited = [*body.findall("lstStyle"), *list_styles]
        for element in body.iterfind("p"):
            paragraph, depth = Paragraph(list(self._runs(element))), number(element.find("pPr"), "lvl")
            holders = [*element.findall("pPr"), *(each.find(f"lvl{depth + 1}pPr") for each in inherited)]
            bullets = (
                each for holder in holders if holder is not None for each in holder.iterchildren(*_BULLETS)
            )
            bullet = next(bullets, None)
            kind = "buNone" if bullet is None else bullet.tag
            if not paragraph.is_blank:
                counts = {
                    level: count for level, count in counts.items() if level < depth + (kind == "buAutoNum")
                }
                if kind == "buAutoNum":
                    way, count = (
                        (attribute(bullet, "type"), attribute(bullet, "startAt", "1")),
                        counts.setdefault(depth, Counter()),
                    )
                    count[way] += 1
                    paragraph.place = ListPlace(depth, _label(bullet, count[way]))
                elif kind != "buNone" or (depth and bullet is None and not paragraph.is_all_code):
                    paragraph.place = ListPlace(depth)
            paragraph.indent = depth
            yield paragraph

    def _runs(self, paragraph: Element) -> Iterator[Run]:
        for element in paragraph:
            if element.tag == "br":
                yield Run("\n")
            elif element.tag in ("r", "fld"):
                properties = element.find("rPr")
                font = attribute(element.find("rPr/latin"), "typeface")
                text = element.findtext("t", "")
                # The font for symbols applies to these characters alone.
                symbols = attribute(element.find("rPr/sym"), "typeface")
                text = "".join(
                    as_unicode(each, symbols if "\uf000" <= each <= "\uf0ff" else font) for each in text
                )
                yield Run(text, (*font_tags(font), *_tags_of(properties)), self._link_of(properties))
            else:
                yield from (Run(html=to_mathml(each)) for each in element.xpath("oMath|oMathPara"))

    def _link_of(self, holder: Element | None) -> str:
        relation = None if holder is None else self._part.relation(holder.find("hlinkClick"), "id")
        return relation.target if relation and relation.is_external and relation.kind == "hyperlink" else ""

    def _picture(self, blip: Element) -> Iterator[Piece]:
        # Word describes a picture on the frame around it, and PowerPoint on the picture itself.
        labels = blip.xpath("ancestor::pic/*/cNvPr|../../../../../docPr|parent::shape|self::imagedata")
        names = (attribute(label, name).strip() for label in labels for name in ("descr", "alt", "title"))
        description = next((name for name in names if name and not _FILE_NAME.fullmatch(name)), "")
        relation = self._part.relation(blip, "embed", "id", "link", "href")
        relation = relation or self._part.relation(blip.find(".//svgBlip"), "embed")
        if relation and relation.is_external:
            yield Piece(gap(tr("a linked picture"), description, relation.target))
        elif relation or blip.tag == "blip":
            name = relation.target if relation else ""
            html = self._pictures.html(self._part.package.read(name), name, description)
            # An object is named itself, so a preview that cannot be shown need not be.
            if html.startswith("<img") or not blip.xpath("ancestor::object"):
                yield Piece(linked(html, next(filter(None, map(self._link_of, labels)), "")))
        if blip.xpath(".//webVideoPr"):
            yield Piece(gap(media_name("video")))

    def _media(self, element: Element) -> str:
        relation = self._part.relation(element, "link", "embed")
        target = relation.target if relation else ""
        name = target if is_web_address(target) else PurePosixPath(target).name
        return gap(media_name("audio" if "udio" in element.tag else "video"), name)


def _tags_of(properties: Element | None) -> Iterator[str]:
    if shift := attribute(properties, "baseline").strip("0%"):
        yield "sub" if shift.startswith("-") else "sup"
    for name, tag in _SWITCHES.items():
        if attribute(properties, name) in ("1", "true", "sngStrike", "dblStrike"):
            yield tag


def _label(bullet: Element, count: int) -> str:
    scheme = attribute(bullet, "type")
    form = next((form for start, form in _NUMERALS.items() if scheme.startswith(start)), "decimal")
    surround = next((surround for end, surround in _SURROUNDS.items() if scheme.endswith(end)), "{}")
    return surround.format(numeral(number(bullet, "startAt", 1) + count - 1, form))


def _object(element: Element) -> str:
    program = attribute(element, "ProgID") or attribute(element, "progId")
    if program.startswith("Equation."):
        return gap(tr("an equation made with MathType or Equation Editor"))
    return gap(media_name("object"), program)
