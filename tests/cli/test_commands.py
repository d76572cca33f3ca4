"""The command line is used as a user would. tests/e2e/processes has what needs real processes."""

import stat
import sys
from pathlib import Path

import pytest

from kbtray.jobs.kinds import Job
from tests.support.desktop_driver import MARKERS, Probe, only_linux, only_windows
from tests.support.instance import wait_for
from tests.support.site import article


def test_add_gives_a_complete_searchable_note(kb, site):
    page = article(
        "检索: 原理", '见<a href="../other">另一篇</a>。独角鲸很少见，独角鲸住在北极。', "分享 点赞 收藏 " * 9
    )
    url = site.serve("/posts/1", page)
    (result,) = kb.json("add", f"{url}?utm_source=x", "--tag", "技术", "--note", "周末再读")
    (note,) = kb.notes()
    assert result == {"id": note.id, "path": str(kb.vault / note.path), "title": "检索: 原理", "status": "ok"}
    assert (note.source, note.tags, note.get("remark"), note.kind, note.is_private) == (
        url,
        ["技术"],
        "周末再读",
        "web",
        True,
    )
    assert f"[另一篇]({site.base}/other)" in note.body
    assert note.items("keywords")[0] == "检索"
    assert not {"分享", "点赞", "收藏"} & set(note.items("keywords"))
    (hit,) = kb.json("search", "独角鲸")[0]
    assert (hit["path"], "独角鲸" in hit["snippet"]) == (result["path"], True)
    assert kb.titles_found("周末再读") == ["检索: 原理"]


def test_adding_again_fetches_nothing_and_keeps_the_new_tag(kb, site):
    url = site.serve("/1", article("标题"))
    kb.run("add", url)
    assert "Already saved" in kb.run("add", f"{url}#part", "--tag", "又").stderr
    assert ([note.tags for note in kb.notes()], site.paths) == ([["又"]], ["/1"])


def test_the_note_is_on_disk_before_the_first_request(kb, site):
    seen = []
    kb.run("add", site.handle("/", lambda request: (seen.extend(kb.notes()), request.reply(article("标题")))))
    assert [(note.status, note.source) for note in seen] == [("pending", f"{site.base}/")]


def test_a_failure_keeps_the_link_and_its_title_and_can_be_retried(kb, site):
    url = site.serve("/1", status=503)
    (result,) = kb.json("add", f"【分享时带的标题】 {url}", code=1)
    assert (result["status"], result["title"], "HTTP 503" in result["error"]) == (
        "failed",
        "分享时带的标题",
        True,
    )
    assert kb.titles_found("分享时带的标题") == ["分享时带的标题"]
    (status,) = kb.json("status")
    assert (status["jobs"]["retrying"], status["problems"][0]["url"]) == (1, url)
    site.serve("/1", article("真正的标题"))
    assert [result["status"] for result in kb.json("retry")] == ["ok"]
    assert [(note.title, note.get("error")) for note in kb.notes()] == [("真正的标题", "")]
    assert kb.json("status")[0]["problems"] == []


def test_a_retry_does_not_bring_back_a_deleted_note_but_a_fresh_capture_does(kb, site):
    url = site.serve("/1", status=503)
    Path(kb.json("add", url, code=1)[0]["path"]).unlink()
    site.serve("/1", article("标题"))
    kb.run("retry")
    assert kb.notes() == []
    assert kb.json("add", url)[0]["status"] == "ok"


def test_a_short_page_goes_to_review(kb, site):
    kb.set(capture__use_browser=False)
    (result,) = kb.json("add", site.serve("/", "<title>短</title><p>只有一句话。"))
    assert (result["status"], kb.notes()[0].path[:7]) == ("review", "review/")


@pytest.mark.parametrize("label", ["gb2312", "GBK"])
@pytest.mark.parametrize("place", ["header", "meta"])
def test_older_chinese_encodings(kb, site, label, place):
    page = article("朱镕基与喆").replace("utf-8", label if place == "meta" else "").encode("gb18030")
    url = site.serve("/", page, f"text/html; charset={label}" if place == "header" else "text/html")
    assert kb.json("add", url)[0]["title"] == "朱镕基与喆"


def test_a_short_link_and_its_target_are_one_note(kb, site):
    target = site.serve("/article", article("标题"))
    first = kb.json("add", target, "--tag", "a")
    assert kb.json("add", site.redirect("/s", target), "--tag", "b") == first
    assert [(note.tags, note.items("urls")) for note in kb.notes()] == [(["a", "b"], [f"{site.base}/s"])]


@pytest.mark.usefixtures("desktop")
def test_text_from_an_argument_standard_input_and_the_clipboard(kb):
    (other := Probe()).offer(text="剪贴板里的话")
    kb.run("add")
    other.kill()
    kb.run("add", "一个想法")
    kb.run("add", "-", stdin="---\ntitle: 不是前言\n---\n正文")
    assert sorted(note.body for note in kb.notes("")) == [
        "---\ntitle: 不是前言\n---\n正文",
        "一个想法",
        "剪贴板里的话",
    ]


@only_windows
def test_windows_gets_patterns_filled_in_and_text_as_it_is(kb):
    (kb.home / "a.txt").write_text("narwhal")
    kb.run("add", kb.home / "*.txt", text := "%PATH% and $PATH")
    assert [any(wanted in note.body for note in kb.notes("")) for wanted in ("narwhal", text)] == [True, True]


