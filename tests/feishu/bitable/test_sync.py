import pytest

from kbtray.core.errors import PassingError, StorageError
from kbtray.feishu.bitable.values import LONGEST_CELL
from kbtray.vault.identity import link_id
from kbtray.vault.twins import fold
from tests.feishu.bitable.library import START, url_cell
from tests.support.fake_feishu.bitable import TEXT


def synced(library, *arguments, **fields):
    note = library.note(*arguments, **fields)
    library.sync()
    return note


def test_a_note_is_a_row_and_its_text_stays_text(library):
    fields = {"summary": "=SUM(A1)", "tags": ["ai", "检索"], "remark": '<at id="all">\n[a](b)', "read": True}
    note = synced(library, "混合检索: 原理", **fields)
    assert library.row(note) | {"kbtray": ""} == {
        "Title": "混合检索: 原理", "Link": url_cell("https://a.example/1"), "Summary": "=SUM(A1)",
        "Tags": ["ai", "检索"], "Remark": '<at id="all">\n[a](b)', "Read": True,
        "Date": int(START.timestamp() + 60) * 1000, "kbtray": "",
    }  # fmt: skip
    library.assert_settled()


def test_calls_follow_what_has_changed(library):
    note = synced(library)
    assert library.routes_of_sync() == ["list_tables"]
    library.note()
    assert library.routes_of_sync() == ["list_tables", "create_records"]
    library.edit(note, author="not in the table")
    assert library.routes_of_sync() == ["list_tables"]
    library.edit(note, tags=["a"])
    assert library.routes_of_sync() == ["list_tables", "get_records", "list_fields", "update_records"]
    assert library.fake.calls[-1].json["records"][0]["fields"].keys() == {"Tags", "kbtray"}


def test_row_edits_reach_the_note_and_leave_the_rest_alone(library):
    note = synced(library, tags=["z", "a", "old"], summary="摘要", read=True, rating="5")
    remark = "---\nprivate: true\r\n\x1b[0m  "
    library.edit_row(
        note, Title="新 标题\n", Tags=["z", "a", "deep learning"], Remark=remark, Summary=None, Read=False,
        Date=1_700_000_000_123,
    )  # fmt: skip
    library.sync()
    after = library.read(note)
    assert (after.title, after.tags, after.body) == ("新 标题", ["z", "a", "deep-learning"], "正文")
    assert after.get("remark") == "---\nprivate: true\n[0m" and not after.is_private
    assert after.get("rating") == "5" and not {"read", "summary"} & after.front.values.keys()
    assert after.collected_at.timestamp() == 1_700_000_000
    assert "deep-learning" in library.row(note)["Tags"]
    library.assert_settled()


def test_a_true_conflict_keeps_both_values(library):
    note = synced(library, remark="first", tags=["a", "b"])
    library.edit(note, title="ui title", remark="ui", tags=["b", "c"])
    library.edit_row(note, Title="phone title", Remark="phone", Tags=["a", "d"])
    library.sync()
    row = library.row(note)
    assert (row["Title"], row["Tags"]) == ("ui title", ["c", "d"])
    assert row["Remark"] == library.read(note).get("remark") == "ui\nphone\nTitle in the table: phone title"
    library.assert_settled()


def test_emptied_title_link_and_date_are_put_back(library):
    note = synced(library)
    before = library.row(note)
    library.edit_row(note, Title=None, Link=None, Date=None)
    library.sync()
    assert library.row(note) | {"kbtray": ""} == before | {"kbtray": ""}


def test_a_changed_link_is_captured_as_another_note(library):
    note = synced(library)
    library.edit_row(note, Link=url_cell("https://b.example/other"))
    assert library.sync().captured == [link_id("https://b.example/other")]
    assert library.read(note).source == library.row(note)["Link"]["link"] == "https://a.example/1"
    assert "https://b.example/other" in library.read(note).get("remark")


def test_a_remark_longer_than_a_cell_keeps_its_end(library):
    note = synced(library, remark="长" * LONGEST_CELL + "end")
    library.edit_row(note, Remark="start" + "长" * 10)
    library.sync()
    assert library.read(note).get("remark") == library.row(note)["Remark"] == "start" + "长" * 10 + "end"


def test_a_link_that_feishu_shows_as_a_title_keeps_its_address(library):
    note = synced(library)
    segments = [
        {"type": "text", "text": "see "},
        {"type": "url", "text": "指南", "link": "https://c.example/g"},
    ]
    library.edit_row(note, Remark=segments)
    library.sync()
    assert library.read(note).get("remark") == "see 指南 https://c.example/g"
    library.assert_settled()


