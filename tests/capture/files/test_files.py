import shutil
from datetime import date
from types import SimpleNamespace

import numpy
import pypdfium2
import pytest
from PIL import Image

from kbtray.capture.captures import Capture
from kbtray.capture.files import file_notes
from kbtray.capture.files.readers import in_child, ocr, pdf, plain
from kbtray.capture.intake import save_text
from kbtray.core.errors import KbtrayError
from kbtray.core.limits import LARGEST_FILE
from kbtray.engine.job_waiter import JobWaiter
from kbtray.vault.attachments import save_attachment
from tests.support import sample_files

needs_ocr = pytest.mark.skipif(not ocr.is_installed(), reason="needs the ocr extra")


@pytest.fixture
def add(app, tmp_path):
    def add(name, data=None):
        if data is not None:
            (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        accepted = file_notes.save_file(app, tmp_path / name, Capture("cli"))
        JobWaiter(app).finish([accepted.id])
        return app.vault.find(accepted.id)

    return add


def original(kb, note):
    return (kb.vault / note.get("attachment")).read_bytes()


def test_add_saves_a_pdf_and_finds_its_text(kb, tmp_path):
    wrapped = "混合检索把关键词检索和向量检索结合起来，既能找到字面相同的内容。" * 6
    file = sample_files.drawn(tmp_path / "季度报告.pdf", f"<h1>检索实践</h1><p>{wrapped}</p><p>第二段。</p>")
    (result,) = kb.json("add", file, "--tag", "工作")
    (note,) = kb.notes()
    assert (result["status"], note.title, note.kind, note.tags) == ("ok", "季度报告", "file", ["工作"])
    assert note.body.split("\n\n")[1:] == ["## 检索实践", wrapped, "第二段。"]
    assert original(kb, note) == file.read_bytes()
    assert kb.titles_found("向量检索") == ["季度报告"]
    assert "Already saved" in kb.run("add", file).stderr


@pytest.mark.parametrize(
    ("name", "make", "expected"),
    [
        ("a.docx", lambda: sample_files.docx("总结", "收入 *增长* 了"), ["# 总结", r"收入 \*增长\* 了"]),
        (
            "a.pptx",
            lambda: sample_files.pptx("路线图", ["第一步", "第二步"], "讲稿"),
            ["## 1. 路线图", "- 第一步\n- 第二步", "> 讲稿", "![](../attachments/"],
        ),
        (
            "a.xlsx",
            lambda: sample_files.xlsx(
                "预算", [["一季度"], ["项目", "金额", "日期"], ["a|b", 1200, date(2024, 3, 1)]]
            ),
            ["## 预算\n\n一季度\n\n| 项目 | 金额 | 日期 |", r"| a\|b | 1200 | 2024-03-01 |"],
        ),
        ("a.csv", lambda: '名称;价格\r\n"苹\r\n果";1,5\r\n'.encode("gb18030"), ["| 苹<br>果 | 1,5 |"]),
        ("a.txt", lambda: "# 不是标题\r\n<b>字</b>".encode("utf-16"), ["\\# 不是标题\n\\<b>字\\</b>"]),
        ("a.log", lambda: "\x1b[32m完成\x1b[0m\0\0 ok", ["\n\n完成 ok"]),
        ("a.py", lambda: "def f():\n    return '```'\n", ["````python\ndef f():\n    return '```'\n````"]),
        ("a.html", lambda: "<title>页</title><p>正文<b>加粗</b></p><script>x</script>", ["正文**加粗**"]),
    ],
)
def test_each_kind_of_file_gives_its_text(kb, add, name, make, expected):
    note = add(name, make())
    assert note.status == ""
    for text in expected:
        assert text in note.body
    assert original(kb, note)


def test_markdown_keeps_its_title_and_tags_and_is_one_note(kb, add):
    note = add("x.md", "---\ntitle: 读书笔记\ntags: [阅读]\nprivate: true\n---\n正文 **加粗**")
    assert (note.title, note.tags, note.is_private) == ("读书笔记", ["阅读"], True)
    assert note.body.endswith("\n\n正文 **加粗**")
    assert len(kb.notes()) == 1


def test_any_other_file_is_kept_and_found_by_name(kb, add):
    note = add("装修图纸.dwg", b"\0\1\2")
    assert (note.status, original(kb, note)) == ("", b"\0\1\2")
    assert note.body.endswith("\n\n*Not converted: the content of this .dwg file. See the original.*")
    assert "this .ts file" in add("video.ts", bytes(range(256)) * 50).body
    kb.run("index")
    assert kb.titles_found("图纸") == ["装修图纸"]


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: b"%PDF-1.7\n" + b"\x9c" * 500, "damaged"),
        ("a.pdf", lambda: sample_files.pdf(["secret"], is_encrypted=True), "password"),
        ("a.png", sample_files.huge_png, "100 megapixels"),
        ("a.html", lambda: b"<div id=app></div><script>draw()</script>", "has no text"),
        (
            "a.xlsx",
            lambda: sample_files.xlsx("表", [["a"], *[[]] * 10_000, [None] * 16_000 + ["z"]]),
            "too many cells",
        ),
        ("a.jpg", lambda: b"text", "not an image"),
        ("a.docx", lambda: sample_files.docx("a")[:-30], "damaged"),
        ("a.xlsx", lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
    ],
)
def test_a_bad_file_says_why_and_is_kept(kb, add, name, make, cause):
    note = add(name, data := make())
    assert note.status == "failed"
    assert cause in note.get("error")
    assert original(kb, note) == data


