"""What a document embeds, and the other kinds of item in a tree."""

import math

import pytest

from kbtray.engine.job_waiter import JobWaiter
from kbtray.feishu.mirror.job_kinds import Order
from kbtray.feishu.mirror.links import document_id
from tests.support.fake_feishu import bitable as bases
from tests.support.fake_feishu.blocks import block, bullet, run, text
from tests.support.sample_files import png


def linked_files(mirror, item):
    note = mirror.note(item)
    targets = [part.partition(")")[0] for part in note.body.split("](")[1:]]
    return [((mirror.kb.vault / note.path).parent / target).read_bytes() for target in targets]


def tasks_base(fake):
    fake.scopes.update(bases.READ)
    base = bases.Bitable(fake).base("计划")
    fields = {"名称": bases.TEXT, "完成": bases.CHECKBOX, "标签": bases.MULTI_SELECT, "链接": bases.URL}
    table = base.table("任务", fields)
    link = {"text": "看", "link": "https://a.example/"}
    table.add({"名称": "写周报", "完成": True, "标签": ["甲", "乙"], "链接": link})
    return base, table


def test_a_document_becomes_a_private_note_titled_by_its_metadata(mirror, cloud):
    cloud.users |= {"ou_owner": "林", "ou_2": "周"}
    document = cloud.document("旧名", text("你好", {"mention_user": {"user_id": "ou_2"}}))
    document.title = "新名: 一"
    assert mirror.body_of(document) == "你好@周"
    note = mirror.note(document)
    assert (note.title, note.kind, note.is_private, note.source) == (
        "新名: 一",
        "feishu_doc",
        True,
        document.url,
    )
    assert (note.get("owner"), note.path) == ("林", f"feishu/新名-一-{note.id[:6]}.md")
    assert note.get("modified_at")


@pytest.mark.parametrize("count", [1_200, pytest.param(20_000, marks=pytest.mark.slow)])
def test_a_document_of_many_blocks_is_whole(mirror, cloud, count):
    document = cloud.document("长", *(bullet(f"行{n}") for n in range(count)))
    assert mirror.body_of(document).splitlines() == [f"- 行{n}" for n in range(count)]
    assert len(mirror.store.tables.blocks(document.id)) == count + 1


def test_images_files_and_boards_come_after_the_text(mirror, cloud, fake):
    document = cloud.document(
        "图",
        text("正文"),
        block("image", token=cloud.medium(png())),
        block("view", block("file", token=cloud.medium(b"abc"), name="说明.txt")),
        block("board", token=cloud.medium(png("blue"))),
    )
    bodies = []
    fake.faults.add(lambda: bodies.append(mirror.note(document).body), "download_medium")
    mirror.sync(document)
    assert bodies[0].startswith("正文\n\n[Image (open in Feishu)]")
    assert linked_files(mirror, document) == [png(), b"abc", png("blue")]
    assert mirror.note(document).is_untouched


def test_a_caption_that_was_removed_leaves_the_note(mirror, cloud):
    token = cloud.medium(png())
    document = cloud.document("图", block("image", token=token, caption={"content": "旧图注"}))
    assert mirror.body_of(document).startswith("![旧图注](")
    document.edit(block("image", token=token))
    assert mirror.body_of(document).startswith("![](")


def test_the_switch_stops_the_schedule_s_downloads_until_the_next_sync(mirror, cloud, fake, app):
    document = cloud.document("图", block("image", token=cloud.medium(png())))
    mirror.kb.set(sources__mirror=True)
    fake.faults.add(lambda: mirror.kb.set(sources__mirror=False), "list_blocks")
    app.ledger.add((order := Order(document.url)).job())
    JobWaiter(app).finish([order.key, document_id(document.id)])
    assert mirror.note(document).body.startswith("[Image (open in Feishu)]")
    assert mirror.body_of(document).startswith("![](")


def test_a_picture_reaches_a_note_that_was_edited_meanwhile(mirror, cloud, fake):
    document = cloud.document("图", block("image", token=cloud.medium(png())))

    def edit():
        note = mirror.note(document)
        mirror.kb.write(note.path, f"{note.text}\n我的话\n")

    fake.faults.add(edit, "download_medium")
    assert mirror.body_of(document).endswith(".png)\n\n我的话")
    assert len(mirror.kb.notes()) == 1


def test_embedded_sheets_and_bitables_are_tables(mirror, cloud, fake):
    link = [{"type": "url", "text": "站", "link": "https://b.example/"}]
    rows = [["季度", None, None], ["一", 1.5, None], [link, 2, None], [None, None, None]]
    sheet = cloud.spreadsheet("表", {"甲": rows}, merges=[(0, 0, 0, 1)])
    base, table = tasks_base(fake)
    document = cloud.document(
        "嵌", block("sheet", token=f"{sheet.id}_s0"), block("bitable", token=f"{base.token}_{table.id}")
    )
    assert mirror.body_of(document).splitlines() == [
        "| 季度 | ← |",
        "| --- | --- |",
        "| 一 | 1.5 |",
        "| [站](https://b.example/) | 2 |",
        "",
        "| 名称 | 完成 | 标签 | 链接 |",
        "| --- | --- | --- | --- |",
        "| 写周报 | ☑ | 甲, 乙 | [看](https://a.example/) |",
    ]
    rows[1][1] = 99
    assert "| 一 | 99 |" in mirror.body_of(document)
    assert len(fake.calls_to("list_blocks")) == 1


