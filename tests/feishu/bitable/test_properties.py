"""Values on their way between front matter and cells."""

from datetime import datetime

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from kbtray.feishu.bitable.columns import WANTED, Column, read_cells, write_cells
from kbtray.feishu.bitable.merge import merge
from kbtray.feishu.bitable.values import BLANK, Values, edit_towards, tidy_tags, tidy_text, values_of
from kbtray.vault.note import Draft, Note
from tests.feishu.inbox.strategies import MARKUP, URL

COLUMNS = {field: Column(field, field, types[0]) for field, (types, *_) in WANTED.items()}
TYPED = (
    MARKUP | st.text(max_size=8) | st.sampled_from(["null", "~", "no", "1.10", "2026-01-01", "a: b", "---"])
)
TEXTS = TYPED.map(tidy_text)
VALUES = st.builds(
    Values,
    title=TEXTS,
    link=st.just(URL),
    summary=TEXTS,
    tags=st.lists(TYPED, max_size=3).map(tidy_tags),
    remark=TEXTS,
    read=st.booleans(),
    date=st.integers(10**6, 10**10),
)
NOTE = Note.new(
    "3f9a1c7e52b04d68", "web", Draft("标题", "正文", {"source": URL}), datetime.now().astimezone()
)


@given(VALUES)
def test_what_is_written_to_cells_is_read_back(values):
    cells = dict.fromkeys(COLUMNS) | write_cells(COLUMNS, BLANK, values, "mark")
    assert read_cells(COLUMNS, cells) == (values, "mark")


@given(VALUES)
def test_a_rows_words_reach_the_note_as_text_and_then_rest(row):
    before = values_of(NOTE)
    note = Note("a.md", NOTE.edited(edit_towards(NOTE, merged := merge(before, before, row))))
    after = values_of(note)
    assert (note.id, note.body, note.is_private) == (NOTE.id, NOTE.body, False)
    assert replace(after, tags=()) == replace(merged, tags=())
    assert not edit_towards(note, merge(row, after, row)).fields


@given(VALUES, VALUES, VALUES)
def test_a_merge_keeps_every_line_and_tag_that_either_side_added(base, note, row):
    merged = merge(base, note, row)
    for side in (note, row):
        assert set(side.tags) - set(base.tags) <= set(merged.tags)
        for field in ("summary", "remark"):
            added = set(getattr(side, field).split("\n")) - set(getattr(base, field).split("\n"))
            assert all(line.strip() in getattr(merged, field) for line in added)