@pytest.mark.parametrize("missing", ["./gone", "report.pdf", "年度 报告.docx", "docs/a.xyz", r"C:\a\b"])
def test_a_missing_file_is_an_error_and_no_text_note(kb, missing):
    assert "There is no file" in kb.run("add", missing, code=1).stderr
    assert kb.notes() == []


def test_folders_empty_files_and_files_past_the_limit_are_refused(add, tmp_path):
    with (tmp_path / "large.bin").open("wb") as file:
        file.truncate(LARGEST_FILE + 1)
    (tmp_path / "empty.txt").touch()
    for name, cause in [("large.bin", "100 MB"), ("empty.txt", "empty"), (".", "not a file")]:
        with pytest.raises(KbtrayError, match=cause):
            add(name)


def test_a_file_waits_for_a_vault_that_is_away(kb, app, tmp_path):
    app.vault.layout.check()
    shutil.move(kb.vault, tmp_path / "away")
    accepted = file_notes.save_bytes(app, "暂存的内容".encode(), "a.txt", Capture("tray"))
    assert accepted.note is None
    shutil.move(tmp_path / "away", kb.vault)
    JobWaiter(app).finish([accepted.id])
    assert "暂存的内容" in kb.notes("")[0].body


def test_the_text_of_several_attachments_is_appended_once(kb, app):
    note = save_text(app, Capture("feishu", text="看看这两个")).note
    for _ in range(2):
        for name, data in [("a.docx", sample_files.docx("会议纪要")), ("b.txt", "待办事项".encode())]:
            file_notes.queue_file_text(app, note.id, save_attachment(app.vault, data, name[1:]), name)
        JobWaiter(app).finish([note.id])
    assert kb.notes()[0].body == "看看这两个\n\n# 会议纪要\n\n待办事项"


