"""A floor under the choice of content, on one page of each kind. No weights were fitted to these pages.

In each page, the content stands between `<!--[-->` and `<!--]-->`. Parsing drops comments, so they give nothing away.
"""

import re
from pathlib import Path

import pytest

from benchmarks.score_pages import score
from kbtray.capture.extraction import dom, extract

PAGES = sorted((Path(__file__).parent / "pages").glob("*.html"))


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.stem)
def test_nearly_all_content_and_little_else_is_kept(file):
    html = file.read_text("utf-8")
    url = re.search(r'rel="canonical" href="(.*?)"', html)[1]
    content = dom.parse("\n".join(re.findall(r"<!--\[-->(.*?)<!--\]-->", html, re.DOTALL)))
    precision, recall, _ = score(extract(html.encode(), url).markdown, " ".join(content.itertext()))
    assert recall >= 0.9
    assert precision >= 0.8
