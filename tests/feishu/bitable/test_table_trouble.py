"""What people and Feishu do to the table itself."""

import pytest

from kbtray.feishu.api import endpoints
from kbtray.feishu.api.refusals import GoneError, NotSharedError
from kbtray.feishu.bitable.store import PairStore
from tests.support.fake_feishu import ApiError
from tests.support.fake_feishu.bitable import NUMBER
from tests.support.feishu_bitable import SyncedVault, url_cell


@pytest.fixture
def note(synced):
    note_id = synced.note(remark="keep me", tags=["a"])
    synced.sync()
    return note_id


def test_a_renamed_column_is_followed(synced, note):
    synced.table.field("Remark").name = "想法"
    synced.edit_row(note, 想法="changed")
    synced.sync()
    assert synced.read(note).get("remark") == "changed" and not synced.table.field("Remark")


def test_a_column_renamed_in_mid_sync_empties_nothing(synced, note):
    synced.edit(note, tags=["b"])
    synced.fake.faults.add(lambda: setattr(synced.table.field("Remark"), "name", "想法"), "get_records")
    synced.sync()
    assert synced.read(note).get("remark") == synced.row(note)["想法"] == "keep me"


@pytest.mark.parametrize("loses_base", [False, True])
@pytest.mark.parametrize("name", ["Remark", "Remark (kbtray)"])
def test_a_deleted_or_retyped_column_is_made_anew_and_filled(synced, note, name, loses_base):
    if name == "Remark":
        synced.table.fields.remove(synced.table.field("Remark"))
    else:
        synced.table.field("Remark").type = NUMBER
    synced.edit_row(note, Tags=[])
    if loses_base:
        synced.lose_base()
    synced.sync()
    assert synced.read(note).get("remark") == synced.row(note)[name] == "keep me"
    assert synced.read(note).tags == []
    synced.assert_settled()


def test_an_erased_mark_is_written_again(synced, note):
    synced.edit_row(note, kbtray=None, Tags=["b"])
    synced.sync()
    assert synced.row(note)["Tags"] == synced.read(note).tags == ["b"]


def test_rows_hidden_by_permissions_are_not_taken_for_deleted(synced, note):
    synced.base.hides_rows = True
    synced.edit_row(note, Read=True)
    with pytest.raises(NotSharedError, match="advanced permissions"):
        synced.sync()
    synced.base.hides_rows = False
    assert synced.sync().rows == 1 and synced.read(note).get("read")


def test_a_deleted_table_is_named(synced, note):
    synced.base.tables.clear()
    with pytest.raises(GoneError, match="not found"):
        synced.sync()
    assert synced.read(note)


def test_an_edit_that_leaves_the_revision_alone_is_found_within_hours(synced, note):
    synced.table.person_raises_revision = False
    synced.edit_row(note, Read=True)
    synced.fake.clock.advance(6 * 3600)
    synced.sync()
    assert synced.read(note).get("read")


@pytest.mark.parametrize("loses_base", [False, True])
def test_a_deletion_between_two_pages_doubles_no_row(synced, loses_base):
    blanks = [synced.table.add({}) for _ in range(endpoints.RECORDS.page_size)]
    note = synced.note()
    synced.sync()
    synced.table.add({})
    if loses_base:
        synced.lose_base()
    synced.fake.faults.add(lambda: synced.table.delete(blanks[0]), "list_records", after=1)
    assert synced.sync().rows_added == 0 and len(synced.row_ids(note)) == 1


def test_a_row_deleted_just_before_a_write_does_not_block_the_others(synced, note):
    other = synced.note()
    synced.sync()
    for each in (note, other):
        synced.edit(each, read=True)
    synced.fake.faults.add(lambda: synced.table.delete(*synced.row_ids(note)), "update_records")
    synced.sync()
    assert synced.row(other)["Read"] and synced.row(note)["Read"]


@pytest.mark.parametrize(
    "route",
    [
        "list_tables",
        "list_fields",
        "list_records",
        "get_records",
        "create_records",
        "update_records",
        "delete_records",
    ],
)
def test_one_internal_error_does_not_end_a_sync(synced, note, route):
    deleted = synced.note()
    synced.sync()
    synced.file(deleted).unlink()
    synced.edit_row(note, Tags=["b"])
    new = synced.note()
    synced.fake.faults.add(ApiError(1255002, status=200), route)
    assert not synced.sync().problems and synced.fake.faults.injected
    assert synced.read(note).tags == ["b"] and synced.row(new) and len(synced.table.rows()) == 2


