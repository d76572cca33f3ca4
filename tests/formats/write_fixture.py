"""Keeps what this version writes, for later versions to open. Add a folder when a format changes; replace none.

python -m tests.formats.write_fixture tests/formats/homes/2
"""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.soak import picture
from kbtray.capture.captures import Capture
from kbtray.capture.intake import save_link
from tests.support.fake_feishu import FakeFeishu
from tests.support.feishu_inbox import point_at
from tests.support.instance import Instance
from tests.support.site import Site, article


def use(kb, site, fake):
    point_at(kb, fake, chat := fake.group())
    kb.set(language="en", capture__trusted_hosts=["127.0.0.1"], capture__use_browser=False)
    kb.write("mine.md", "# 我的笔记\n\n见 [[别处]]。\n")
    site.serve("/a.png", picture(1), "image/png")
    url = site.serve("/a", article("混合检索: 原理与实践", "见图。<img src=/a.png>"))
    kb.run("add", url, "--tag", "检索", "--note", "值得重读")
    kb.run("add", site.serve("/short", "<title>短页</title><p>只有一句话。"))
    kb.run("add", site.serve("/busy", status=503), code=1)
    (file := kb.home / "纪要.txt").write_text("会议纪要的正文", "utf-8")
    kb.run("add", file, "随手记下的一句话")
    Path(kb.json("add", "删掉的一句话")[0]["path"]).unlink()
    chat.text(f"群里分享的 {url}")
    kb.run("feishu", "poll")
    save_link(kb.app, Capture("clipboard", "https://example.invalid/later"))
    kb.vault.rename(away := kb.home / "away")
    kb.run("add", "知识库不在时记下的话", code=1)
    away.rename(kb.vault)


def main(target):
    with tempfile.TemporaryDirectory() as home, Site() as site, FakeFeishu() as fake:
        use(kb := Instance(Path(home)), site, fake)
        shutil.copytree(kb.vault, target / "vault")
        for path in ("config/settings.toml", "data/computer"):
            (target / path).parent.mkdir(exist_ok=True)
            shutil.copy(kb.home / path, target / path)
        with closing(sqlite3.connect(kb.folders.data / "ledger.sqlite")) as ledger:
            ledger.execute("UPDATE jobs SET error = replace(error, ?, '~')", [home])
            ledger.commit()
            ledger.execute("VACUUM INTO ?", [str(target / "data/ledger.sqlite")])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
