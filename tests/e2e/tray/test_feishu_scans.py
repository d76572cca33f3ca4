"""Both scans, through the real tray with the desktop's real keychain. Each code is read off the screen."""

import pytest

from kbtray.feishu.mirror.job_kinds import CALLING_FEISHU
from kbtray.feishu.mirror.settings import MirrorSettings
from tests.support import screen
from tests.support.fake_feishu import FakeFeishu
from tests.support.fake_feishu.blocks import text
from tests.support.feishu_phone import secrets_of
from tests.support.instance import eventually, wait_for
from tests.support.qr_codes import read_window

WELCOME, SETTINGS, PICKER = "Welcome to kbtray", "kbtray settings", "Choose Feishu documents"


@pytest.fixture
def fake():
    with FakeFeishu() as fake:
        yield fake


def scan(fake, title):
    assert fake.accounts.scan(wait_for(lambda: read_window(screen.window(title)))) is None


def test_a_fresh_home_saves_its_first_message_with_one_scan_and_nothing_typed(desktop, kb, fake, start_tray):
    kb.set(feishu__base_url=fake.base_url)
    tray = start_tray(kb, first_run=True)
    tray.await_window(WELCOME)
    assert fake.calls == []
    tray.click(WELCOME, "Save from my phone, through Feishu…")
    scan(fake, WELCOME)
    tray.await_text(WELCOME, "Waiting for that message")
    wait_for(lambda: fake.events.connections)
    fake.direct().text("第一条消息")
    tray.await_text(WELCOME, "Your first message is saved: 第一条消息")
    assert [(note.body, note.get("via")) for note in kb.notes()] == [("第一条消息", "feishu-self")]
    assert len(fake.accounts.requests) == 1 and not tray.has_problems()
    assert [file for secret in secrets_of(fake) for file in kb.files_holding(secret)] == []


def test_ones_own_documents_are_picked_mirrored_and_outlast_the_grant(
    desktop, kb, phone, fake, cloud, start_tray
):
    def private(title, **fields):
        return cloud.document(title, text(f"{title}的正文"), is_for_user=True, **fields)

    diary = private("日记", parent=cloud.library)
    private("一月", parent=diary)
    private("规范", parent=cloud.space("团队手册"))
    private("草稿", parent=cloud.folder("旧文件", parent=cloud.drive))
    copied, copied_later = private("同事的文档"), private("过期后复制的")
    phone.register(with_documents=True)
    tray = start_tray(kb)
    tray.choose_in_menu("Settings…")
    tray.await_window(SETTINGS)
    tray.select_row(SETTINGS, "Pages", 6)
    tray.click(SETTINGS, "Read my documents, with a scan")
    scan(fake, SETTINGS)

    tray.await_window(PICKER)
    wait_for(lambda: {"我的文档库", "团队手册", "旧文件"} < set(tray.tree(PICKER)))
    for row, key, next_row in [
        ("我的文档库", "Right", "日记"),
        ("日记", "Right", "一月"),
        ("日记", "space", "一月"),
    ]:
        tray.go_to_row(PICKER, row)
        screen.press(key)
        wait_for(lambda next_row=next_row: next_row in tray.tree(PICKER))
    tray.go_to_row(PICKER, "旧文件")
    screen.press("space")
    ticks = {"日记": "ticked", "一月": "covered", "旧文件": "ticked"}
    eventually(lambda: {row: state for row, state in tray.tree(PICKER).items() if state}, ticks)
    tray.click(PICKER, "Show the cost")
    tray.await_text(PICKER, "Documents to read: 3. That takes about")
    assert (fake.calls_to("list_blocks"), kb.app.settings.table(MirrorSettings).subscriptions) == ([], ())
    tray.click(PICKER, "Start")
    screen.copy(copied.url)
    eventually(
        lambda: sorted(note.title for note in kb.notes("")), sorted(["日记", "一月", "草稿", "同事的文档"])
    )
    assert any("我的文档库" in note.path for note in kb.notes())

    tray.await_window(SETTINGS)
    wait_for(lambda: not kb.app.ledger.unfinished(*CALLING_FEISHU))
    before = {note.path: note.text for note in kb.notes()}
    fake.accounts.revoke()
    diary.edit(text("改过的正文"))
    tray.click(SETTINGS, "Sync now")
    tray.use(SETTINGS, "Sync now", "Escape")
    screen.copy(copied_later.url)
    wait_for(lambda: [problem["waiting"] >= 3 for problem in kb.json("status")[0]["problems"]] == [True])
    assert before.items() < {note.path: note.text for note in kb.notes()}.items()
    tray.choose_in_menu("Problems (1)", "Scan again…")
    tray.await_window(SETTINGS)
    scan(fake, SETTINGS)
    wait_for(lambda: {"改过的正文", "过期后复制的的正文"} < {note.body for note in kb.notes("")})
    wait_for(lambda: not tray.has_problems())
    assert [file for secret in secrets_of(fake) for file in kb.files_holding(secret)] == []
