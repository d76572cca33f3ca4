import pytest

from kbtray.core.errors import KbtrayError, PassingError
from kbtray.core.i18n import set_language
from kbtray.feishu.bitable.connect import connect
from tests.feishu.bitable.library import url_cell
from tests.support.fake_feishu import ApiError, Route
from tests.support.fake_feishu.bitable import CHECKBOX, TEXT
from tests.support.instance import wait_for
from tests.support.site import article


@pytest.fixture(autouse=True)
def no_rate_limits(fake):
    """Other processes sleep in real time, which the fake's clock would never notice."""
    fake.rate_limiter.enabled = False


def test_the_first_run_makes_and_shares_a_table_and_the_second_writes_nothing(bare):
    bare.kb.set(feishu__user_id="ou_me")
    note = bare.note()
    (report,) = bare.kb.json("feishu", "bitable")
    assert report["url"] == f"{bare.base.url}?table={bare.table.id}" and report["rows_added"] == 1
    assert bare.base.members == [{"member_type": "openid", "member_id": "ou_me", "perm": "edit"}]
    assert list(bare.base.tables.values()) == [bare.table] and bare.row(note)["Title"] == "混合检索"
    assert bare.app.settings.sources.bitable

    assert "Rows: 1 (0 added, 0 updated" in bare.kb.run("feishu", "bitable", "--share", "oc_team").stdout
    assert len(bare.bitable.bases) == 1 and bare.base.members[1]["member_type"] == "openchat"


def test_a_table_is_made_even_if_the_blank_one_cannot_be_deleted(bare, fake):
    fake.faults.add("server_error", "delete_table", times=9)
    connect(bare.app, is_new=True)
    assert len(bare.base.tables) == 2 and bare.app.settings.bitable.url
    assert len(fake.calls_to("delete_table")) == 1


def test_a_table_is_shared_with_no_group_unasked(bare):
    bare.kb.set(feishu__chats=["oc_team"])
    assert "--share" in bare.kb.run("feishu", "bitable").stderr and not bare.base.members


@pytest.mark.parametrize("has_daemon", [False, True])
def test_a_link_added_on_the_phone_becomes_a_note_and_gets_its_title(library, site, has_daemon):
    library.kb.set(capture__trusted_hosts=["127.0.0.1"], sources__bitable=False)
    if has_daemon:
        library.kb.start_daemon()
    row_id = library.table.add({"Title": site.serve("/a", article("向量数据库")), "Tags": ["phone"]})
    (report,) = library.kb.json("feishu", "bitable")
    (note,) = library.kb.notes("")
    assert report["captured"] == [note.id] and note.tags == ["phone"] and note.is_untouched
    # A page on this computer counts as an intranet page, so its row has left.
    assert note.is_private and not library.table.rows()
    library.kb.set(bitable__send_private=True)
    library.kb.run("feishu", "bitable")
    assert library.row(note.id)["Title"] == "向量数据库" and row_id not in library.table.rows()


@pytest.mark.parametrize(
    ("path", "trusted"), [("/a", []), ("/reset-password?token=a1b2c3d4e5", ["127.0.0.1"])]
)
def test_a_row_reaches_no_private_address_and_spends_no_one_time_link(library, site, path, trusted):
    library.kb.set(capture__trusted_hosts=trusted)
    library.table.add({"Link": url_cell(site.serve(path, article("内网")))})
    library.kb.run("feishu", "bitable")
    assert len(library.kb.notes("failed")) == 1 and not site.requests


def test_the_daemon_syncs_by_itself(bare):
    connect(bare.app, is_new=True)
    note = bare.note()
    bare.kb.start_daemon()
    wait_for(lambda: bare.row_ids(note))
    wait_for(lambda: "Rows: 1" in bare.kb.json("status")[0]["sources"]["bitable"]["detail"], interval=0.3)