def test_synced_blocks_are_resolved_and_followed_and_cannot_loop(mirror, cloud, fake):
    def source_block(words):
        loop = block("reference_synced", source_document_id=source.id, source_block_id="s")
        return block("source_synced", bullet(run(words, bold=True)), loop, id="s")

    source = cloud.document("源")
    source.edit(text("不相干"), source_block("共享"))
    reference = block("reference_synced", source_document_id=source.id, source_block_id="s")
    document = cloud.document("引", text("前"), reference, text("后"))
    body = mirror.body_of(document)
    assert body.startswith("前\n\n- **共享**\n\n[Synced block")
    assert body.endswith("后")
    mirror.sync(document)
    assert len(fake.calls_to("list_children")) == 1
    source.edit(source_block("改了"))
    assert "**改了**" in mirror.body_of(document)


def test_what_lacks_a_scope_is_a_placeholder_until_the_scope_is_added(mirror, cloud, fake):
    sheet = cloud.spreadsheet("表", {"甲": [["格"]]})
    embeds = block("sheet", token=f"{sheet.id}_s0", id="e1"), block("image", token=cloud.medium(png()))
    document = cloud.document("缺", *embeds, text("其余"))
    scopes, fake.scopes = fake.scopes, {"docx:document:readonly"}
    body = mirror.body_of(document)
    assert f"[Sheet (open in Feishu)]({document.url}#e1)" in body
    assert "sheets:spreadsheet:readonly" in body
    assert "docs:document.media:download" in body
    assert body.endswith("其余")
    fake.scopes = scopes
    assert mirror.body_of(document).startswith("| 格 |\n| --- |\n\n![](../attachments/")


def test_a_server_with_only_the_essential_endpoints_is_enough(mirror, cloud):
    space = cloud.space("库")
    blocks = (
        block("board", token="B"),
        block("bitable", token="a_b"),
        text({"mention_user": {"user_id": "ou_2"}}),
    )
    document = cloud.document("少", *blocks, parent=space)
    cloud.without("batch_metas", "get_user", "list_spaces", "download_board")
    mirror.sync(space)
    note = mirror.note(document)
    assert note.path.startswith(f"feishu/{space.id}/")
    assert [line.split()[0] for line in note.body.split("\n\n")] == ["[Board", "[Bitable", "@ou_2"]


def test_a_passing_fault_does_not_cost_a_table_that_was_read_before(mirror, cloud, fake):
    sheet = cloud.spreadsheet("表", {"甲": [["格"]]})
    document = cloud.document("嵌", block("sheet", token=f"{sheet.id}_s0"))
    body = mirror.body_of(document)
    fake.faults.add("server_error", "sheet_values", times=math.inf)
    mirror.sync(document, code=1)
    assert mirror.note(document).body == body


def test_every_kind_of_item_in_a_folder_becomes_a_note(mirror, cloud, fake):
    folder = cloud.folder("资料")
    sheet = cloud.spreadsheet("预算", {"收入": [["项", "额"], ["书", 3]], "空": []}, parent=folder)
    base = cloud.add("bitable", "计划", folder, id=tasks_base(fake)[0].token)
    upload = cloud.add("file", "说明.txt", cloud.folder("CON", folder), content="文件里的字".encode())
    slides = cloud.add("slides", "汇报", folder)
    assert mirror.sync(folder)["added"] == 4
    assert mirror.note(sheet).body == "## 收入\n\n| 项 | 额 |\n| --- | --- |\n| 书 | 3 |\n\n## 空"
    assert "## 任务\n\n| 名称 |" in mirror.note(base).body
    assert mirror.note(upload).path.startswith("feishu/资料/CON_/")
    assert mirror.note(upload).body.endswith("文件里的字")
    assert linked_files(mirror, upload) == [upload.content]
    assert mirror.note(slides).body == f"[Slides (open in Feishu)]({slides.url})"
    mirror.run("verify")
    before = mirror.files()
    mirror.sync(folder)
    mirror.run("replay")
    assert mirror.files() == before


def test_a_sheet_that_can_no_longer_be_read_keeps_its_content(mirror, cloud, fake):
    sheet = cloud.spreadsheet("表", {"甲": [["格"]]})
    body = mirror.body_of(sheet)
    fake.scopes.remove("sheets:spreadsheet:readonly")
    assert "sheets:spreadsheet:readonly" in mirror.run("sync", "--full", code=1).stderr
    assert mirror.note(sheet).body == body
