"""This module reads a Jupyter notebook: its text, its code, and one form of each output. Nothing is run."""

import base64
import json
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from kbtray.capture.extraction import dom
from kbtray.capture.files.readers.embedding import Pictures, gap, inner_html
from kbtray.capture.files.readers.plain import text_of, without_colours
from kbtray.capture.files.readers.reading import FileText, check_text_length
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.text.folding import one_line
from kbtray.text.markdown import first_heading

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
# Version 3 of the format keeps an output's forms under these names.
_OLD_NAMES = {
    **{"png": "image/png", "jpeg": "image/jpeg", "svg": "image/svg+xml"},
    **{"html": "text/html", "latex": "text/latex", "text": "text/plain"},
}
_ONLY_A_NAME = re.compile(r"<[^\n]*>")  # such as <Figure size 640x480>


def read(path: Path) -> FileText:
    try:
        notebook = json.loads(text_of(path.read_bytes()))
    except json.JSONDecodeError as error:
        raise KbtrayError(
            tr("This notebook is not valid JSON, at line {line}.", line=error.lineno)
        ) from error
    about = notebook.get("metadata") or {}
    cells = (
        notebook["cells"]
        if "cells" in notebook
        else [c for each in notebook["worksheets"] for c in each["cells"]]
    )
    language = (about.get("language_info") or {}).get("name") or (about.get("kernelspec") or {}).get(
        "language"
    )
    writer = _Writer(str(language or ""))
    html = "".join(piece for cell in cells for piece in writer.cell(cell))
    markdown = writer.pictures.to_markdown(html)
    authors = about.get("authors") or []
    names = [each.get("name", "") if isinstance(each, dict) else each for each in authors]
    author = authors if isinstance(authors, str) else ", ".join(map(str, names))
    return FileText(markdown, one_line(str(about.get("title") or first_heading(markdown))), one_line(author))


class _Writer:
    """This writes cells as HTML. Markdown goes that way too, since it often holds HTML that a note cannot show."""

    def __init__(self, language: str) -> None:
        self.pictures = Pictures()
        self._language = language
        self._length = 0
        self._markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(tasklists_plugin)
        self._markdown.use(dollarmath_plugin, double_inline=True, allow_digits=False).use(amsmath_plugin)
        for rule in ("math_inline", "math_inline_double", "math_block", "math_block_label", "amsmath"):
            self._markdown.add_render_rule(rule, _formula)

    def cell(self, cell: dict[str, Any]) -> Iterator[str]:
        source = _joined(cell.get("source", cell.get("input")))
        match cell.get("cell_type"):
            case "markdown":
                yield self._fragment(self._markdown.render(source), cell.get("attachments") or {})
            case "heading":
                yield self._fragment(self._markdown.render(f"{'#' * min(cell.get('level', 1), 6)} {source}"))
            case "code":
                yield self._code(source, cell.get("language") or self._language)
                yield from map(self._output, cell.get("outputs") or [])
            case _:
                yield self._code(source)

    def _output(self, output: dict[str, Any]) -> str:
        if "ename" in output:
            return self._printed(
                "\n".join(output.get("traceback") or [f"{output['ename']}: {output.get('evalue')}"])
            )
        forms = output.get("data") or {
            form: output[name] for name, form in _OLD_NAMES.items() if name in output
        }
        if picture := _picture(forms):
            return f"<p>{self.pictures.html(picture)}</p>"
        text, html = _joined(forms.get("text/plain")), ""
        if marked_up := _joined(forms.get("text/markdown")):
            html = self._fragment(self._markdown.render(marked_up))
        elif "text/html" in forms:
            html = self._fragment(_joined(forms["text/html"]))
        if not html and (latex := _joined(forms.get("text/latex")).strip()):
            is_formula = latex.startswith("$")
            html = self._fragment(self._markdown.render(latex)) if is_formula else self._code(latex, "latex")
        if not html and "application/json" in forms:
            html = self._code(json.dumps(forms["application/json"], ensure_ascii=False, indent=2), "json")
        unread = (
            [form for form in forms if form != "text/plain"] if forms else [str(output.get("output_type"))]
        )
        if html or not unread:
            return html or self._printed(text)
        described = "" if _ONLY_A_NAME.fullmatch(text.strip()) else self._printed(text)
        return f"{described}<p>{gap(tr('an output'), *unread)}</p>"

    def _fragment(self, html: str, attachments: dict[str, Any] = {}) -> str:  # noqa: B006
        """Return HTML whose tags are all closed, or nothing if it shows nothing without its scripts."""
        body = dom.parse(f"<body>{html}").find("body")
        dom.remove_tagged(body, "script", "style")
        self.pictures.take_from(
            body, lambda name: _picture(attachments.get(unquote(name).removeprefix("attachment:"), {}))
        )
        self._count(length := dom.length_of(body))
        has_content = length or body.xpath(".//img|.//video|.//audio|.//*[@data-tex]")
        return f"<div>{inner_html(body)}</div>" if has_content else ""

    def _printed(self, text: str) -> str:
        """Return what a terminal would be left showing. A progress bar redraws its line many times."""
        lines = without_colours(text).split("\n")
        return self._code("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines), "output")

    def _code(self, code: str, language: str = "") -> str:
        self._count(len(code))
        return f'<pre data-lang="{escape(language)}">{escape(code)}</pre>'

    def _count(self, length: int) -> None:
        self._length += length
        check_text_length(self._length)


def _formula(_renderer: object, tokens: Any, place: int, *_: object) -> str:
    tag = "span" if tokens[place].type == "math_inline" else "div"
    return f'<{tag} data-tex="{escape(tokens[place].content)}"></{tag}>'


def _picture(forms: dict[str, Any]) -> bytes:
    form = next((form for form in _PICTURES if form in forms), "")
    content = _joined(forms.get(form)).encode()
    try:
        return content if content.lstrip().startswith(b"<") else base64.b64decode(content)
    except ValueError:
        return content


def _joined(lines: str | list[str] | None) -> str:
    return "".join(lines or "")
