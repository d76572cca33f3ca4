import pytest

from kbtray.core.errors import PassingError, StorageError
from kbtray.vault.identity import link_id
from kbtray.vault.twins import fold
from tests.support.fake_feishu.bitable import TEXT
from tests.support.feishu_bitable import START, url_cell


def note_with_row(synced, *arguments, **fields):
    note = synced.note(*arguments, **fields)
    synced.sync()
    return note


def test_a_note_is_a_row_and_its_text_stays_text(synced):
    fields = {"summary": "=SUM(A1)", "tags": ["ai", "检索"], "remark": '<at id="all">\n[a](b)', "read": True}
    note = note_with_row(synced, "混合检索: 原理", **fields)
    assert synced.row(note) | {"kbtray": ""} == {
        "Title": "混合检索: 原理", "Link": url_cell("https://a.example/1"), "Summary": "=SUM(A1)",
        "Tags": ["ai", "检索"], "Remark": '<at id="all">\n[a](b)', "Read": True,
        "Date": int(START.timestamp() + 60) * 1000, "kbtray": "",
    }  # fmt: skip
    synced.assert_settled()


def test_calls_follow_what_has_changed(synced):
    note = note_with_row(synced)
    assert synced.routes_of_sync() == ["list_tables"]
    synced.note()
    assert synced.routes_of_sync() == ["list_tables", "create_records"]
    synced.edit(note, author="not in the table")
    assert synced.routes_of_sync() == ["list_tables"]
    synced.edit(note, tags=["a"])
    assert synced.routes_of_sync() == ["list_tables", "get_records", "list_fields", "update_records"]
    assert synced.fake.calls[-1].json["records"][0]["fields"].keys() == {"Tags", "kbtray"}


def test_row_edits_reach_the_note_and_leave_the_rest_alone(synced):
    note = note_with_row(synced, tags=["z", "a", "old"], summary="摘要", read=True, rating="5")
    remark = "---\nprivate: true\r\n\x1b[0m  "
    synced.edit_row(
        note, Title="新 标题\n", Tags=["z", "a", "deep learning"], Remark=remark, Summary=None, Read=False,
        Date=1_700_000_000_123,
    )  # fmt: skip
    synced.sync()
    after = synced.read(note)
    assert (after.title, after.tags, after.body) == ("新 标题", ["z", "a", "deep-learning"], "正文")
    assert after.get("remark") == "---\nprivate: true\n[0m" and not after.is_private
    assert after.get("rating") == "5" and not {"read", "summary"} & after.front.values.keys()
    assert after.collected_at.timestamp() == 1_700_000_000
    assert "deep-learning" in synced.row(note)["Tags"]
    synced.assert_settled()


def test_a_true_conflict_keeps_both_values(synced):
    note = note_with_row(synced, remark="first", tags=["a", "b"])
    synced.edit(note, title="ui title", remark="ui", tags=["b", "c"])
    synced.edit_row(note, Title="phone title", Remark="phone", Tags=["a", "d"])
    synced.sync()
    row = synced.row(note)
    assert (row["Title"], row["Tags"]) == ("ui title", ["c", "d"])
    assert row["Remark"] == synced.read(note).get("remark") == "ui\nphone\nTitle in the table: phone title"
    synced.assert_settled()


def test_emptied_title_link_and_date_are_put_back(synced):
    note = note_with_row(synced)
    before = synced.row(note)
    synced.edit_row(note, Title=None, Link=None, Date=None)
    synced.sync()
    assert synced.row(note) | {"kbtray": ""} == before | {"kbtray": ""}


def test_a_changed_link_is_captured_as_another_note(synced):
    note = note_with_row(synced)
    synced.edit_row(note, Link=url_cell("https://b.example/other"))
    assert synced.sync().captured == [link_id("https://b.example/other")]
    assert synced.read(note).source == synced.row(note)["Link"]["link"] == "https://a.example/1"
    assert "https://b.example/other" in synced.read(note).get("remark")


@pytest.mark.parametrize("shown", ["a" * 100_000, "长" * 65_536, "a" + "😀" * 49_151], ids=len)
def test_a_remark_longer_than_a_cell_keeps_its_end(synced, shown):
    note = note_with_row(synced, remark=f"{shown}😀end")
    assert synced.row(note)["Remark"] == shown
    synced.assert_settled()
    synced.edit_row(note, Remark="start" + "长" * 10)
    synced.sync()
    assert synced.read(note).get("remark") == synced.row(note)["Remark"] == "start" + "长" * 10 + "😀end"


def test_a_link_that_feishu_shows_as_a_title_keeps_its_address(synced):
    note = note_with_row(synced)
    segments = [
        {"type": "text", "text": "see "},
        {"type": "url", "text": "指南", "link": "https://c.example/g"},
    ]
    synced.edit_row(note, Remark=segments)
    synced.sync()
    assert synced.read(note).get("remark") == "see 指南 https://c.example/g"
    synced.assert_settled()


