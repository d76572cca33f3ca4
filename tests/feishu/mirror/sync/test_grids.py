"""Sheets and Bitables that are large, wide, or hold more than text."""

import pytest

from kbtray.feishu.mirror.sync.decisions import CALLS
from tests.support.fake_feishu import ApiError
from tests.support.fake_feishu import bitable as bases
from tests.support.fake_feishu.blocks import block
from tests.support.sample_files import png


@pytest.fixture
def bitable(fake):
    fake.scopes.update(bases.READ)
    return bases.Bitable(fake)


def first_cells(body):
    return [line.split("|")[1].strip() for line in body.splitlines() if line.startswith("|")]


def test_each_small_item_takes_the_calls_that_are_announced(mirror, cloud, fake, bitable):
    folder, base = cloud.folder("资料"), bitable.base()
    base.table("任务", {"名称": bases.TEXT}).add({"名称": "写周报"})
    cloud.add("bitable", "计划", folder, id=base.token)
    cloud.spreadsheet("表", {"甲": [["格"]]}, parent=folder)
    cloud.document("文", parent=folder)
    cloud.add("file", "说明.txt", folder, content=b"abc")
    mirror.sync(folder)
    reading = [
        call for call in fake.calls if call.counted and call.route not in ("list_folder", "batch_metas")
    ]
    assert len(reading) == sum(CALLS.values())


def test_a_sheet_of_more_than_a_hundred_columns_is_whole(mirror, cloud):
    names = [f"列{n}" for n in range(703)]
    sheet = cloud.spreadsheet("宽", {"甲": [names]})
    assert f"| {' | '.join(names)} |" in mirror.body_of(
        cloud.document("嵌", block("sheet", token=f"{sheet.id}_s0"))
    )


def test_a_sheet_too_large_for_one_reply_is_read_in_ranges_that_keep_their_places(mirror, cloud, fake):
    names = [f"行{n}" if n < 100 or n > 400 else None for n in range(500)]
    sheet = cloud.spreadsheet("大", {"甲": [[name] for name in names]})
    cloud.largest_reply = 10_000
    assert first_cells(mirror.body_of(sheet)) == ["行0", "---", *(name or "" for name in names[1:])]
    assert [call.code for call in fake.calls_to("sheet_values")] == [90221] * 3 + [0] * 9
    mirror.run("verify")


def test_a_row_too_large_for_any_reply_fails_and_keeps_the_rows(mirror, cloud):
    sheet = cloud.spreadsheet("大", {"甲": (rows := [["格"]])})
    body = mirror.body_of(sheet)
    rows[0][0], cloud.largest_reply = "长" * 1000, 2000
    assert mirror.sync(sheet, "--full", code=1)["failed"] == 1
    assert mirror.note(sheet).body == body


@pytest.mark.parametrize(("last", "is_cut"), [(None, False), ("末", True)])
def test_a_sheet_is_called_cut_only_if_a_value_lies_beyond_the_limit(mirror, cloud, last, is_cut):
    sheet = cloud.spreadsheet("长", {"甲": [["首"], *[[]] * 26_000, [last]]})
    assert ("Only the first 20000 rows" in mirror.body_of(sheet).replace(",", "")) is is_cut


def test_a_bitable_too_large_for_one_reply_is_read_in_smaller_pages(mirror, cloud, fake, bitable):
    table = (base := bitable.base()).table("任务", {"名称": bases.TEXT})
    names = [f"行{n}" + "长" * (100 if n >= 500 else 0) for n in range(700)]
    for name in names:
        table.add({"名称": name})
    bitable.largest_reply = 60_000
    assert first_cells(mirror.body_of(cloud.add("bitable", "计划", id=base.token)))[2:] == names
    assert [call.query["page_size"] for call in fake.calls_to("list_records")] == [
        "500",
        "500",
        "250",
        "125",
        "125",
    ]


def test_a_tab_that_holds_a_bitable_shows_its_rows(mirror, cloud, fake, bitable):
    table = (base := bitable.base()).table("任务", {"名称": bases.TEXT})
    record = table.add({"名称": "写周报"})
    sheet = cloud.spreadsheet("混", {"甲": [["格"]], "乙": f"{base.token}_{table.id}"})
    assert mirror.body_of(sheet).endswith("## 乙\n\n| 名称 |\n| --- |\n| 写周报 |")
    assert len(fake.calls_to("sheet_values")) == 1
    table.edit(record, {"名称": "改了"})  # That need not move the spreadsheet's own time.
    assert "改了" in mirror.body_of(sheet)


@pytest.mark.parametrize(("formats_pictures", "calls"), [(False, 1), (True, 2)])
def test_a_picture_in_a_cell_is_downloaded(mirror, cloud, fake, formats_pictures, calls):
    cloud.formats_pictures = formats_pictures
    sheet = cloud.spreadsheet("图", {"甲": [["名", "图"], ["猫", cloud.cell_picture(png())]]})
    last = mirror.body_of(sheet).splitlines()[-1]
    target = last.removeprefix("| 猫 | ![](").removesuffix(") |")
    assert (mirror.kb.vault / "feishu" / target).read_bytes() == png()
    assert len(fake.calls_to("sheet_values")) == calls
    mirror.run("verify")


def test_a_refusal_of_one_later_range_keeps_the_whole_sheet_as_it_was(mirror, cloud, fake):
    sheet = cloud.spreadsheet(
        "大", {"甲": (rows := [[f"行{n}"] for n in range(200)]), "乙": (other := [["旧"]])}
    )
    cloud.largest_reply = 15_000
    mirror.sync(sheet)
    rows.insert(0, ["新行"])
    other[0][0] = "新"
    sheet.edit()
    fake.faults.add(ApiError(7654321), "sheet_values", after=2)
    mirror.sync(sheet, code=1)
    assert first_cells(mirror.note(sheet).body) == [
        "行0",
        "---",
        *(f"行{n}" for n in range(1, 200)),
        "新",
        "---",
    ]
    assert "新行" in mirror.body_of(sheet)
