import pytest

from kbtray.core.errors import KbtrayError, PassingError
from kbtray.core.i18n import set_language
from kbtray.feishu.bitable.connect import connect
from kbtray.feishu.bitable.job_kinds import ConnectOrder
from tests.support.fake_feishu import ApiError, Route
from tests.support.fake_feishu.bitable import CHECKBOX, TEXT
from tests.support.feishu_bitable import url_cell
from tests.support.site import article


@pytest.fixture(autouse=True)
def no_rate_limits(fake):
    """Other processes sleep in real time, which the fake's clock would never notice."""
    fake.rate_limiter.enabled = False


def test_the_first_run_makes_and_shares_a_table_and_the_second_writes_nothing(unsynced):
    unsynced.kb.set(feishu__user_id="ou_me")
    note = unsynced.note()
    (report,) = unsynced.kb.json("feishu", "bitable")
    assert report["url"] == f"{unsynced.base.url}?table={unsynced.table.id}" and report["rows_added"] == 1
    assert unsynced.base.members == [{"member_type": "openid", "member_id": "ou_me", "perm": "edit"}]
    assert (
        list(unsynced.base.tables.values()) == [unsynced.table] and unsynced.row(note)["Title"] == "混合检索"
    )
    assert unsynced.app.settings.sources.bitable

    assert "Rows: 1 (0 added, 0 updated" in unsynced.kb.run("feishu", "bitable", "--share", "oc_team").stdout
    assert len(unsynced.bitable.bases) == 1 and unsynced.base.members[1]["member_type"] == "openchat"


def test_a_table_is_made_even_if_the_blank_one_cannot_be_deleted(unsynced, fake):
    fake.faults.add("server_error", "delete_table", times=9)
    connect(unsynced.app, "", ConnectOrder(is_new=True))
    assert len(unsynced.base.tables) == 2 and unsynced.app.settings.bitable.url
    assert len(fake.calls_to("delete_table")) == 1


def test_a_table_is_shared_with_no_group_unasked(unsynced):
    unsynced.kb.set(feishu__chats=["oc_team"])
    assert "--share" in unsynced.kb.run("feishu", "bitable").stderr and not unsynced.base.members


@pytest.mark.parametrize("has_daemon", [False, True])
def test_a_link_added_on_the_phone_becomes_a_note_and_gets_its_title(synced, site, has_daemon):
    synced.kb.set(capture__trusted_hosts=["127.0.0.1"], sources__bitable=False)
    if has_daemon:
        synced.kb.start_daemon()
    row_id = synced.table.add({"Title": site.serve("/a", article("向量数据库")), "Tags": ["phone"]})
    (report,) = synced.kb.json("feishu", "bitable")
    (note,) = synced.kb.notes("")
    assert report["captured"] == [note.id] and note.tags == ["phone"] and note.is_untouched
    # A page on this computer counts as an intranet page, so its row has left.
    assert note.is_private and not synced.table.rows()
    synced.kb.set(bitable__send_private=True)
    synced.kb.run("feishu", "bitable")
    assert synced.row(note.id)["Title"] == "向量数据库" and row_id not in synced.table.rows()


@pytest.mark.parametrize(
    ("path", "trusted"), [("/a", []), ("/reset-password?token=a1b2c3d4e5", ["127.0.0.1"])]
)
def test_a_row_reaches_no_private_address_and_spends_no_one_time_link(synced, site, path, trusted):
    synced.kb.set(capture__trusted_hosts=trusted)
    synced.table.add({"Link": url_cell(site.serve(path, article("内网")))})
    synced.kb.run("feishu", "bitable")
    assert len(synced.kb.notes("failed")) == 1 and not site.requests


def test_a_missing_scope_is_named_and_leaves_nothing_queued(unsynced):
    unsynced.fake.scopes.clear()
    assert "bitable:app" in unsynced.kb.run("feishu", "bitable", code=1).stderr
    assert not unsynced.app.ledger.unfinished() and not unsynced.app.settings.sources.bitable


def test_an_adopted_table_keeps_its_columns_and_its_links_are_captured(unsynced):
    base = unsynced.bitable.base()
    table = base.table("稍后读", {"名称": TEXT, "链接": TEXT, "标签": TEXT, "已读": CHECKBOX})
    row_id = table.add({"名称": "旧文章", "链接": "https://b.example/1", "标签": "mine", "已读": True})
    note = unsynced.note(tags=["a"])
    connect(unsynced.app, "", ConnectOrder(url=f"{base.url}?from=from_copylink"))
    unsynced.sync()
    (captured,) = unsynced.kb.notes("pending")
    assert (captured.title, captured.get("read")) == ("旧文章", "true") and table.rows()[row_id][
        "标签"
    ] == "mine"
    assert (
        unsynced.row(note).items()
        >= {"名称": "混合检索", "链接": "https://a.example/1", "Tags": ["a"]}.items()
    )
    unsynced.assert_settled()


