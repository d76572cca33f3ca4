"""These functions write the exports of Kindle, Readwise and Omnivore."""

import csv
import io
import json
import zipfile

BOOK = "Walden (Thoreau, Henry David)"
READWISE_COLUMNS = (
    "Highlight,Book Title,Book Author,Amazon Book ID,Note,Color,Tags,Location Type,Location,Highlighted at,"
    "Document tags"
)


def clipping(text, place, kind="Highlight", book=BOOK, when="Saturday, March 5, 2016 9:04:11 PM"):
    return entry(f"Your {kind} on Location {place} | Added on {when}", text, book)


def entry(details, text, book=BOOK):
    return f"\ufeff{book}\r\n- {details}\r\n\r\n{text}\r\n==========\r\n"


def readwise_row(text, location, note="", *, unit="location", title="Walden", tags=""):
    time = "2016-03-05 12:00:00+00:00"
    return [text, title, "Henry David Thoreau", "B00", note, "yellow", "", unit, location, time, tags]


def readwise(*rows):
    csv.writer(text := io.StringIO()).writerows([READWISE_COLUMNS.split(","), *rows])
    return text.getvalue()


def omnivore(*pages, folder=""):
    """Each page is its address, its article and its file of highlights. Either of those may be None."""
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        items = []
        for number, (url, html, highlights) in enumerate(pages):
            item = {"slug": f"page-{number}", "url": url, "title": f"Page {number}", "author": "Ada"}
            items.append(item | {"labels": ["later"], "savedAt": "2023-11-14T12:00:00.000Z"})
            for name, text in (
                (f"content/page-{number}.html", html),
                (f"highlights/page-{number}.md", highlights),
            ):
                if text is not None:
                    archive.writestr(folder + name, text)
        for start in range(0, len(items), 20):
            archive.writestr(
                f"{folder}metadata_{start}_to_{start + 20}.json", json.dumps(items[start : start + 20])
            )
    return data.getvalue()


def import_export(kb, content, *options, name="My Clippings.txt", **run):
    (file := kb.home / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return kb.run("import", file, *options, **run)


def marks_of(note):
    return [(each.text, each.comment) for each in note.highlights]


def rewrite(kb, note, old, new):
    """As the user would in an editor."""
    assert old in note.text
    kb.write(note.path, note.text.replace(old, new))
