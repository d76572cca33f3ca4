import csv
import io
import json
import time

import pytest

from kbtray.feishu.mirror.reports.sensitive import masked, secrets_in
from tests.support.fake_feishu.blocks import block, heading, run, table, text, todo
from tests.support.sample_files import png

PERSON = {"mention_user": {"user_id": "ou_2"}}
PHONE, KEY = "13800138000", "sk-" + "a1b2" * 8


def reminder(days):
    return {"reminder": {"expire_time": str(int(time.time() + days * 86400) * 1000)}}


@pytest.mark.parametrize(
    ("written", "kind"),
    [
        ("电话13800138000找我", "phone"),
        ("+86 138-0013-8000", "phone"),
        ("１３８００１３８０００", "phone"),
        ("座机 010-62345678", "phone"),
        ("+1 415 555 0132", "phone"),
        ("身份证11010519491231002X。", "id_number"),
        ("卡号 4111 1111 1111 1111", "card_number"),
        (f"用{KEY}调用", "key"),
        ("数据库密码：Hunter2!x", "key"),
        ('"app_secret": "q8Zt4Vb8Kd1"', "key"),
        ("postgres://admin:s3cret@db/x", "key"),
        ("-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----", "key"),
        ("订单 110105194912310021", None),
        ("时间戳 1767225600123 与 0.13800138000", None),
        ("password: <your-password>, token = get_token()", None),
        ("密码：请联系管理员获取", None),
        ("task-management-and-planning-tools-2026", None),
    ],
)
def test_what_counts_as_sensitive(written, kind):
    assert [secret.kind for secret in secrets_in(written)] == [kind] * bool(kind)
    assert (masked(written) != written) == bool(kind)


def test_overdue_dates_and_unowned_todos(mirror, cloud):
    rows = [
        ["事", "截止", "状态"],
        ["甲", "2020-05-01", ""],
        ["乙", "2020-05-02", "已完成"],
        ["2020-05-03", "2099-01-01", ""],
    ]
    document = cloud.document(
        "周会",
        heading(1, "计划"),
        heading(2, "本周"),
        todo("交稿 2020年3月1日", PERSON, id="late"),
        todo("交稿 2020-03-02", done=True),
        todo("2020-03-03 至 2099-03-03 负责人：林"),
        todo("没人管"),
        text("成立于 2020-03-04"),
        text("截止 2020/3/5"),
        text(run("截止 2020/3/6", strikethrough=True)),
        text("提醒", reminder(2)),
        table(rows),
        text("提醒", reminder(-2)),
    )
    mirror.sync(document)
    first, *others, reminded, unowned = mirror.json("audit")
    assert (first["document"], first["section"], first["url"]) == (
        "周会",
        "计划 > 本周",
        f"{document.url}#late",
    )
    assert [each["detail"] for each in (first, *others)] == [
        "Due on 2020-03-01",
        "Due on 2020-03-05",
        "Due on 2020-05-01",
    ]
    assert (reminded["rule"], unowned["rule"], unowned["text"]) == ("overdue", "unowned", "没人管")


def test_every_form_of_the_report_masks_secrets_and_keeps_text_as_text(mirror, cloud):
    blocks = heading(1, f"找 {PHONE}"), todo(f"=1+1 机密 <b> {KEY}")
    mirror.sync(cloud.document(f"客户 {PHONE}", *blocks, modified=time.time() - 200 * 86400))
    mirror.kb.set(mirror__patterns=["机密|绝密"])
    note = mirror.run("audit").stdout.strip()
    reports = [mirror.run("audit", "--format", form).stdout for form in ("json", "csv")]
    reports.append((mirror.kb.vault / note).read_text("utf-8"))
    assert not any(PHONE in report or KEY in report for report in reports)
    rows = list(csv.DictReader(io.StringIO(reports[1].removeprefix("\ufeff"))))
    assert [row["rule"] for row in rows] == [
        "unowned",
        "sensitive",
        "sensitive",
        "sensitive",
        "stale",
        "pattern",
    ]
    assert rows[0]["text"].startswith("'=1+1")
    assert "\\<b>" in reports[2]
    assert "private: true" in reports[2]
    before = mirror.files()
    mirror.run("audit")
    assert mirror.files() == before
    assert "not a regular expression" in mirror.run("audit", "--pattern", "(", code=2).stderr


def test_stats(mirror, cloud):
    space = cloud.space("库")
    cloud.document("新", heading(1, "检索"), text("ＲＡＧ 与 rag，不是 storage", id="b"), parent=space)
    old = cloud.document("旧", text("RAG"), parent=space, owner="ou_2", modified=time.time() - 400 * 86400)
    mirror.sync(space)
    (uses,) = mirror.json("stats", "RAG")
    assert (uses["count"], uses["documents"], uses["places"][0]["section"]) == (3, 2, "检索")
    (overview,) = mirror.json("stats")
    assert overview["by_owner"] == {"ou_owner": 1, "ou_2": 1}
    assert {age: count for age, count in overview["by_age"].items() if count} == {"week": 1, "older": 1}
    assert [each["url"] for each in overview["untouched"]] == [old.url]
    assert f"旧 <{old.url}>" in mirror.run("stats").stdout
    assert "新 > 检索" in mirror.run("stats", "rag").stdout


@pytest.fixture
def library(mirror, cloud):
    space, other = cloud.space("产品 手册"), cloud.space("别处")
    top, outside = cloud.document("入职", todo("领卡"), parent=space), cloud.document("外", parent=other)
    links = text(run("上", link=top.url), run("外", link=outside.url))
    cloud.document("设备", links, block("image", token=cloud.medium(png())), parent=top)
    cloud.document("杂", parent=space)
    mirror.sync(space, other)
    note = mirror.note(outside)
    mirror.kb.write(note.path, note.text.replace("tags: []", "tags: [常用]"))
    return outside


def test_exported_markdown_stands_alone(mirror, library, tmp_path):
    mirror.run("export", tmp_path / "out", "--space", "产品 手册")
    (file,) = (tmp_path / "out").rglob("设备*.md")
    up, outside, image = [part.partition(")")[0] for part in file.read_text("utf-8").split("](")[1:]]
    assert (file.parent / up).read_text("utf-8") == "# 入职\n\n- [ ] 领卡\n"
    assert outside == library.url
    assert (file.parent / image).read_bytes() == png()
    assert (file.parent / image).resolve().is_relative_to(tmp_path / "out")
    mirror.run("export", tmp_path / "out")


def test_export_selects_by_folder_and_tag_as_text_or_json(mirror, library):
    assert (
        mirror.run("export", "--format", "text", "--folder", "入职").stdout
        == "入职\n\n[ ] 领卡\n\n设备\n\n上外\n\n"
    )
    document = json.loads(mirror.run("export", "--format", "json", "--tag", "常用").stdout)
    assert (document["doc_id"], document["blocks"][0]["type"]) == (library.id, "page")
    mirror.run("export", "--format", "json", "--tag", "没有", code=1)


def test_export_writes_neither_into_the_vault_nor_over_other_files(mirror, library, tmp_path):
    assert "outside the vault" in str(mirror.run("export", mirror.kb.vault / "x", code=1).exception)
    assert "already has files" in str(mirror.run("export", tmp_path, code=1).exception)