def test_a_table_in_a_wiki_is_adopted(unsynced):
    base = unsynced.bitable.base()
    table = [base.table(name, {"Name": TEXT}) for name in "ab"][1]
    node = {"node": {"obj_token": base.token, "obj_type": "bitable"}}
    unsynced.fake.routes.append(
        Route("get_node", "GET", "/open-apis/wiki/v2/spaces/get_node", lambda *_: node)
    )
    connect(
        unsynced.app, "", ConnectOrder(url=f"https://tenant.feishu.cn/wiki/Node1?table={table.id}&view=vew1")
    )
    assert unsynced.table is table


def test_wrong_links_and_members_are_refused_and_change_nothing(unsynced):
    base, hidden = unsynced.bitable.base(), unsynced.bitable.base(shared=False)
    for name in "ab":
        base.table(name, {"Name": TEXT})
    for arguments, cause in [
        ({"url": "https://tenant.feishu.cn/docx/abc"}, "not the link of a Bitable"),
        ({"url": "http://[broken"}, "not the link of a Bitable"),
        ({"url": base.url}, "does not name one table"),
        ({"url": hidden.url}, "not shared"),
        ({"is_new": True, "members": ["Mei"]}, "not an email address"),
    ]:
        with pytest.raises(KbtrayError, match=cause):
            connect(unsynced.app, "", ConnectOrder(**arguments))
    with pytest.raises(KbtrayError, match="not the link of a table"):
        unsynced.kb.set(bitable__url=base.url)
    assert len(unsynced.bitable.bases) == 2 and not unsynced.app.settings.bitable.url


def test_a_base_that_is_shared_only_for_reading_is_named_and_syncs_once_it_may_be_edited(unsynced):
    note, base = unsynced.note(), unsynced.bitable.base()
    base.table("稍后读", {"名称": TEXT})
    base.is_read_only = True
    assert "the right to edit" in unsynced.kb.run("feishu", "bitable", base.url, code=1).stderr
    base.is_read_only = False
    unsynced.kb.run("feishu", "bitable")
    assert unsynced.row(note)["名称"] == "混合检索"


def test_an_unknown_person_is_named_and_the_next_try_makes_no_second_base(unsynced):
    unsynced.bitable.strangers.add("typo@a.example")
    said = unsynced.kb.run("feishu", "bitable", "--share", "typo@a.example", code=1).stderr
    assert "typo@a.example: Feishu does not know the person" in said
    unsynced.kb.run("feishu", "bitable", "--share", "me@a.example")
    assert len(unsynced.bitable.bases) == 1
    assert [member["member_id"] for member in unsynced.base.members] == ["me@a.example"]


def test_sharing_with_the_owner_is_only_a_warning(unsynced):
    note, base = unsynced.note(), unsynced.bitable.base()
    base.table("稍后读", {"名称": TEXT})
    base.owner = "ou_me"
    said = unsynced.kb.run("feishu", "bitable", base.url, "--share", "ou_me", "--share", "oc_team").stderr
    assert "ou_me: The base cannot be shared with this person" in said
    assert [member["member_id"] for member in base.members] == ["oc_team"] and unsynced.row(note)
    assert "ou_me" not in unsynced.kb.run("feishu", "bitable", "--share", "oc_more").stderr


def test_making_a_table_survives_lag_and_a_lost_reply(unsynced):
    unsynced.fake.faults.add(ApiError(1254040, status=200), "list_tables", times=2)
    unsynced.fake.faults.add("drop_reply", "create_table")
    with pytest.raises(PassingError):
        connect(unsynced.app, "", ConnectOrder(is_new=True))
    unsynced.make_table()
    assert len(unsynced.bitable.bases) == len(unsynced.base.tables) == 1


def test_a_chinese_table_is_recognised_in_english(unsynced):
    note = unsynced.note()
    unsynced.kb.set(language="zh")
    try:
        unsynced.make_table()
    finally:
        set_language("en")
    unsynced.lose_base()
    unsynced.sync()
    assert unsynced.row(note).keys() == {"标题", "链接", "日期", "kbtray"} and len(unsynced.table.fields) == 8
