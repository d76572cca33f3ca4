import base64
import json

import pytest

from kbtray.core.errors import KbtrayError
from tests.support.sample_files import png

PNG = base64.b64encode(png()).decode()


@pytest.fixture
def read(read_file):
    return lambda *cells, **about: read_file("a.ipynb", json.dumps({"metadata": about, "cells": cells}))


def text(source, **more):
    return {"cell_type": "markdown", "source": source, **more}


def shown(forms):
    return {"output_type": "display_data", "data": forms}


def test_a_notebook_gives_its_text_code_title_and_author(read):
    code = {"cell_type": "code", "source": ["f <- function(x)\n", "  x * 2"]}
    cells = [text("# 拟合\n<b>So</b> $a_1 * b_2$ holds."), code, {"cell_type": "raw", "source": "*raw*"}]
    notebook = read(*cells, kernelspec={"language": "R"}, authors=[{"name": "统计组"}])
    assert (notebook.title, notebook.author) == ("拟合", "统计组")
    assert (
        notebook.markdown
        == "# 拟合\n\n**So** $a_1 * b_2$ holds.\n\n```r\nf <- function(x)\n  x * 2\n```\n\n```\n*raw*\n```"
    )


@pytest.mark.parametrize(
    ("output", "start"),
    [
        ({"output_type": "stream", "text": ["10%\r100%\n", "done\n"]}, "```output\n100%\ndone\n```"),
        (
            {"output_type": "error", "ename": "E", "traceback": ["\x1b[31mE\x1b[0m: bad"]},
            "```output\nE: bad\n```",
        ),
        (shown({"text/plain": "42"}), "```output\n42\n```"),
        (shown({"image/png": PNG, "text/plain": "<Figure>"}), "![](data:image/"),
        (
            shown({"text/html": "<table><tr><th>a<th>b<tr><td>1<td>2</table>", "text/plain": "a b"}),
            "| a | b |",
        ),
        (shown({"text/latex": "$x^2$", "text/plain": "x**2"}), "$$x^2$$"),
        (shown({"application/json": {"a": 1}}), '```json\n{\n  "a": 1'),
        (
            shown({"text/html": "<script>draw()</script>", "text/plain": "<Plot>"}),
            "*Not converted: an output (text/html)",
        ),
        ({"output_type": "hologram"}, "*Not converted: an output (hologram)"),
    ],
)
def test_each_output_is_shown_or_named(read, output, start):
    assert read({"cell_type": "code", "source": "", "outputs": [output]}).markdown.startswith(start)


def test_attached_pictures_are_kept_and_others_named(read):
    cell = text("![Plot](attachment:图.png)\n\n![](img/b.png)", attachments={"图.png": {"image/png": PNG}})
    kept, named = read(cell).markdown.split("\n\n")
    assert kept.startswith("![Plot](data:image/")
    assert named == "*Not converted: a picture that is not in the file (img/b.png). See the original.*"


def test_a_cell_neither_swallows_the_next_nor_runs(read):
    cells = [text("```dataviewjs\nrun()"), text("<script>run()"), text("#tag <% run() %>")]
    assert read(*cells).markdown == "```text\nrun()\n```\n\n\\#tag <\\% run() %>"


def test_a_notebook_of_version_3_is_read(read_file):
    code = {"cell_type": "code", "language": "python", "input": ["1 + 1"], "outputs": [{"text": ["2"]}]}
    notebook = {"worksheets": [{"cells": [{"cell_type": "heading", "level": 2, "source": ["Sum"]}, code]}]}
    assert (
        read_file("a.ipynb", json.dumps(notebook)).markdown
        == "## Sum\n\n```python\n1 + 1\n```\n\n```output\n2\n```"
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{\n"cells": [', "JSON, at line 2"), ("[]", "not really"), ('{"a": 1}', "not really")],
)
def test_anything_else_is_refused(read_file, content, cause):
    with pytest.raises(KbtrayError, match=cause):
        read_file("a.ipynb", content)