@pytest.mark.parametrize(
    ("cells", "title"),
    [
        ({"Link": url_cell("https://b.example/p?utm_source=x"), "Title": "我的标题"}, "我的标题"),
        ({"Title": "https://b.example/p"}, "b.example/p"),
        ({"Title": "【混合检索入门】 https://b.example/p"}, "混合检索入门"),
    ],
)
def test_a_new_row_with_a_link_is_captured(synced, cells, title):
    row_id = synced.table.add({**cells, "Tags": ["phone"], "Remark": "later", "Read": True})
    synced.sync()
    (note,) = synced.kb.notes("pending")
    assert (note.source, note.title, note.get("via")) == ("https://b.example/p", title, "feishu")
    assert (note.tags, note.get("remark"), note.get("read")) == (["phone"], "later", "true")
    assert synced.row_ids(note.id) == [row_id] == list(synced.table.rows())
    synced.assert_settled()


def test_rows_without_a_web_link_are_left_alone(synced):
    for cells in ({}, {"Title": "still typing"}, {"Link": url_cell("file:///notes.txt")}):
        synced.table.add(cells)
    before = synced.table.rows()
    synced.sync()
    assert synced.table.rows() == before and not synced.kb.notes()


def test_a_second_row_for_a_known_link_is_folded_in(synced):
    note = note_with_row(synced, tags=["a"], remark="one")
    synced.table.add({"Link": url_cell("http://www.a.example/1/"), "Tags": ["b"], "Remark": "two"})
    synced.sync()
    assert len(synced.table.rows()) == 1
    assert (synced.row(note)["Tags"], synced.row(note)["Remark"]) == (["a", "b"], "one\ntwo")
    synced.assert_settled()


def test_a_copied_row_with_another_link_is_a_new_note(synced):
    note = note_with_row(synced)
    synced.table.add(synced.row(note) | {"Link": url_cell("https://b.example/2"), "Title": "另一篇"})
    synced.sync()
    assert synced.read(note).title == "混合检索"
    assert synced.row(link_id("https://b.example/2"))["Title"] == "另一篇"


def test_folded_notes_end_as_one_row_with_the_edits_of_both(synced):
    first, second = synced.note(), note_with_row(synced, "twin")
    synced.edit_row(second, Remark="typed in the twin")
    fold(synced.app.vault, synced.read(first), synced.read(second))
    synced.sync()
    assert [cells["Remark"] for cells in synced.table.rows().values()] == ["typed in the twin"]
    synced.assert_settled()


def test_a_deleted_row_stays_away_until_its_note_changes_or_a_full_sync(synced):
    notes = [synced.note(), note_with_row(synced)]
    for row_id in synced.table.rows():
        synced.table.delete(row_id)
    synced.sync()
    synced.assert_settled()
    assert len(synced.kb.notes()) == 2 and not synced.table.rows()
    synced.edit(notes[0], tags=["back"])
    assert synced.sync().rows == 1
    assert synced.sync(full=True).rows == 2


def test_a_deleted_note_takes_its_row_unless_the_row_has_words_of_its_own(synced):
    synced.table.add_field("Mine", TEXT)
    plain, edited, extended = synced.note(), synced.note(), note_with_row(synced)
    synced.edit_row(edited, Remark="only here")
    synced.edit_row(extended, Mine="only here")
    for note in (plain, edited, extended):
        synced.file(note).unlink()
    synced.sync()
    assert [bool(synced.row_ids(note)) for note in (plain, edited, extended)] == [False, True, True]
    assert synced.routes_of_sync() == ["list_tables"]
    synced.lose_base()
    synced.sync()
    assert not synced.kb.notes() and len(synced.table.rows()) == 2


def test_nothing_private_unfetched_or_the_users_own_is_sent(synced):
    synced.note("secret private", private=True)
    synced.note("secret intranet", status="pending")
    synced.note("secret failed", status="failed")
    synced.kb.write("secret diary.md", "# secret heading")
    synced.kb.set(search__excluded_folders=["archive"])
    synced.kb.write("archive/a.md", (file := synced.file(synced.note("secret excluded"))).read_text("utf-8"))
    file.unlink()
    synced.sync()
    assert not any(b"secret " in call.body for call in synced.fake.calls)

    synced.kb.set(bitable__send_private=True, bitable__send_own_files=True)
    synced.sync()
    assert {cells["Title"] for cells in synced.table.rows().values()} == {"secret private", "secret diary"}
    synced.kb.set(bitable__send_private=False, bitable__send_own_files=False)
    synced.sync()
    assert not synced.table.rows()


def test_an_own_file_takes_edits_but_no_id(synced):
    synced.kb.set(bitable__send_own_files=True)
    file = synced.kb.write("diary.md", "# 日记\n\n正文\n")
    synced.sync()
    synced.table.edit(*synced.table.rows(), {"Tags": ["life"]})
    synced.sync()
    assert file.read_text("utf-8") == "---\ntags: [life]\n---\n# 日记\n\n正文\n"
    synced.assert_settled()


