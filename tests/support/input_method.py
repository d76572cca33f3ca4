"""This fixture runs fcitx with its pinyin method."""

import os
import shutil
import subprocess

import pytest

from tests.support.desktop_driver import eventually

PROFILE = """[Groups/0]
Name=Default
Default Layout=us
DefaultIM=pinyin
[Groups/0/Items/0]
Name=keyboard-us
[Groups/0/Items/1]
Name=pinyin
[GroupOrder]
0=Default
"""


@pytest.fixture
def fcitx(tmp_path):
    if not shutil.which("fcitx5"):
        pytest.skip("needs fcitx5")
    (tmp_path / "fcitx5").mkdir()
    (tmp_path / "fcitx5/profile").write_text(PROFILE)
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    ask = [
        "dbus-send",
        "--print-reply",
        "--dest=org.freedesktop.portal.IBus",
        "/",
        "org.freedesktop.DBus.Peer.Ping",
    ]
    with subprocess.Popen(["fcitx5", "--disable=cloudpinyin"], env=environment) as process:
        try:
            eventually(lambda: subprocess.run(ask, capture_output=True).returncode, 0, seconds=20)
            yield
        finally:
            process.terminate()
