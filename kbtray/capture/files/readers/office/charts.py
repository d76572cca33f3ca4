"""This module writes a chart as a table of its data, and SmartArt as a list of its text."""

from collections import defaultdict
from collections.abc import Iterator
from html import escape

from kbtray.capture.files.readers.embedding import gap
from kbtray.capture.files.readers.office.number_formats import formatted
from kbtray.capture.files.readers.office.paragraphs import ListPlace, Paragraph, Run, table_html, to_html
from kbtray.capture.files.readers.packages import Element, Part, attribute, is_on, number
from kbtray.core.i18n import tr

_Points = dict[int, str]  # by their place in the series


def chart_html(part: Part | None) -> str:
    """Return a chart's titles, and the copy of its data that it keeps for drawing itself."""
    if not part:
        return f"<p>{gap(tr('a chart'))}</p>"
    title = _text(part.root.find("chart/title"))
    axes = ", ".join(filter(None, map(_text, part.root.iterfind("chart/plotArea/*/title"))))
    caption = tr("Chart: {title}", title=title) if title else tr("Chart")
    html = f"<p><strong>{escape(caption)}</strong>{escape(f' ({axes})') if axes else ''}</p>"
    # Series that have the same labels share a table.
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, _Points]]] = defaultdict(list)
    for name, labels, values in _series(part.root):
        if values:
            tables[tuple(labels.items())].append((name, values))
    for shared, columns in tables.items():
        labels = dict(shared)
        rows = [["", *(name or tr("Value") for name, _ in columns)]]
        for place in sorted(set(labels).union(*(values for _, values in columns))):
            rows.append(
                [labels.get(place, str(place + 1)), *(values.get(place, "") for _, values in columns)]
            )
        html += table_html([(escape(cell), 1) for cell in row] for row in rows)
    boxes = [box for each in part.related("chartUserShapes") for box in each.root.iter("txBody")]
    remarks = dict.fromkeys(map(_text, [*part.root.iterfind(".//dLbl/tx"), *boxes]))
    html += "".join(f"<p>{escape(remark)}</p>" for remark in remarks)
    return html if tables else f"{html}<p>{gap(tr('the data of this chart'))}</p>"


def diagram_html(part: Part | None) -> str:
    """Return the text of SmartArt, nested as in its text pane."""
    points = {each.get("modelId"): each for each in (part.root.iterfind("ptLst/pt") if part else ())}
    links = [
        each
        for each in (part.root.iterfind("cxnLst/cxn") if part else ())
        if each.get("type", "parOf") == "parOf"
    ]
    children = defaultdict(list)
    for link in sorted(links, key=lambda link: number(link, "srcOrd")):
        children[link.get("srcId")].append(link.get("destId"))
    # The root comes first. Whatever it does not lead to, such as the label of an arrow, follows.
    waiting = [(key, 0) for key in sorted(points, key=lambda key: points[key].get("type") != "doc")][::-1]
    items = []
    while waiting:
        key, depth = waiting.pop()
        if (point := points.pop(key, None)) is not None:
            if text := _text(point):
                items.append(Paragraph([Run(text)], place=ListPlace(depth)))
            waiting += [(child, depth + bool(text)) for child in reversed(children[key])]
    return to_html(items) or f"<p>{gap(tr('a diagram'))}</p>"


def _series(root: Element) -> Iterator[tuple[str, _Points, _Points]]:
    """Yield the name, the labels and the values of each series."""
    date1904 = is_on(root.find("date1904"))
    for series in root.iter("ser"):
        name, labels = _text(series.find("tx")), _points(series.xpath("cat|xVal"), date1904)
        yield name, labels, _points(series.xpath("val|yVal"), date1904)
        yield tr("Size"), labels, _points(series.xpath("bubbleSize"), date1904)
    # Waterfalls, tree maps and the other charts that came with Office 2016 keep their data apart.
    data = {each.get("id"): each for each in root.iterfind("chartData/data")}
    for series in root.iter("series"):
        if (own := data.get(attribute(series.find("dataId")))) is not None:
            labels, values = (
                _points(own.findall("strDim"), date1904),
                _points(own.findall("numDim"), date1904),
            )
            yield _text(series.find("tx")), labels, values


def _points(holders: list[Element], date1904: bool) -> _Points:
    """Return each point as it is shown. A label with several levels has its groups first."""
    points: _Points = {}
    for holder in holders:
        for point in holder.iter("pt"):
            cache, text = point.getparent(), point.findtext("v") or point.text or ""
            if holder.tag == "numDim" or cache.tag.startswith("num"):
                code = point.get("formatCode") or cache.findtext("formatCode") or cache.get("formatCode", "")
                text = _number(text, code, date1904)
            place = number(point, "idx")
            points[place] = f"{text} / {points[place]}" if points.get(place) else text
    return points


def _number(text: str, code: str, date1904: bool) -> str:
    try:
        return formatted(float(text), code, date1904)
    except ValueError:
        return text


def _text(holder: Element | None) -> str:
    if holder is None:
        return ""
    # A field, such as [VALUE] in a label, holds only its own name.
    lines = ["".join(paragraph.xpath(".//r/t/text()")) for paragraph in holder.iter("p")]
    return " ".join(filter(None, lines)) or " ".join(each.text or "" for each in holder.iter("v"))
