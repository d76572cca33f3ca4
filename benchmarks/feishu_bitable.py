"""`kbtray feishu bitable` on a large vault, against the fake server with its rate limits on.

python -m benchmarks.feishu_bitable DATA_FOLDER [--notes 10000]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.corpus import write_notes
from benchmarks.feishu_mirror import timed
from tests.support.fake_feishu import FakeFeishu
from tests.support.fake_feishu.bitable import WRITE, Bitable
from tests.support.feishu_mirror import connect
from tests.support.instance import Instance

EDITED = 20


def measure(kb, fake, files):
    bitable = Bitable(fake)

    def sync(label, *arguments):
        before = len(fake.calls)
        seconds, cpu = timed(kb, "bitable", *arguments)
        print(f"{label}: {seconds:.1f} s, CPU {cpu:.1f} s, {len(fake.calls) - before} calls", flush=True)

    sync("first sync", "--share", "you@example.com")
    (base,) = bitable.bases.values()
    (table,) = base.tables.values()
    assert len(table.rows()) == len(files)
    sync("nothing changed")
    for file in files[:EDITED]:
        file.write_text(file.read_text("utf-8").replace("\ntype:", "\nremark: 在电脑上\ntype:", 1), "utf-8")
    sync(f"{EDITED} notes edited")
    for row in list(table.rows())[:EDITED]:
        table.edit(row, {"Summary": "在手机上"})
    sync(f"{EDITED} rows edited")
    assert sum("在手机上" in file.read_text("utf-8") for file in files) >= EDITED


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--notes", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, FakeFeishu(scopes=WRITE) as fake:
        connect(kb := Instance(Path(home)), fake)
        measure(kb, fake, write_notes(options.data, kb.vault, options.notes, seed=1))


if __name__ == "__main__":
    main()