def test_a_missing_scope_is_named_and_leaves_nothing_queued(bare):
    bare.fake.scopes.clear()
    assert "bitable:app" in bare.kb.run("feishu", "bitable", code=1).stderr
    assert not bare.app.ledger.unfinished() and not bare.app.settings.sources.bitable


def test_an_adopted_table_keeps_its_columns_and_its_links_are_captured(bare):
    base = bare.bitable.base()
    table = base.table("稍后读", {"名称": TEXT, "链接": TEXT, "标签": TEXT, "已读": CHECKBOX})
    row_id = table.add({"名称": "旧文章", "链接": "https://b.example/1", "标签": "mine", "已读": True})
    note = bare.note(tags=["a"])
    connect(bare.app, url=f"{base.url}?from=from_copylink")
    bare.sync()
    (captured,) = bare.kb.notes("pending")
    assert (captured.title, captured.get("read")) == ("旧文章", "true") and table.rows()[row_id][
        "标签"
    ] == "mine"
    assert (
        bare.row(note).items() >= {"名称": "混合检索", "链接": "https://a.example/1", "Tags": ["a"]}.items()
    )
    bare.assert_settled()


def test_a_table_in_a_wiki_is_adopted(bare):
    base = bare.bitable.base()
    table = [base.table(name, {"Name": TEXT}) for name in "ab"][1]
    node = {"node": {"obj_token": base.token, "obj_type": "bitable"}}
    bare.fake.routes.append(Route("get_node", "GET", "/open-apis/wiki/v2/spaces/get_node", lambda *_: node))
    connect(bare.app, url=f"https://tenant.feishu.cn/wiki/Node1?table={table.id}&view=vew1")
    assert bare.table is table


def test_wrong_links_and_members_are_refused_and_change_nothing(bare):
    base, hidden = bare.bitable.base(), bare.bitable.base(shared=False)
    for name in "ab":
        base.table(name, {"Name": TEXT})
    for arguments, cause in [
        ({"url": "https://tenant.feishu.cn/docx/abc"}, "not the link of a Bitable"),
        ({"url": "http://[broken"}, "not the link of a Bitable"),
        ({"url": base.url}, "does not name one table"),
        ({"url": hidden.url}, "permissions"),
        ({"is_new": True, "members": ["Mei"]}, "not an email address"),
    ]:
        with pytest.raises(KbtrayError, match=cause):
            connect(bare.app, **arguments)
    with pytest.raises(KbtrayError, match="not the link of a table"):
        bare.kb.set(bitable__url=base.url)
    assert len(bare.bitable.bases) == 2 and not bare.app.settings.bitable.url


def test_making_a_table_survives_lag_and_a_lost_reply(bare):
    bare.fake.faults.add(ApiError(1254040, status=200), "list_tables", times=2)
    bare.fake.faults.add("drop_reply", "create_table")
    with pytest.raises(PassingError):
        connect(bare.app, is_new=True)
    bare.make_table()
    assert len(bare.bitable.bases) == len(bare.base.tables) == 1


def test_a_chinese_table_is_recognised_in_english(bare):
    note = bare.note()
    bare.kb.set(language="zh")
    try:
        bare.make_table()
    finally:
        set_language("en")
    bare.lose_base()
    bare.sync()
    assert bare.row(note).keys() == {"标题", "链接", "日期", "kbtray"} and len(bare.table.fields) == 8


@pytest.mark.parametrize("route", ["update_records", "create_records"])
def test_a_sync_killed_in_mid_write_is_finished_by_the_next(library, route):
    old = library.note(remark="first")
    library.sync()
    library.edit(old, remark="ui")
    library.edit_row(old, Remark="phone")
    new = library.note()
    library.fake.faults.add(lambda: process.kill(), route)
    process = library.kb.start("feishu", "bitable")
    assert process.wait()
    library.kb.run("feishu", "bitable")
    assert library.row(old)["Remark"] == library.read(old).get("remark") == "ui\nphone"
    assert library.row(new) and len(library.table.rows()) == 2
