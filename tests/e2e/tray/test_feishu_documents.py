"""A copied link to a Feishu document, through the real tray on a real desktop."""

import os

import pytest

from kbtray.feishu.mirror.settings import MirrorSettings
from tests.support import screen
from tests.support.fake_feishu import FakeFeishu
from tests.support.fake_feishu.blocks import text
from tests.support.feishu_mirror import connect
from tests.support.instance import wait_for

# Loaded by each of the tray's processes. It records every host that is looked up, and lets only the fake's through.
WATCHER = """
import os, sys

def watch(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        with open(os.environ["HOSTS_LOG"], "a") as log:
            print(arguments[0], file=log)
        if arguments[0] != "127.0.0.1":
            raise OSError("not the fake")

sys.addaudithook(watch)
"""


@pytest.fixture
def fake(kb):
    with FakeFeishu() as fake:
        connect(kb, fake)
        yield fake


def test_the_tray_asks_once_and_reads_copied_documents_only_through_the_api(
    kb, cloud, fake, start_tray, tmp_path
):
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    search_path = os.pathsep.join(filter(None, [str(tmp_path), kb.env.get("PYTHONPATH")]))
    kb.env |= {"PYTHONPATH": search_path, "HOSTS_LOG": str(hosts := tmp_path / "hosts")}
    first, second = cloud.document("甲", text("一")), cloud.document("乙", text("二"))
    tray = start_tray(kb)

    screen.copy(first.url)
    wait_for(
        lambda: screen.window(screen.TOAST) and kb.app.settings.table(MirrorSettings).copied_links == "skip"
    )
    assert (kb.notes(), fake.calls_to("list_blocks")) == ([], [])

    tray.click_in_notice("Always capture")
    wait_for(lambda: kb.notes("") and kb.app.settings.table(MirrorSettings).copied_links == "save")
    screen.copy(second.url)
    wait_for(lambda: len(kb.notes("")) == 2)
    assert {(note.body, note.is_private) for note in kb.notes()} == {("一", True), ("二", True)}
    assert set(hosts.read_text().split()) == {"127.0.0.1"}
