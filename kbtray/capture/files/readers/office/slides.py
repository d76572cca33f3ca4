"""This module reads a PowerPoint file, slide by slide, with each slide's shapes from the top down."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

from kbtray.capture.files.readers.embedding import Pictures
from kbtray.capture.files.readers.office.drawings import Drawings, comment_label
from kbtray.capture.files.readers.office.paragraphs import Paragraph, Run, to_html
from kbtray.capture.files.readers.packages import Element, Part, attribute, number, open_package
from kbtray.capture.files.readers.reading import FileText, damage_error

_TITLES = ("title", "ctrTitle")
_MARGINS = ("dt", "ftr", "hdr", "sldNum")


def read(path: Path) -> FileText:
    with open_package(path) as package:
        main = package.main_part("ppt/presentation.xml")
        if main.root.tag != "presentation":
            raise damage_error(".pptx")
        deck = _Deck(main)
        slides = enumerate(map(main.follow, main.root.iterfind("sldIdLst/sldId")), 1)
        html = "".join(deck.slide_html(slide, place) for place, slide in slides if slide)
        return FileText(deck.pictures.to_markdown(html))


class _Deck:
    """This holds what the slides of one file share."""

    def __init__(self, main: Part) -> None:
        self.pictures = Pictures()
        self._templates: dict[str, Part] = {}  # the layouts and the masters, so that each is parsed once
        authors = (each for part in main.related("commentAuthors", "authors") for each in part.root)
        self._authors = {each.get("id"): each.get("name", "") for each in authors}

    def slide_html(self, slide: Part, place: int) -> str:
        layout = self._template(slide, "slideLayout")
        templates = [each.root for each in (layout, layout and self._template(layout, "slideMaster")) if each]
        drawings = Drawings(slide, self.pictures)
        shapes = [
            shape for tree in slide.root.iterfind("cSld/spTree") for shape in _in_order(tree, templates)
        ]
        heading = Paragraph([Run(f"{place}.")], heading=2)
        if title := [shape for shape in shapes if _role(shape) in _TITLES and shape.tag == "sp"][:1]:
            for paragraph in (
                each for body in title[0].iterfind("txBody") for each in drawings.paragraphs(body)
            ):
                heading.runs += [Run(" "), *paragraph.runs]
        html = [to_html([heading]), *map(drawings.html, slide.root.xpath("cSld/bg|cSld/controls"))]
        for shape in shapes:
            if shape not in title and _role(shape) != "sldNum":
                html.append(drawings.html(shape, _list_styles(shape, templates)))
        return "".join([*html, *(f"<blockquote>{each}</blockquote>" for each in self._asides(slide) if each)])

    def _asides(self, slide: Part) -> Iterator[str]:
        """Yield the speaker's notes, and then each comment and reply."""
        for notes in slide.related("notesSlide"):
            shapes = (each for each in notes.root.iterfind("cSld/spTree/*") if _role(each) not in _MARGINS)
            yield "".join(map(Drawings(notes, self.pictures).html, shapes))
        for comment in (each for part in slide.related("comments") for each in part.root.iter("cm", "reply")):
            lines = ("".join(each.itertext()) for each in comment.xpath("text|txBody/p"))
            yield escape(comment_label(self._authors.get(comment.get("authorId"), "")) + " ".join(lines))

    def _template(self, part: Part, kind: str) -> Part | None:
        template = part.first(kind)
        return template and self._templates.setdefault(template.name, template)


def _in_order(group: Element, templates: list[Element]) -> Iterator[Element]:
    def position(shape: Element) -> tuple[int, int]:
        offsets = (each.xpath("xfrm/off|*/xfrm/off") for each in (shape, *_inherited(shape, templates)))
        offset = next(filter(None, offsets), [None])[0]
        return number(offset, "y"), number(offset, "x")

    for shape in sorted((each for each in group if not each.tag.endswith("Pr")), key=position):
        yield from _in_order(shape, templates) if shape.tag == "grpSp" else [shape]


def _role(shape: Element) -> str:
    """Return the kind of placeholder that a shape fills, or nothing if it stands by itself."""
    placeholder = shape.find("*/nvPr/ph")
    return "" if placeholder is None else attribute(placeholder, "type", "body")


def _index(shape: Element) -> int:
    return number(shape.find("*/nvPr/ph"), "idx")


def _inherited(shape: Element, templates: list[Element]) -> list[Element]:
    """Return the placeholders of the layout and the master, from which a shape takes what it does not set."""
    if not (role := _role(shape)):
        return []
    role = "title" if role in _TITLES else role if role in _MARGINS else "body"
    found = []
    for template in templates:
        placeholders = filter(_role, template.iterfind("cSld/spTree/*"))
        if template.tag == "sldLayout":
            found += [each for each in placeholders if _index(each) == _index(shape)][:1]
        else:
            found += [each for each in placeholders if _role(each) == role][:1]
    return found


def _list_styles(shape: Element, templates: list[Element]) -> list[Element]:
    styles = [style for each in _inherited(shape, templates) for style in each.iterfind("txBody/lstStyle")]
    if _role(shape) not in ("", "subTitle", *_TITLES, *_MARGINS):
        styles += [style for template in templates for style in template.iterfind("txStyles/bodyStyle")]
    return styles
