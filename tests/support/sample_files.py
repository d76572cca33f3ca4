"""Small real files, made on the spot."""

import io
import os
import struct
import subprocess
import sys
import zipfile
import zlib
from urllib.parse import quote

from PIL import Image

_DRAW = """
import sys
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QGuiApplication, QImage, QPainter, QPdfWriter, QTextDocument
app = QGuiApplication([])
path, text = sys.argv[1:]
if path.endswith(".pdf"):
    document = QTextDocument()
    document.setHtml(text)
    document.print_(QPdfWriter(path))
else:
    image = QImage(900, 200, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        painter.setFont(QFont("Noto Sans CJK SC", 24))
        painter.drawText(QRect(20, 20, 860, 160), text)
    image.save(path)
"""


def drawn(path, text):
    """A PDF from HTML, or a screenshot of text, with real Chinese fonts."""
    env = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run([sys.executable, "-c", _DRAW, str(path), text], env=env, check=True)
    return path


def png(colour="red", size=(4, 4)):
    Image.new("RGB", size, colour).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def picture(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(png())
    return file


def huge_png():
    """Its header claims 400 megapixels."""
    data = png()
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def pdf(*pages, is_encrypted=False):
    """Each page is its lines, in ASCII."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for lines in pages:
        stream = "BT /F1 10 Tf 12 TL 50 780 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents {len(objects)} 0 R"
            "/Resources<</Font<</F1 3 0 R>>>>>>"
        )
    kids = " ".join(f"{number} 0 R" for number in range(5, len(objects) + 1, 2))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"
    body, offsets = io.StringIO(), []
    body.write("%PDF-1.4\n")
    for number, content in enumerate(objects, 1):
        offsets.append(f"{body.tell():010} 00000 n \n")
        body.write(f"{number} 0 obj\n{content}\nendobj\n")
    size, start = len(objects) + 1, body.tell()
    body.write(f"xref\n0 {size}\n0000000000 65535 f \n{''.join(offsets)}")
    body.write(f"trailer<</Size {size}/Root 1 0 R{lock * is_encrypted}>>\nstartxref\n{start}\n%%EOF\n")
    return body.getvalue().encode()


def docx(heading, *paragraphs):
    def paragraph(text, style=""):
        return f"<w:p>{style}<w:r><w:t>{text}</w:t></w:r></w:p>"

    body = paragraph(heading, '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>') + "".join(
        map(paragraph, paragraphs)
    )
    return word(body)


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return data.getvalue()


def office_xml(tag, content):
    """A part of an Office file, in which the usual prefixes are declared."""
    base = "http://schemas.openxmlformats.org"
    known = {
        "w": f"{base}/wordprocessingml/2006/main",
        "r": f"{base}/officeDocument/2006/relationships",
        **{prefix: f"urn:{prefix}" for prefix in ("a", "c", "dgm", "m", "mc", "o", "pic", "v", "w14", "wp")},
    }
    declared = " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in known.items())
    return f"<{tag} {declared}>{content}</{tag}>"


def relations(**targets):
    """Each id is also the relation's type, less any digits. A target with a colon is outside the file."""
    lines = (
        f'<Relationship Id="{name}" Type="x/{name.rstrip("0123456789")}" Target="{target}"'
        + (' TargetMode="External"/>' if ":" in target else "/>")
        for name, target in targets.items()
    )
    return f"<Relationships>{''.join(lines)}</Relationships>"


def word(body, files=None, links=None, **parts):
    """`parts` hold the content of styles.xml, footnotes.xml and the like, and `files` any other members."""
    members = {f"word/{name}.xml": office_xml(f"w:{name}", content) for name, content in parts.items()}
    members["word/document.xml"] = office_xml("w:document", f"<w:body>{body}</w:body>")
    if links:
        members["word/_rels/document.xml.rels"] = relations(**links)
    return zipped(members | (files or {}))


def epub(chapters, files=None, about="<dc:title>A book</dc:title>"):
    """`chapters` maps each name under `text/` to its body, in reading order."""
    items = "".join(
        f'<item id="c{place}" href="text/{quote(name)}" media-type="application/xhtml+xml"/>'
        for place, name in reversed(list(enumerate(chapters)))
    )
    spine = "".join(f'<itemref idref="c{place}"/>' for place in range(len(chapters)))
    listing = f"""<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
        <metadata>{about}</metadata><manifest>{items}</manifest><spine>{spine}</spine></package>"""
    container = '<container><rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>'
    pages = {
        f"OPS/text/{name}": f'<?xml version="1.0"?><html><head><title/></head><body>{body}</body></html>'
        for name, body in chapters.items()
        if body
    }
    return zipped({"META-INF/container.xml": container, "OPS/book.opf": listing, **pages, **(files or {})})


def pptx(title, bullets, notes):
    from pptx import Presentation

    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = title, "\n".join(bullets)
    slide.shapes.add_picture(io.BytesIO(png()), 0, 0)
    slide.notes_slide.notes_text_frame.text = notes
    deck.save(data := io.BytesIO())
    return data.getvalue()


def xlsx(sheet_name, rows):
    import xlsxwriter

    with xlsxwriter.Workbook(data := io.BytesIO(), {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet(sheet_name)
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return data.getvalue()