@pytest.mark.parametrize(
    ("cells", "title"),
    [
        ({"Link": url_cell("https://b.example/p?utm_source=x"), "Title": "我的标题"}, "我的标题"),
        ({"Title": "https://b.example/p"}, "b.example/p"),
        ({"Title": "【混合检索入门】 https://b.example/p"}, "混合检索入门"),
    ],
)
def test_a_new_row_with_a_link_is_captured(library, cells, title):
    row_id = library.table.add({**cells, "Tags": ["phone"], "Remark": "later", "Read": True})
    library.sync()
    (note,) = library.kb.notes("pending")
    assert (note.source, note.title, note.get("via")) == ("https://b.example/p", title, "feishu")
    assert (note.tags, note.get("remark"), note.get("read")) == (["phone"], "later", "true")
    assert library.row_ids(note.id) == [row_id] == list(library.table.rows())
    library.assert_settled()


def test_rows_without_a_web_link_are_left_alone(library):
    for cells in ({}, {"Title": "still typing"}, {"Link": url_cell("file:///notes.txt")}):
        library.table.add(cells)
    before = library.table.rows()
    library.sync()
    assert library.table.rows() == before and not library.kb.notes()


def test_a_second_row_for_a_known_link_is_folded_in(library):
    note = synced(library, tags=["a"], remark="one")
    library.table.add({"Link": url_cell("http://www.a.example/1/"), "Tags": ["b"], "Remark": "two"})
    library.sync()
    assert len(library.table.rows()) == 1
    assert (library.row(note)["Tags"], library.row(note)["Remark"]) == (["a", "b"], "one\ntwo")
    library.assert_settled()


def test_a_copied_row_with_another_link_is_a_new_note(library):
    note = synced(library)
    library.table.add(library.row(note) | {"Link": url_cell("https://b.example/2"), "Title": "另一篇"})
    library.sync()
    assert library.read(note).title == "混合检索"
    assert library.row(link_id("https://b.example/2"))["Title"] == "另一篇"


def test_folded_notes_end_as_one_row_with_the_edits_of_both(library):
    first, second = library.note(), synced(library, "twin")
    library.edit_row(second, Remark="typed in the twin")
    fold(library.app.vault, library.read(first), library.read(second))
    library.sync()
    assert [cells["Remark"] for cells in library.table.rows().values()] == ["typed in the twin"]
    library.assert_settled()


def test_a_deleted_row_stays_away_until_its_note_changes_or_a_full_sync(library):
    notes = [library.note(), synced(library)]
    for row_id in library.table.rows():
        library.table.delete(row_id)
    library.sync()
    library.assert_settled()
    assert len(library.kb.notes()) == 2 and not library.table.rows()
    library.edit(notes[0], tags=["back"])
    assert library.sync().rows == 1
    assert library.sync(full=True).rows == 2


def test_a_deleted_note_takes_its_row_unless_the_row_has_words_of_its_own(library):
    library.table.add_field("Mine", TEXT)
    plain, edited, extended = library.note(), library.note(), synced(library)
    library.edit_row(edited, Remark="only here")
    library.edit_row(extended, Mine="only here")
    for note in (plain, edited, extended):
        library.file(note).unlink()
    library.sync()
    assert [bool(library.row_ids(note)) for note in (plain, edited, extended)] == [False, True, True]
    assert library.routes_of_sync() == ["list_tables"]
    library.lose_base()
    library.sync()
    assert not library.kb.notes() and len(library.table.rows()) == 2


def test_nothing_private_unfetched_or_the_users_own_is_sent(library):
    library.note("secret private", private=True)
    library.note("secret intranet", status="pending")
    library.note("secret failed", status="failed")
    library.kb.write("diary.md", "# secret diary")
    library.kb.set(search__excluded_folders=["archive"])
    library.kb.write(
        "archive/a.md", (file := library.file(library.note("secret excluded"))).read_text("utf-8")
    )
    file.unlink()
    library.sync()
    assert not any(b"secret " in call.body for call in library.fake.calls)

    library.kb.set(bitable__send_private=True, bitable__send_own_files=True)
    library.sync()
    assert {cells["Title"] for cells in library.table.rows().values()} == {"secret private", "secret diary"}
    library.kb.set(bitable__send_private=False, bitable__send_own_files=False)
    library.sync()
    assert not library.table.rows()


def test_an_own_file_takes_edits_but_no_id(library):
    library.kb.set(bitable__send_own_files=True)
    file = library.kb.write("diary.md", "# 日记\n\n正文\n")
    library.sync()
    library.table.edit(*library.table.rows(), {"Tags": ["life"]})
    library.sync()
    assert file.read_text("utf-8") == "---\ntags: [life]\n---\n# 日记\n\n正文\n"
    library.assert_settled()


