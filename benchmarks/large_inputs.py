"""CPU time and peak memory of `kbtray add` as each kind of input grows tenfold, twice. Linux and macOS.

python -m benchmarks.large_inputs [KIND...]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from kbtray.paths import own_command
from tests.capture import samples
from tests.support.instance import Instance
from tests.support.site import PARAGRAPH, Site, article

SCALES = (1, 10, 100)
# A child's peak counts its parent's memory at the start, so a small process stands between.
MEASURE = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def paragraphs(count: int) -> list[str]:
    return [f"第{n}段。{PARAGRAPH}" for n in range(count)]


def rows(count: int) -> list[list[object]]:
    return [[n, f"项目{n}", n * 1.5, "备注"] for n in range(count)]


def page(scale: int) -> bytes:
    blocks = (f"{text}<a href='/{n}'>链接</a><b>重点</b>" for n, text in enumerate(paragraphs(400 * scale)))
    return article(f"长文{scale}", *blocks).encode()


INPUTS = {
    "page": page,
    "pdf": lambda scale: samples.pdf(
        *[[f"Line {n} of a page of ordinary text." * 2 for n in range(50)]] * 10 * scale
    ),
    "docx": lambda scale: samples.docx("长文", *paragraphs(100 * scale)),
    "xlsx": lambda scale: samples.xlsx("表", rows(1000 * scale)),
    "csv": lambda scale: "\n".join(",".join(map(str, row)) for row in rows(1000 * scale)).encode(),
    "txt": lambda scale: "\n".join(paragraphs(400 * scale)).encode(),
}


def main() -> None:
    print("input   scale      MB   CPU s  peak MB")
    for kind in sys.argv[1:] or INPUTS:
        with tempfile.TemporaryDirectory() as folder, Site() as site:
            kb = Instance(Path(folder) / "home")
            kb.run("add", "建好分词缓存")
            for scale in SCALES:
                file = Path(folder) / f"{scale}.{kind}"
                size = file.write_bytes(data := INPUTS[kind](scale))
                target = site.serve(f"/{scale}", data) if kind == "page" else str(file)
                command = [sys.executable, "-c", MEASURE, *own_command("add", target)]
                status, cpu, peak = map(float, subprocess.check_output(command, env=kb.env).split())
                print(f"{kind:6}{scale:6}x{size / 1e6:8.2f}{cpu:8.1f}{peak:9.0f}", "FAILED" if status else "")


if __name__ == "__main__":
    main()