def test_an_update_that_timed_out_is_not_sent_again_over_a_later_edit(synced, note):
    def carry_out_and_time_out():
        (pair,) = PairStore(synced.app, synced.base.token, synced.table.id).pairs.values()
        synced.edit_row(note, Tags=["ours"], kbtray=pair.sent_mark)
        synced.edit_row(note, Tags=["theirs"])
        raise ApiError(1254607)

    synced.edit(note, tags=["ours"])
    synced.fake.faults.add(carry_out_and_time_out, "update_records")
    synced.sync()
    bodies = [call.body for call in synced.fake.calls_to("update_records")]
    assert len(set(bodies)) == len(bodies)
    assert synced.read(note).tags == synced.row(note)["Tags"] == ["theirs"]


def test_rows_too_large_for_one_reply_are_read_in_smaller_parts(synced):
    notes = [synced.note(remark="长" * 1000) for _ in range(12)]
    synced.sync()
    synced.bitable.largest_reply = 12_000
    for each in notes:
        synced.edit_row(each, Read=True)
    assert not synced.sync().problems
    assert all(synced.read(each).is_read for each in notes)
    synced.assert_settled()


def test_a_deletion_between_two_small_pages_doubles_no_row(synced):
    first = synced.table.add({"Remark": "长" * 1000})
    note = synced.note(remark="长" * 1000)
    synced.sync()
    synced.lose_base()
    synced.bitable.largest_reply = 5000
    # Eight sizes from 500 down to 3 are refused, and then the first page is given.
    synced.fake.faults.add(lambda: synced.table.delete(first), "list_records", after=9)
    assert synced.sync().rows_added == 0 and len(synced.row_ids(note)) == 1 and synced.fake.faults.injected


def test_one_refused_row_does_not_block_its_batch(synced):
    notes = [synced.note() for _ in range(4)]
    synced.fake.faults.add(ApiError(1254068, status=200), "create_records", times=3)
    (problem,) = synced.sync().problems
    assert synced.read(notes[-1]).path in problem and len(synced.table.rows()) == 3
    assert synced.routes_of_sync() == ["list_tables"]
    assert not synced.sync(full=True).problems and len(synced.table.rows()) == 4


def test_a_full_table_holds_the_newest_notes_and_still_syncs(synced):
    synced.table.most_rows = 5
    notes = [synced.note() for _ in range(9)]
    assert "full" in synced.sync().problems[0]
    assert [bool(synced.row_ids(note)) for note in notes] == [False] * 4 + [True] * 5
    assert synced.routes_of_sync() == ["list_tables"]
    synced.edit_row(notes[-1], Read=True)
    assert synced.routes_of_sync().count("create_records") == 1 and synced.read(notes[-1]).get("read")
    synced.table.most_rows = 9
    assert not synced.sync(full=True).problems and len(synced.table.rows()) == 9


def test_a_create_that_lands_late_doubles_no_row(synced):
    note = synced.note()
    synced.fake.faults.add("drop", "create_records")
    synced.sync()
    lost, repeated = synced.fake.calls_to("create_records")
    assert lost.query["client_token"] == repeated.query["client_token"]
    synced.table.add(lost.json["records"][0]["fields"])  # as if Feishu had forgotten the token
    synced.sync()
    assert len(synced.row_ids(note)) == 1


def test_two_computers_take_turns(synced, note, new_instance):
    other = SyncedVault(new_instance("laptop"), synced.fake, synced.bitable)
    other.kb.set(vault=str(synced.kb.vault), bitable__url=synced.app.settings.bitable.url)
    synced.edit(note, tags=["a", "b"])
    other.sync()
    synced.edit_row(note, Tags=["a"])
    synced.table.add({"Link": url_cell("https://b.example/1")})
    synced.sync()
    other.sync()
    assert synced.read(note).tags == ["a"] and len(synced.table.rows()) == 2
    synced.assert_settled()


def test_the_rows_of_another_vault_are_left_alone(synced, note, new_instance):
    other = SyncedVault(new_instance("other"), synced.fake, synced.bitable)
    other.kb.set(bitable__url=synced.app.settings.bitable.url)
    before = synced.table.rows()
    other.sync()
    other.sync(full=True)
    assert synced.table.rows() == before and not other.kb.notes()
