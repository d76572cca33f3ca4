import pytest

from kbtray.capture.extraction import extract, fragment_to_markdown

PROSE = (
    "<p>Green tea is steamed or fired soon after picking, which keeps the leaf from browning in store.</p>"
    * 5
)


@pytest.mark.parametrize(
    "note",
    [
        # Tufte CSS
        '<label for="a" class="margin-toggle sidenote-number"></label><input type="checkbox" id="a">'
        '<span class="sidenote">Not <em>boiling</em>.</span>',
        '<label for="a" class="margin-toggle">⊕</label><input type="checkbox" id="a">'
        '<span class="marginnote">Not <em>boiling</em>.</span>',
        # LaTeXML
        '<span class="ltx_note ltx_role_footnote"><sup class="ltx_note_mark">4</sup><span class="ltx_note_outer">'
        '<span class="ltx_note_content"><sup class="ltx_note_mark">4</sup><span class="ltx_tag">4</span>'
        "Not <em>boiling</em>.</span></span></span>",
        # WordPress plug-ins
        '<sup class="modern-footnotes-footnote"><a href="javascript:void(0)">4</a></sup>'
        '<span class="modern-footnotes-footnote__note" style="display:none">Not <em>boiling</em>.</span>',
        '<span class="footnote"><button>4</button>'
        '<span class="footnote-popup" hidden>Not <em>boiling</em>.</span></span>',
        '<sup>4</sup><span role="tooltip" hidden>Not <em>boiling</em>.</span>',
        '<sup><a href="#fn4">4</a></sup><span id="fn4" class="sidenote"><sup>4</sup> Not <em>boiling</em>.</span>',
        '<sup data-footnote="Not &lt;em&gt;boiling&lt;/em&gt;.">4</sup>',
        "<d-footnote>Not <em>boiling</em>.</d-footnote>",
    ],
)
def test_a_note_inside_a_sentence_becomes_a_footnote(note):
    markdown = fragment_to_markdown(f"<p>Use hot water{note} and wait.</p><p>Pour.</p>")
    assert markdown == "Use hot water[^1] and wait.\n\nPour.\n\n[^1]: Not *boiling*."


def test_a_margin_note_beside_a_paragraph_is_marked_at_its_end():
    html = '<p>Use hot water.</p><aside class="margin-note">Not boiling.</aside><p>Pour.</p>'
    assert fragment_to_markdown(html) == "Use hot water.[^1]\n\nPour.\n\n[^1]: Not boiling."


LINKED = '<sup><a href="#n{0}" id="r{0}">{0}</a></sup>'
RAISED = "<sup>{0}</sup>"


@pytest.mark.parametrize(
    ("mark", "notes"),
    [
        (LINKED, '<ol hidden><li id="n1">Not boiling. <a href="#r1">↩</a><li id="n2">2 minutes.</ol>'),
        (
            LINKED,
            '<dialog id="n1">Not boiling.</dialog><div id="n2" style="display:none">[2] 2 minutes.</div>',
        ),
        (LINKED, '<p><a name="n1" href="#r1">[1]</a> Not boiling.</p><p id="n2">2. 2 minutes.</p>'),
        (LINKED, '<dl><dt id="n1">1</dt><dd>Not boiling.</dd><dt id="n2">2</dt><dd>2 minutes.</dd></dl>'),
        (
            LINKED,
            '<table id="n1"><tr><td>[1]</td><td>Not boiling.</td></tr></table>'
            '<table id="n2"><tr><td>[2]</td><td>2 minutes.</td></tr></table>',
        ),
        (
            ' [<a href="#f{0}n">{0}</a>]',
            '<div>[<a name="f1n">1</a>] Not boiling.<br><br>[<a name="f2n">2</a>] 2 minutes.</div>',
        ),
        (
            LINKED + '<span class="sidenote">Not boiling.</span>',
            '<ol><li id="n1">Not boiling.</li><li id="n2">2 minutes.</li></ol>',
        ),
        (RAISED, '<ol class="footnotes"><li>Not boiling.</li><li>2 minutes.</li></ol>'),
        (RAISED, '<div id="endnotes"><p>1. Not boiling.<br>2. 2 minutes.</p></div>'),
        (RAISED, "<p><sup>1</sup>Not boiling.</p><p><sup>2</sup> 2 minutes.</p>"),
        (
            '<sup><a href="javascript:;">[{0}]</a></sup>',
            '<div class="footnote-footer"><a>1</a>. Not boiling.</div><div class="footnote-footer">2. 2 minutes.</div>',
        ),
    ],
)
def test_a_list_of_notes_becomes_footnotes(mark, notes):
    second = mark.format(2).replace("Not boiling", "2 minutes")
    markdown = fragment_to_markdown(f"<p>Use water{mark.format(1)} and wait.{second}</p>{notes}")
    assert markdown == "Use water[^1] and wait.[^2]\n\n[^1]: Not boiling.\n\n[^2]: 2 minutes."


def test_a_note_keeps_its_later_paragraphs():
    notes = '<p id="n1">One.</p><p>More.</p><p id="n2">Two.</p><p>Goodbye.</p>'
    markdown = fragment_to_markdown(f"<p>Tea{LINKED.format(1)} leaf{LINKED.format(2)}</p>{notes}")
    assert markdown == "Tea[^1] leaf[^2]\n\nGoodbye.\n\n[^1]: One.\n\n    More.\n\n[^2]: Two."


def test_each_post_has_its_own_notes():
    post = f'<p>Tea{LINKED.format(1)}</p><ol><li id="n1">%s</li></ol>'
    assert (
        fragment_to_markdown(post % "One." + post % "Two.")
        == "Tea[^1]\n\nTea[^2]\n\n[^1]: One.\n\n[^2]: Two."
    )


def test_powers_and_verse_numbers_are_not_marks():
    html = '<p>Tea<sup>1</sup> on 5 m<sup>2</sup></p><ol class="footnotes"><li>One.</li><li>Two.</li></ol>'
    assert fragment_to_markdown(html).startswith("Tea[^1] on 5 m<sup>2</sup>\n")
    verses = "<p><sup>1</sup>Rise. <sup>2</sup>Walk.</p><p><sup>1</sup>Sit.</p><p><sup>2</sup>Rest.</p>"
    assert "[^" not in fragment_to_markdown(verses)


def test_notes_outside_the_article_come_with_it():
    html = f"""<main><article><h1>Tea</h1>{PROSE}<p>The water should be hot, and the pot warm.<sup>[1]</sup></p>{PROSE}
        </article></main><footer><h3>Notes</h3><p>[1] Not boiling.</p></footer>"""
    markdown = extract(html.encode(), "https://example.com/tea").markdown
    assert "warm.[^1]" in markdown
    assert markdown.endswith("[^1]: Not boiling.")
