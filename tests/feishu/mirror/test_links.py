"""Links that were copied or shared."""

import pytest

from kbtray.capture.captures import Capture
from kbtray.capture.intake import save_link
from kbtray.engine.job_waiter import JobWaiter
from kbtray.feishu.mirror.links import is_document_link, save_document_link
from kbtray.jobs.kinds import JobState
from kbtray.settings import Settings
from tests.support.fake_feishu import ApiError
from tests.support.fake_feishu.blocks import block, text


def save(app, url, *, fresh=True, **details):
    waiter = JobWaiter(app)
    accepted = save_document_link(app, Capture("clipboard", url, **details), fresh=fresh)
    waiter.finish([accepted.id])
    return accepted


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://x.feishu.cn/docx/Abc1?from=copy#part", True),
        ("https://x.sg.larksuite.com/wiki/Abc1", True),
        ("https://x.larkoffice.com/sheets/Abc1/", True),
        ("https://x.feishu.cn/wiki/settings/123", False),
        ("https://x.feishu.cn/drive/folder/Abc1", False),
        ("https://www.feishu.cn/hc/zh-CN/articles/1", False),
        ("https://feishu.cn.a.example/docx/Abc1", False),
        ("https://en.wikipedia.org/wiki/Feishu", False),
        ("http://[", False),
    ],
)
def test_which_links_go_through_the_api(mirror, url, expected):
    assert is_document_link(mirror.kb.app.settings, url) is expected
    assert not is_document_link(Settings(), url)


def test_a_wiki_link_is_pending_first_and_then_that_page_alone(mirror, cloud, app):
    space = cloud.space("库")
    page = cloud.document("页", text("正文"), parent=space)
    cloud.document("子页", parent=page)
    accepted = save(app, f"{page.url}?from=copy", tags=("读",))
    assert (accepted.note.status, accepted.note.is_private) == ("pending", True)
    (note,) = mirror.kb.notes()
    assert (note.id, note.body, note.status, note.tags) == (accepted.id, "正文", "", ["读"])
    assert note.path.startswith("feishu/库/页-")
    assert not save(app, page.url).is_new
    mirror.sync(space)
    assert len(mirror.kb.notes()) == 2


def test_a_link_to_a_mirrored_document_adds_to_its_note(mirror, cloud, app):
    page = cloud.document("页", text("正文"), parent=cloud.space("库"))
    mirror.sync(page.own_url)
    accepted = save(app, page.url, remark="值得看")
    (note,) = mirror.kb.notes()
    assert (note.body, note.get("remark")) == ("正文", "值得看")
    assert app.vault.find(accepted.id).path == note.path


def test_intake_routes_a_document_link_but_not_an_imported_one(mirror, cloud, app):
    assert save_link(app, Capture("cli", cloud.document("加").url)).note.kind == "feishu_doc"
    assert save_link(app, Capture("import", cloud.document("签").url)).note.kind == "web"


def test_an_unshared_link_is_kept_with_the_cause(mirror, cloud, app):
    document = cloud.document("密", text("正文"), is_shared=False)
    save(app, document.url)
    (note,) = mirror.kb.notes("failed")
    assert "not shared" in note.get("error")
    document.is_shared = True
    save(app, document.url)
    assert [(note.body, note.status) for note in mirror.kb.notes()] == [("正文", "")]


@pytest.mark.parametrize("route", ["get_node", "batch_metas", "list_blocks", "sheet_values"])
def test_a_link_that_meets_an_unknown_refusal_is_tried_again(mirror, cloud, fake, app, route):
    sheet = cloud.spreadsheet("表", {"甲": [["格"]]})
    page = cloud.document("页", block("sheet", token=f"{sheet.id}_s0"), parent=cloud.space("库"))
    fake.faults.add(ApiError(7654321), route)
    save(app, page.url)
    (job,) = app.ledger.problems()
    assert job.state is JobState.QUEUED and not app.attempt(job).error
    assert [(note.body, note.status) for note in mirror.kb.notes()] == [("| 格 |\n| --- |", "")]


def test_only_a_fresh_capture_brings_a_deleted_note_back(mirror, cloud, app):
    page = cloud.document("页", text("正文"), parent=cloud.space("库"))
    for url in (page.own_url, page.url):
        save(app, page.own_url)
        (mirror.kb.vault / mirror.note(page).path).unlink()
        save(app, url, fresh=False)
        assert not mirror.kb.notes()
    save(app, page.url)
    assert mirror.note(page).body == "正文"