@pytest.mark.parametrize("loses_base", [False, True])
def test_a_note_that_becomes_private_leaves_with_its_last_edits(synced, loses_base):
    note = note_with_row(synced)
    synced.edit_row(note, Tags=["phone"])
    synced.edit(note, private=True, remark="secret words")
    if loses_base:
        synced.lose_base()
    synced.sync()
    assert not synced.table.rows() and synced.read(note).tags == ["phone"]
    assert not any(b"secret words" in call.body for call in synced.fake.calls)


def test_a_private_conflict_copy_makes_the_note_private(synced):
    file = synced.file(note_with_row(synced))
    synced.kb.write(
        file.with_stem(f"{file.stem} (conflict)"),
        file.read_text("utf-8").replace("tags: []", "private: true"),
    )
    synced.sync()
    assert not synced.table.rows()
    synced.assert_settled()


def test_broken_front_matter_holds_the_row_until_it_is_mended(synced):
    note = note_with_row(synced, tags=["a"])
    file = synced.file(note)
    good = file.read_text("utf-8")
    file.write_text(good.replace("[a]", "[a"), "utf-8")
    synced.edit_row(note, Remark="waiting")
    assert "not valid YAML" in synced.sync().problems[0]
    assert synced.row(note)["Tags"] == ["a"] and synced.routes_of_sync() == ["list_tables"]
    file.write_text(good, "utf-8")
    assert not synced.sync().problems and synced.read(note).get("remark") == "waiting"
    file.write_text(file.read_text("utf-8").replace("[a]", "[a]\nprivate:true"), "utf-8")
    synced.sync()
    assert not synced.table.rows()


def test_an_unplugged_vault_empties_no_table(synced):
    note_with_row(synced)
    synced.kb.vault.rename(synced.kb.home / "away")
    synced.kb.vault.mkdir()
    with pytest.raises(StorageError):
        synced.sync()
    assert len(synced.table.rows()) == 1


def test_a_change_taken_back_after_a_lost_reply_holds(synced):
    note = note_with_row(synced)
    synced.edit(note, read=True)
    synced.fake.faults.add("drop_reply", "update_records")
    with pytest.raises(PassingError):
        synced.one_round()
    synced.edit_row(note, Read=False)
    synced.sync()
    assert not synced.read(note).get("read") and not synced.row(note)["Read"]


@pytest.mark.parametrize("damage", [None, b"not a database" * 500])
def test_without_the_stored_base_the_marks_tell_who_changed_what(synced, damage):
    note = note_with_row(synced, tags=["a", "b", "c"], remark="old", summary="old", read=True)
    synced.edit(note, tags=["b", "c"], remark="new")
    synced.edit_row(note, Tags=["a", "b", "d"], Read=False, Title="renamed", Summary=None)
    (file,) = (synced.kb.folders.data / "bitable").glob("*.sqlite")
    synced.lose_base()
    if damage:
        synced.kb.write(file, damage)
    synced.sync()
    after = synced.read(note)
    assert (after.tags, after.title, after.get("remark")) == (["b", "d"], "renamed", "new")
    assert not after.get("read") and not after.get("summary") and len(synced.table.rows()) == 1
    synced.assert_settled()


@pytest.mark.parametrize(
    "fields",
    [
        'title: "two   spaces\\n"\ntags: "#a, b c, a"\nremark: [one, two]\nread: Yes',
        "title: 2024\ncollected_at: 1970-01-01T00:00:00+00:00\nsummary: >\n  folded\n  text",
        'source: "https://a.example/中文 "\nremark: "\\ttab\\r\\n\\u2028 \\U0001F600"\ncollected_at: soon',
    ],
)
def test_front_matter_as_people_write_it_is_no_edit(synced, fields):
    synced.kb.set(bitable__send_own_files=True)
    data = f"\ufeff---\n{fields}\n---\n正文\n".replace("\n", "\r\n").encode()
    file = synced.kb.write("mine.md", data)
    synced.sync()
    synced.assert_settled()
    assert file.read_bytes() == data
    synced.table.edit(*synced.table.rows(), {"Title": "renamed"})
    synced.sync()
    assert synced.app.vault.read("mine.md").title == "renamed"


def test_the_users_own_words_for_read_and_a_list_of_remarks_outlast_the_table(synced):
    note_id = synced.note()
    synced.edit(note_id, read="on the train", remark=["one", "two"])
    synced.sync()
    synced.edit_row(note_id, Read=True, Remark="one, two\nthree")
    synced.sync()
    note = synced.read(note_id)
    assert (note.is_read, "on the train" in note.text, note.items("remark")) == (
        True,
        True,
        ["one", "two", "three"],
    )
    synced.assert_settled()
