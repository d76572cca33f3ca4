"""Each of these needs libraries or data files that a build could leave out."""

import json
import subprocess
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.support import sample_files
from tests.support.fake_speech import FakeSpeech, speech
from tests.support.instance import wait_for
from tests.support.registered_host import RegisteredHost, chrome_manifest, pretend_chrome_has_run
from tests.support.site import article
from tests.support.subtitles import scripted_player, video_page, vtt


def test_a_link_becomes_a_note_that_is_found_and_reviewed(kb, site):
    added = kb.run("add", site.serve("/1", article("穿山甲的鳞片", "Pangolins are rolling.")), "--json")
    note = json.loads(added.stdout)
    assert (note["status"], added.stderr) == ("ok", "")
    assert Path(note["path"]).is_relative_to(kb.vault.resolve())
    for query in ("鱗片", "chuanshanjia", "roll"):
        assert kb.titles_found(query) == ["穿山甲的鳞片"]
    kb.run("config", "set", "language", "zh")
    assert "参考笔记" in kb.run("digest", "points", "穿山甲").stdout
    assert "没有需要重试" in kb.run("retry").stderr


def test_names_that_windows_refuses(kb, site):
    titles = ["CON", 'a&lt;b&gt;: "c" | d? *', "句号结尾. ", "长" * 300, "Case", "CASE"]
    links = [site.serve(f"/{n}", article(title, f"第{n}篇 " * 200)) for n, title in enumerate(titles)]
    notes = kb.json("add", *links)
    assert len({note["path"].lower() for note in notes if Path(note["path"]).is_file()}) == len(titles)


def test_the_browser_reads_a_page_built_by_javascript(kb, site):
    script = f"app.innerHTML = {json.dumps(article('应用', '脚本写出的正文'))}"
    page = (
        f"<!doctype html><meta charset=utf-8><title>应用</title><div id=app></div><script>{script}</script>"
    )
    (note,) = kb.json("add", site.serve("/app", page))
    assert "脚本写出的正文" in Path(note["path"]).read_text("utf-8")


def test_ocr_reads_a_picture(kb):
    picture = Image.new("RGB", (700, 120), "white")
    ImageDraw.Draw(picture).text((20, 30), "Narwhal tusks", "black", ImageFont.load_default(48))
    picture.save(file := kb.home / "截 图.png")
    (note,) = kb.json("add", file)
    assert "Narwhal tusks" in Path(note["path"]).read_text("utf-8")


def test_yt_dlp_finds_subtitles_and_a_recording_is_decoded(kb, site):
    site.serve("/en.vtt", vtt([(0, 3, "Narwhal tusks")]))
    (talk,) = kb.json("add", site.serve("/talk", video_page(scripted_player("/en.vtt"))))
    assert "Narwhal tusks" in Path(talk["path"]).read_text("utf-8")
    (file := kb.home / "录 音.mp3").write_bytes(speech([7], "mp3"))
    with FakeSpeech() as service:
        kb.run("config", "set", "llm.speech_base_url", service.base_url)
        kb.run("config", "set", "llm.speech_model", "whisper")
        (note,) = kb.json("transcribe", kb.json("add", file)[0]["id"])
    assert "word7" in Path(note["path"]).read_text("utf-8") and service.files[0][0] == "sound.wav"


def test_documents_are_read(kb):
    files = {
        "a.pdf": sample_files.pdf(["A narwhal lives in the Arctic, and has one long tusk."]),
        "b.docx": sample_files.docx("Whales", "narwhal"),
        "c.pptx": sample_files.pptx("Slides", ["narwhal"], "notes"),
        "d.xlsx": sample_files.xlsx("Sheet", [["name"], ["narwhal"]]),
    }
    for name, content in files.items():
        (kb.home / name).write_bytes(content)
    notes = kb.json("add", *files)
    assert ["narwhal" in Path(note["path"]).read_text("utf-8") for note in notes] == [True] * 4


def test_a_daemon_does_the_work_of_commands_and_follows_an_editor(kb, site):
    kb.start("daemon")
    wait_for(lambda: kb.json("status")[0]["is_running"], seconds=120)
    (note,) = kb.json("add", site.serve("/1", article("独角鲸")))
    moved = Path(note["path"]).rename(kb.vault / "改 名.md")
    wait_for(lambda: [hit["path"] for hit in kb.json("search", "独角鲸")[0]] == [str(moved.resolve())])


def test_the_keychain_keeps_a_secret(kb):
    kb.run("secret", "set", "llm.api_key", stdin="sk-very-secret\n")
    assert [
        file for file in kb.home.rglob("*") if file.is_file() and b"very-secret" in file.read_bytes()
    ] == []
    kb.run("secret", "delete", "llm.api_key")


def test_an_assistant_is_answered(kb):
    server = kb.start("mcp", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    greeting = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "a", "version": "1"},
    }
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting}
    server.stdin.write(json.dumps(request).encode() + b"\n")
    server.stdin.flush()
    version = json.loads(server.stdout.readline())["result"]["serverInfo"]["version"]
    assert version in kb.run("--version").stdout.split()


def test_the_extension_is_unpacked_and_a_page_is_saved_through_its_host(kb):
    pretend_chrome_has_run(kb.env)
    folder = Path(kb.json("extension", "install")[0]["folder"])
    source = Path(__file__).parents[2] / "resources/extension"
    assert {file.relative_to(folder) for file in folder.rglob("*")} > {
        file.relative_to(source) for file in source.rglob("*")
    }
    env = {name: value for name, value in kb.env.items() if name != "KBTRAY_HOME"}
    with RegisteredHost(chrome_manifest(kb.env), env) as host:
        assert host.save("https://members.example/1", article("穿山甲的鳞片"))["status"] == "ok"
    assert kb.titles_found("鳞片") == ["穿山甲的鳞片"]
    kb.run("extension", "uninstall")
    assert chrome_manifest(kb.env) is None


def test_a_model_is_converted_and_used(kb, request):
    if not (model := request.config.getoption("model")):
        pytest.skip("needs --model")
    kb.run("config", "set", "search.model", model)
    kb.run("add", "猫喜欢在阳光下睡觉", "The compiler reports a type error")
    kb.run("model", "install")
    kb.run("index")
    assert "猫" in kb.titles_found("a kitten napping", "--mode", "semantic")[0]


def test_doctor_finds_every_part(kb):
    wrong = [check for check in kb.json("doctor") if check["status"] != "ok"]
    # The desktop is tried in the other files.
    assert [check for check in wrong if check["name"] not in ("model", "feishu", "desktop")] == []