@pytest.mark.usefixtures("desktop")
def test_a_marked_secret_on_the_clipboard_is_refused(kb):
    manager = Probe()
    manager.offer(text="hunter2", raw=MARKERS[0])
    assert "password manager" in kb.run("add", code=1).stderr
    manager.kill()
    assert kb.files_holding("hunter2") == []


def test_bad_input_is_named_and_the_rest_is_saved(kb):
    assert "not a valid web address" in kb.run("add", "ftp://example.com/a", "好的文字", code=1).stderr
    assert "nothing to save" in kb.run("add", "-", stdin=" \n", code=1).stderr
    assert [note.title for note in kb.notes()] == ["好的文字"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["nonsense"],
        ["search"],
        ["search", "a", "--limit", "0"],
        ["config", "get", "nope"],
        ["secret", "set", "nope"],
        ["extract", "/no/such/file"],
    ],
)
def test_wrong_usage(kb, arguments):
    assert kb.run(*arguments, code=2).stdout == ""


def test_extract_touches_no_vault(kb, tmp_path):
    (file := tmp_path / "page.html").write_text(article("标题", '<a href="/x">链接</a>在这里。'))
    printed = kb.run("extract", file, "--url", "https://example.com/a").stdout
    assert "title: 标题\n" in printed
    assert "[链接](https://example.com/x)" in printed
    assert not kb.vault.exists()


def test_config_round_trip_keeps_comments_and_refuses_bad_values(kb):
    file = kb.folders.config / "settings.toml"
    file.write_text("# mine\nhotkey = 'Ctrl+Alt+P'\n", "utf-8-sig")
    kb.run("config", "set", "capture.trusted_hosts", '["a.example", "b.example"]')
    kb.run("config", "set", "sources.clipboard", "false")
    before = file.read_text()
    for key, value in [
        ("sources.clipboard", "maybe"),
        ("language", "xx"),
        ("hotkey", "K"),
        ("capture.trusted_hosts", "3"),
    ]:
        kb.run("config", "set", key, value, code=1)
    assert file.read_text() == before
    assert "# mine" in before
    assert kb.json("config", "get", "capture.trusted_hosts") == [["a.example", "b.example"]]
    assert kb.run("config", "get", "sources.clipboard").stdout == "false\n"


def test_a_broken_settings_file_is_named_and_the_last_good_settings_hold(kb):
    kb.run("config", "set", "sources.clipboard", "false")
    (kb.folders.config / "settings.toml").write_text("[sources\n")
    assert "settings.toml" in kb.run("add", "text", code=1).stderr
    (status,) = kb.json("status")
    assert (status["sources"]["clipboard"]["is_on"], "line 1" in status["problems"][0]["cause"]) == (
        False,
        True,
    )
    assert kb.json("doctor", code=1)[0]["status"] == "error"


@pytest.mark.usefixtures("desktop")
def test_a_secret_goes_to_the_keychain_and_to_no_file(kb):
    kb.run("secret", "set", "llm.api_key", stdin="sk-very-secret\n")
    assert kb.app.credentials.get("llm.api_key") == "sk-very-secret"
    assert kb.files_holding("sk-very-secret") == []
    kb.run("secret", "delete", "llm.api_key")
    assert kb.app.credentials.get("llm.api_key") is None


@only_linux
@pytest.mark.usefixtures("desktop")
def test_without_a_keychain_the_variable_is_named(kb):
    kb.env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={kb.home}/no-bus"
    assert (
        "KBTRAY_LLM_API_KEY" in kb.run("secret", "set", "llm.api_key", stdin="sk-very-secret", code=1).stderr
    )
    assert kb.files_holding("sk-very-secret") == []


@pytest.mark.usefixtures("desktop")
def test_doctor_on_a_sound_desktop(kb):
    found = kb.json("doctor")
    checks = {check["name"]: check["status"] for check in found}
    assert {str(kb.folders.data), str(kb.folders.cache)} <= {check["detail"] for check in found}
    assert (checks["model"], checks["feishu"]) == ("warning", "warning")
    assert checks["ocr"] in ("ok", "warning")
    assert [checks[name] for name in ("settings", "vault", "ledger", "index", "keychain", "desktop")] == [
        "ok"
    ] * 6
    assert sys.platform == "win32" or stat.S_IMODE(kb.folders.data.stat().st_mode) == 0o700


def test_a_vault_that_lacks_its_slash_is_explained(kb):
    assert "full path" in kb.run("config", "set", "vault", "~my-kb", code=1).stderr
    (kb.folders.config / "settings.toml").write_text('vault = "~my-kb"')
    assert "full path" in kb.run("status").stdout


def test_settings_hold_while_an_editor_has_the_file_empty(app):
    app.settings_file.set({"sources.clipboard": False})
    app.settings_file.path.write_text("")
    assert not app.settings.sources.clipboard and not app.settings_file.problem
    wait_for(lambda: app.settings_file.current and "empty" in app.settings_file.problem)
    assert not app.settings.sources.clipboard
    app.settings_file.path.unlink()
    wait_for(lambda: app.settings.sources.clipboard)


def test_retry_does_not_make_waiting_bulk_work_urgent(kb):
    kb.app.ledger.add(Job("merge", "merge"), delay=3600)
    kb.run("retry")
    assert [job.urgent for job in kb.app.ledger.about(["merge"])] == [False]