def test_a_picture_is_queued_for_the_vision_model_only_if_one_is_set(kb, app, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    for colour, model, expected in [("red", "", 0), ("blue", "a-model", 1)]:
        kb.set(llm__vision_model=model)
        note_id = file_notes.save_bytes(app, sample_files.png(colour), "a.png", Capture("tray")).id
        file_notes.read_into_note(app, note_id, Capture())
        queued = [job.kind for job in app.ledger.about([note_id]) if job.kind != "file"]
        assert len(queued) == expected
        assert set(queued) <= set(app.job_kinds)


@needs_ocr
def test_screenshots_and_scans_are_read(add, tmp_path):
    with Image.open(sample_files.drawn(tmp_path / "line.png", "离线识别中文截图")) as line:
        line.convert("RGB").save(tmp_path / "scan.pdf")
        long = Image.new("RGB", (900, 2400), "white")
        long.paste(line, (0, 1850))  # where two strips overlap
        long.save(tmp_path / "long.png")
    assert add("long.png").body.count("离线识别中文截图") == 1
    assert "离线识别中文截图" in add("scan.pdf").body


def test_without_ocr_a_scan_says_how_to_install_it(add, tmp_path, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    assert (add("a.png", sample_files.png()).status, add("a.png").kind) == ("", "image")
    Image.new("RGB", (50, 50)).save(tmp_path / "scan.pdf")
    monkeypatch.setattr("kbtray.core.installation.CHECKOUT", None)
    with pytest.raises(KbtrayError, match=r"install .*rapidocr"):
        in_child.read(tmp_path / "scan.pdf", ".pdf")


def test_an_empty_answer_is_not_a_saved_file(site, capture):
    note = capture(site.serve("/report.bin", b"", "application/octet-stream"))
    assert (note.kind, bool(note.status), note.get("attachment")) == ("web", True, "")


def test_a_pdfs_table_is_a_table_between_its_paragraphs(tmp_path):
    wrapped = "这一格的说明很长，会在格子里折成好几行。" * 4
    rows = f"<tr><td>项目<td>说明<td>金额<tr><td>差旅<td>{wrapped}<td>1,200<tr><td>a|b<td><td>30"
    file = sample_files.drawn(
        tmp_path / "a.pdf", f"<p>表前。<table border=1 cellspacing=0 cellpadding=4>{rows}</table><p>表后。"
    )
    table = f"| 项目 | 说明 | 金额 |\n| --- | --- | --- |\n| 差旅 | {wrapped} | 1,200 |\n| a\\|b |  | 30 |"
    assert pdf.read(file).markdown == f"表前。\n\n{table}\n\n表后。"


def test_without_ocr_a_scanned_page_among_others_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    Image.new("RGB", (50, 50)).save(tmp_path / "scan.pdf")
    document = pypdfium2.PdfDocument(sample_files.pdf(["Typed."]))
    document.import_pages(pypdfium2.PdfDocument(tmp_path / "scan.pdf"))
    document.save(tmp_path / "both.pdf")
    named = "*Not converted: page 2, which is a picture. See the original.*"
    assert pdf.read(tmp_path / "both.pdf").markdown == f"Typed.\n\n{named}"


@pytest.mark.parametrize(("label", "codec"), [("<meta charset=big5>", "big5"), ("", "gbk"), ("", "utf-8")])
def test_a_saved_page_is_read_in_its_own_encoding(label, codec):
    text = "混合檢索把關鍵詞檢索和向量檢索結合起來，既能找到字面相同的內容。"
    assert plain.read(f"{label}<p>{text}".encode(codec), ".html", "").markdown == text


def test_recognised_words_on_one_line_are_one_line_but_columns_stay_apart(monkeypatch):
    boxes = {  # as the engine orders them: by their tops
        "here": (620, 90, 800, 200),
        "Scanned": (20, 95, 350, 205),
        "Aside": (1200, 100, 1400, 200),
        "words": (370, 115, 600, 200),
        "扫描": (20, 300, 200, 400),
        "文字": (210, 300, 400, 400),
    }
    found = SimpleNamespace(txts=list(boxes), boxes=numpy.array([*boxes.values()]).reshape(-1, 2, 2))
    monkeypatch.setattr(ocr, "_engine", lambda: lambda _: found)
    assert ocr.recognise(Image.new("RGB", (1500, 500))) == "Scanned words here\n\nAside\n\n扫描文字"
