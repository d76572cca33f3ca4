from kbtray.index.search.results import Hit
from kbtray.ui.notes.note_list import NoteList
from kbtray.ui.notes.rows import CompactRow


def test_the_divider_stays_above_the_first_guess_as_rows_come_and_go(qt):
    def rows_with_a_divider():
        return [row for row in range(len(notes.keys)) if notes.rowHeight(row) > CompactRow.HEIGHT]

    hits = [Hit(f"{key}.md", "Title", "", "", "", 0, key=key, is_guess=key > 0) for key in range(3)]
    notes = NoteList(CompactRow)
    notes.show_hits(hits, [])
    assert rows_with_a_divider() == [notes.first_guess] == [1]
    notes.insert_keys({7: 0})
    assert rows_with_a_divider() == [2]
    notes.remove_keys([7, 0])
    assert rows_with_a_divider() == [0]
    notes.show_hits(hits[:1], [])
    assert (rows_with_a_divider(), notes.first_guess) == ([], None)
