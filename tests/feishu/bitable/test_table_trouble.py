"""What people and Feishu do to the table itself."""

import pytest

from kbtray.feishu.api import endpoints
from kbtray.feishu.api.refusals import GoneError, NotSharedError
from tests.feishu.bitable.library import Library, url_cell
from tests.support.fake_feishu import ApiError
from tests.support.fake_feishu.bitable import NUMBER


@pytest.fixture
def note(library):
    note_id = library.note(remark="keep me", tags=["a"])
    library.sync()
    return note_id


def test_a_renamed_column_is_followed(library, note):
    library.table.field("Remark").name = "想法"
    library.edit_row(note, 想法="changed")
    library.sync()
    assert library.read(note).get("remark") == "changed" and not library.table.field("Remark")


def test_a_column_renamed_in_mid_sync_empties_nothing(library, note):
    library.edit(note, tags=["b"])
    library.fake.faults.add(lambda: setattr(library.table.field("Remark"), "name", "想法"), "get_records")
    library.sync()
    assert library.read(note).get("remark") == library.row(note)["想法"] == "keep me"


@pytest.mark.parametrize("loses_base", [False, True])
@pytest.mark.parametrize("name", ["Remark", "Remark (kbtray)"])
def test_a_deleted_or_retyped_column_is_made_anew_and_filled(library, note, name, loses_base):
    if name == "Remark":
        library.table.fields.remove(library.table.field("Remark"))
    else:
        library.table.field("Remark").type = NUMBER
    library.edit_row(note, Tags=[])
    if loses_base:
        library.lose_base()
    library.sync()
    assert library.read(note).get("remark") == library.row(note)[name] == "keep me"
    assert library.read(note).tags == []
    library.assert_settled()


def test_an_erased_mark_is_written_again(library, note):
    library.edit_row(note, kbtray=None, Tags=["b"])
    library.sync()
    assert library.row(note)["Tags"] == library.read(note).tags == ["b"]


def test_rows_hidden_by_permissions_are_not_taken_for_deleted(library, note):
    library.base.hides_rows = True
    library.edit_row(note, Read=True)
    with pytest.raises(NotSharedError, match="advanced permissions"):
        library.sync()
    library.base.hides_rows = False
    assert library.sync().rows == 1 and library.read(note).get("read")


def test_a_deleted_table_is_named(library, note):
    library.base.tables.clear()
    with pytest.raises(GoneError, match="not found"):
        library.sync()
    assert library.read(note)


def test_an_edit_that_leaves_the_revision_alone_is_found_within_hours(library, note):
    library.table.person_raises_revision = False
    library.edit_row(note, Read=True)
    library.fake.clock.advance(6 * 3600)
    library.sync()
    assert library.read(note).get("read")


@pytest.mark.parametrize("loses_base", [False, True])
def test_a_deletion_between_two_pages_doubles_no_row(library, loses_base):
    blanks = [library.table.add({}) for _ in range(endpoints.RECORDS.page_size)]
    note = library.note()
    library.sync()
    library.table.add({})
    if loses_base:
        library.lose_base()
    library.fake.faults.add(lambda: library.table.delete(blanks[0]), "list_records", after=1)
    assert library.sync().rows_added == 0 and len(library.row_ids(note)) == 1


def test_a_row_deleted_just_before_a_write_does_not_block_the_others(library, note):
    other = library.note()
    library.sync()
    for each in (note, other):
        library.edit(each, read=True)
    library.fake.faults.add(lambda: library.table.delete(*library.row_ids(note)), "update_records")
    library.sync()
    assert library.row(other)["Read"] and library.row(note)["Read"]


def test_one_refused_row_does_not_block_its_batch(library):
    notes = [library.note() for _ in range(4)]
    library.fake.faults.add(ApiError(1254068, status=200), "create_records", times=3)
    (problem,) = library.sync().problems
    assert library.read(notes[-1]).path in problem and len(library.table.rows()) == 3
    assert library.routes_of_sync() == ["list_tables"]
    assert not library.sync(full=True).problems and len(library.table.rows()) == 4


def test_a_full_table_holds_the_newest_notes_and_still_syncs(library):
    library.table.most_rows = 5
    notes = [library.note() for _ in range(9)]
    assert "full" in library.sync().problems[0]
    assert [bool(library.row_ids(note)) for note in notes] == [False] * 4 + [True] * 5
    assert library.routes_of_sync() == ["list_tables"]
    library.edit_row(notes[-1], Read=True)
    assert library.routes_of_sync().count("create_records") == 1 and library.read(notes[-1]).get("read")
    library.table.most_rows = 9
    assert not library.sync(full=True).problems and len(library.table.rows()) == 9


def test_a_create_that_lands_late_doubles_no_row(library):
    note = library.note()
    library.fake.faults.add("drop", "create_records")
    library.sync()
    lost, repeated = library.fake.calls_to("create_records")
    assert lost.query["client_token"] == repeated.query["client_token"]
    library.table.add(lost.json["records"][0]["fields"])  # as if Feishu had forgotten the token
    library.sync()
    assert len(library.row_ids(note)) == 1


def test_two_computers_take_turns(library, note, new_instance):
    other = Library(new_instance("laptop"), library.fake, library.bitable)
    other.kb.set(vault=str(library.kb.vault), bitable__url=library.app.settings.bitable.url)
    library.edit(note, tags=["a", "b"])
    other.sync()
    library.edit_row(note, Tags=["a"])
    library.table.add({"Link": url_cell("https://b.example/1")})
    library.sync()
    other.sync()
    assert library.read(note).tags == ["a"] and len(library.table.rows()) == 2
    library.assert_settled()


def test_the_rows_of_another_vault_are_left_alone(library, note, new_instance):
    other = Library(new_instance("other"), library.fake, library.bitable)
    other.kb.set(bitable__url=library.app.settings.bitable.url)
    before = library.table.rows()
    other.sync()
    other.sync(full=True)
    assert library.table.rows() == before and not other.kb.notes()
