import pytest

from kbtray.capture.extraction import fragment_to_markdown


def test_an_aria_grid_is_a_table():
    html = """<section role="grid"><p>Prices</p><div role="rowgroup"><div role="row">
        <span role="columnheader"><button>Tea</button></span><span role="columnheader">Cup</span>
        <span role="columnheader">Pot</span></div></div>
        <ul role="rowgroup"><li role="row"><b role="rowheader">Green</b><div><span role="gridcell">2</span></div>
        <span role="gridcell">5</span></li>
        <li role="row"><span role="gridcell" aria-colspan="2">White</span><span role="gridcell">7</span></li>
        </ul></section>"""
    assert fragment_to_markdown(html).split("\n") == [
        *("Prices", "", "| Tea | Cup | Pot |", "| --- | --- | --- |"),
        *("| **Green** | 2 | 5 |", "| White |  | 7 |"),
    ]


@pytest.mark.parametrize(
    "html",
    [
        '<section style="VISIBILITY:hidden"><h3>Thanks</h3><p>You are on the list.</p><p>Check your mail.</p>'
        "</section>",
        '<p style="position:absolute; left:-9999px">Cheap watches</p>',
        '<span style="font-size:0">Cheap watches</span>',
    ],
)
def test_invisible_text_is_dropped(html):
    assert fragment_to_markdown(f"<p>Tea</p>{html}") == "Tea"


@pytest.mark.parametrize(
    "html",
    [
        '<div class="wow fadeIn" style="visibility:hidden"><p>Tea</p></div>',
        '<div style="visibility:hidden"><p style="visibility:visible">Tea</p></div>',
        '<section style="font-size:0"><p style="font-size:15px">Tea</p></section>',
        '<div class="accordion-body" style="display:none">Tea</div>',
    ],
)
def test_text_that_a_reader_gets_to_see_is_kept(html):
    assert fragment_to_markdown(html) == "Tea"