@pytest.mark.parametrize("loses_base", [False, True])
def test_a_note_that_becomes_private_leaves_with_its_last_edits(library, loses_base):
    note = synced(library)
    library.edit_row(note, Tags=["phone"])
    library.edit(note, private=True, remark="secret words")
    if loses_base:
        library.lose_base()
    library.sync()
    assert not library.table.rows() and library.read(note).tags == ["phone"]
    assert not any(b"secret words" in call.body for call in library.fake.calls)


def test_a_private_conflict_copy_makes_the_note_private(library):
    file = library.file(synced(library))
    library.kb.write(
        file.with_stem(f"{file.stem} (conflict)"),
        file.read_text("utf-8").replace("tags: []", "private: true"),
    )
    library.sync()
    assert not library.table.rows()
    library.assert_settled()


def test_broken_front_matter_holds_the_row_until_it_is_mended(library):
    note = synced(library, tags=["a"])
    file = library.file(note)
    good = file.read_text("utf-8")
    file.write_text(good.replace("[a]", "[a"), "utf-8")
    library.edit_row(note, Remark="waiting")
    assert "not valid YAML" in library.sync().problems[0]
    assert library.row(note)["Tags"] == ["a"] and library.routes_of_sync() == ["list_tables"]
    file.write_text(good, "utf-8")
    assert not library.sync().problems and library.read(note).get("remark") == "waiting"
    file.write_text(file.read_text("utf-8").replace("[a]", "[a]\nprivate:true"), "utf-8")
    library.sync()
    assert not library.table.rows()


def test_an_unplugged_vault_empties_no_table(library):
    synced(library)
    library.kb.vault.rename(library.kb.home / "away")
    library.kb.vault.mkdir()
    with pytest.raises(StorageError):
        library.sync()
    assert len(library.table.rows()) == 1


def test_a_change_taken_back_after_a_lost_reply_holds(library):
    note = synced(library)
    library.edit(note, read=True)
    library.fake.faults.add("drop_reply", "update_records")
    with pytest.raises(PassingError):
        library.one_round()
    library.edit_row(note, Read=False)
    library.sync()
    assert not library.read(note).get("read") and not library.row(note)["Read"]


@pytest.mark.parametrize("damage", [None, b"not a database" * 500])
def test_without_the_stored_base_the_marks_tell_who_changed_what(library, damage):
    note = synced(library, tags=["a", "b", "c"], remark="old", summary="old", read=True)
    library.edit(note, tags=["b", "c"], remark="new")
    library.edit_row(note, Tags=["a", "b", "d"], Read=False, Title="renamed", Summary=None)
    (file,) = (library.kb.folders.data / "bitable").glob("*.sqlite")
    library.lose_base()
    if damage:
        library.kb.write(file, damage)
    library.sync()
    after = library.read(note)
    assert (after.tags, after.title, after.get("remark")) == (["b", "d"], "renamed", "new")
    assert not after.get("read") and not after.get("summary") and len(library.table.rows()) == 1
    library.assert_settled()


@pytest.mark.parametrize(
    "fields",
    [
        'title: "two   spaces\\n"\ntags: "#a, b c, a"\nremark: [one, two]\nread: Yes',
        "title: 2024\ncollected_at: 1970-01-01T00:00:00+00:00\nsummary: >\n  folded\n  text",
        'source: "https://a.example/中文 "\nremark: "\\ttab\\r\\n\\u2028 \\U0001F600"\ncollected_at: soon',
    ],
)
def test_front_matter_as_people_write_it_is_no_edit(library, fields):
    library.kb.set(bitable__send_own_files=True)
    data = f"\ufeff---\n{fields}\n---\n正文\n".replace("\n", "\r\n").encode()
    file = library.kb.write("mine.md", data)
    library.sync()
    library.assert_settled()
    assert file.read_bytes() == data
    library.table.edit(*library.table.rows(), {"Title": "renamed"})
    library.sync()
    assert library.app.vault.read("mine.md").title == "renamed"


def test_the_users_own_words_for_read_and_a_list_of_remarks_outlast_the_table(library):
    note_id = library.note()
    library.edit(note_id, read="on the train", remark=["one", "two"])
    library.sync()
    library.edit_row(note_id, Read=True, Remark="one, two\nthree")
    library.sync()
    note = library.read(note_id)
    assert (note.is_read, "on the train" in note.text, note.items("remark")) == (
        True,
        True,
        ["one", "two", "three"],
    )
    library.assert_settled()
