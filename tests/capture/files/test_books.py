import pytest

from kbtray.core.errors import KbtrayError
from tests.support.sample_files import epub, png


def test_a_book_gives_its_chapters_in_order_with_its_title_authors_and_pictures(kb, tmp_path):
    cover = '<svg><image xlink:href="../cover.png"/></svg>'
    chapters = {
        "z 1.xhtml": f"{cover}<h1>第一章</h1><script/><p>春&nbsp;天</p>",
        "a.xhtml": '<p><a id="x"/>夏<br/>天</p>',
    }
    about = "<dc:description>a&nbsp;b & c</dc:description><dc:title>四季</dc:title>"
    about += "<dc:creator>编写组</dc:creator><dc:creator>译制组</dc:creator>"
    (file := tmp_path / "a.epub").write_bytes(epub(chapters, {"OPS/cover.png": png()}, about))
    kb.run("add", file)
    (note,) = kb.notes()
    assert (note.title, note.get("author")) == ("四季", "编写组, 译制组")
    _, picture, *text = note.body.split("\n\n")
    assert picture.startswith("![](../attachments/")
    assert text == ["# 第一章", "春 天", "夏  \n天"]


def test_notes_are_found_in_other_chapters_though_their_ids_repeat(read_file):
    mark = '<a epub:type="noteref" href="{}#n1">1</a>'
    note = '<aside epub:type="footnote" hidden="" id="n1"><p>{}</p></aside>'
    chapters = {
        "1.xhtml": f"<p>One{mark.format('')}</p>{note.format('Near')}",
        "2.xhtml": f"<p>Two{mark.format('end.xhtml')}</p>",
        "end.xhtml": note.format("Far"),
    }
    assert read_file("a.epub", epub(chapters)).markdown == "One[^1]\n\nTwo[^2]\n\n[^1]: Near\n\n[^2]: Far"


def test_a_formula_is_read_in_place_of_its_picture(read_file):
    formula = "<m:math><m:mfrac><m:mn>1</m:mn><m:mi>n</m:mi></m:mfrac></m:math>"
    switch = f"<epub:switch><epub:case>{formula}</epub:case>"
    switch += '<epub:default><img src="f.png"/></epub:default></epub:switch>'
    assert read_file("a.epub", epub({"1.xhtml": f"<div>So {switch}</div>"})).markdown == r"So $\frac{1}{n}$"


def test_what_a_book_lacks_or_a_note_cannot_show_is_named(read_file):
    media = ['<audio src="a.mp3"/>', "<svg><text>North</text></svg>", '<img src="../../../../etc/b.png"/>']
    markdown = read_file(
        "a.epub", epub({"1.xhtml": "".join(f"<p>{each}</p>" for each in media), "2.xhtml": ""})
    ).markdown
    for what in (
        "a recording (a.mp3)",
        "a drawing (North)",
        "not in the file (../",
        "a chapter (OPS/text/2.xhtml)",
    ):
        assert what in markdown


def test_a_book_is_refused_only_if_its_text_is_encrypted(read_file):
    def book(locked):
        listing = f'<encryption><CipherReference URI="{locked}"/></encryption>'
        return epub({"1.xhtml": "<p>Text</p>"}, {"META-INF/encryption.xml": listing})

    assert read_file("a.epub", book("OPS/font.otf")).markdown == "Text"
    with pytest.raises(KbtrayError, match="DRM"):
        read_file("a.epub", book("OPS/text/1.xhtml"))


def test_a_link_to_a_book_is_read_by_its_type(site, capture):
    note = capture(site.serve("/download", epub({"1.xhtml": "<p>Text</p>"}), "application/epub+zip"))
    assert (note.title, note.body.split("\n\n")[-1]) == ("A book", "Text")
