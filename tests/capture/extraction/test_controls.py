import pytest

from kbtray.capture.extraction import fragment_to_markdown


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<p>The <button class="term">sluice</button> was opened.</p>', "The sluice was opened."),
        ("<p>It was opened. <button>Share</button></p>", "It was opened."),
        ("<textarea readonly>a = 1\n  b = 2</textarea>", "```\na = 1\n  b = 2\n```"),
        ("<p>Reply</p><textarea>Your words</textarea>", "Reply"),
        ('<p>Run <input readonly value="pip install weir"></p>', "Run `pip install weir`"),
        ('<p>Share <input readonly value="https://a.example/b"></p>', "Share"),
        ('<h2><a class="header-anchor" href="#a"><span>Setting up</span></a></h2>', "## Setting up"),
        ('<h2>Setting up<a class="header-anchor" href="#a">Permalink</a></h2>', "## Setting up"),
        ('<x-card><template shadowrootmode="open"><p>Shown</p></template></x-card>', "Shown"),
        ('<object data="/plan.svg" type="image/svg+xml"></object>', "![](https://a.example/plan.svg)"),
        (
            '<p>Try:</p><iframe src="/demo.html" height="400"></iframe>',
            "Try:\n\n[▶](https://a.example/demo.html)",
        ),
        ('<p>Try:</p><iframe src="/slot.html" height="250"></iframe>', "Try:"),
    ],
)
def test_what_a_reader_sees_in_a_control_or_a_frame_is_kept(html, markdown):
    assert fragment_to_markdown(html, "https://a.example/") == markdown


@pytest.mark.parametrize(
    ("icon", "words"),
    [
        ('<svg aria-label="Included"><path/></svg>', "Included"),
        ("<svg><title>No</title></svg>", "No"),
        ('<svg aria-hidden="true"></svg><span class="sr-only">Yes</span>', "Yes"),
        ('<i class="fa fa-check"></i>', "✓"),
        ('<svg class="lucide lucide-x"></svg>', "✗"),
        ('<input type="checkbox" checked disabled>', "✓"),
        ('<i class="fa fa-check"></i> 5 GB', "5 GB"),
    ],
)
def test_an_icon_in_a_cell_keeps_its_meaning(icon, words):
    html = f"<table><tr><th>Feature</th><th>Pro</th></tr><tr><td>Sync</td><td>{icon}</td></tr></table>"
    assert fragment_to_markdown(html).endswith(f"| Sync | {words} |")


def test_each_panel_is_named_after_its_tab():
    html = """<div role="tablist"><button role="tab">macOS</button><button role="tab">Linux</button></div>
        <div role="tabpanel"><p>Use brew.</p></div><div role="tabpanel" hidden><p>Use apt.</p></div>"""
    assert fragment_to_markdown(html).split("\n\n") == ["**macOS**", "Use brew.", "**Linux**", "Use apt."]


@pytest.mark.parametrize(
    ("panel", "markdown"),
    [("<p>It takes three days.</p>", "Shipping\n\nIt takes three days."), ('<a href="/eu">Europe</a>', "")],
)
def test_a_folded_text_is_kept_but_a_folded_menu_is_not(panel, markdown):
    html = (
        f'<button aria-expanded="false" aria-controls="p">Shipping</button><div id="p" hidden>{panel}</div>'
    )
    assert fragment_to_markdown(html) == markdown


@pytest.mark.parametrize("name", ["toggle-content", "read-more-text"])
def test_a_text_behind_a_toggle_is_kept(name):
    assert fragment_to_markdown(f'<div class="{name}" style="display:none">Forty-two</div>') == "Forty-two"
