"""The settings page, with the desktop's real keychain."""

import subprocess
import sys

import pytest

from tests.support.fake_feishu import ME, FakeFeishu
from tests.support.feishu_inbox import saved_ids

# In a process of its own, like every other use of Qt in the tests.
SESSION = """
import sys, time
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QLineEdit, QListWidget
from kbtray.cli.console import open_app
qt = QApplication([])
from kbtray.ui.settings.feishu_page import FeishuPage
from kbtray.ui.settings.form import _saving
page = FeishuPage(open_app())
page.show()
field = {each.accessibleName(): each for each in page.findChildren(QLineEdit)}

def await_text(text):
    deadline = time.monotonic() + 60
    while not any(text in each.text() for each in page.findChildren(QLabel)):
        assert time.monotonic() < deadline, text
        QTest.qWait(20)
        time.sleep(0.01)

QTest.keyClicks(field["App ID"], input())
for secret, outcome in [("wrong", "did not accept"), (input(), "Tick the groups")]:
    field["App Secret"].setText(secret)
    QTest.keyClick(field["App Secret"], Qt.Key.Key_Return)
    await_text(outcome)
assert field["App Secret"].text() == ""
groups = page.findChild(QListWidget)
for place, state, outcome in [(1, "Checked", "restricted mode"), (1, "Unchecked", "Tick"), (0, "Checked", "can read")]:
    groups.item(place).setCheckState(Qt.CheckState[state])
    await_text(outcome)
people = next(box for box in page.findChildren(QComboBox) if box.findText("Not chosen") == 0)
assert people.currentIndex() == 0
QTest.keyClick(people, Qt.Key.Key_Down)
_saving().finish()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the keychain is the user's own")
def test_from_nothing_to_a_working_inbox(kb):
    with FakeFeishu() as fake:
        chat, _ = fake.group(), fake.group("保密", restricted=True)
        message = chat.text("hello")
        kb.set(feishu__base_url=fake.base_url)
        typed = f"{fake.app_id}\n{fake.app_secret}\n"
        subprocess.run([sys.executable, "-c", SESSION], env=kb.env, input=typed, text=True, check=True)
        settings = kb.app.settings
        assert (settings.feishu.chats, settings.feishu.user_id) == ((chat.id,), ME.open_id)
        assert settings.sources.feishu
        kb.run("feishu", "poll")
        assert (saved_ids(kb), kb.files_holding(fake.app_secret)) == ([message.id], [])
