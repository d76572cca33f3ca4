"""CPU time and peak memory of `kbtray add` as each kind of input grows tenfold, twice. Linux and macOS.

python -m benchmarks.large_inputs [KIND...]
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

from kbtray.core.limits import MEGABYTE
from kbtray.core.paths import own_command
from tests.support import sample_files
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


def table_page(scale: int) -> bytes:
    cells = "".join(
        "<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows(500 * scale)
    )
    return article(f"表{scale}", f"<table>{cells}</table>").encode()


def nested_page(scale: int) -> bytes:
    """Just within the limit on depth."""
    nest = "<div>" * 990 + "".join(f"<p>{text}</p>" for text in paragraphs(40)) + "</div>" * 990
    return article(f"深{scale}", nest * scale).encode()


def page_of_images(site: Site, scale: int) -> bytes:
    pictures = [sample_files.png((n % 256, n // 256, scale), (600, 400)) for n in range(5 * scale)]
    addresses = [site.serve(f"/{scale}/{n}.png", data, "image/png") for n, data in enumerate(pictures)]
    return article(f"图{scale}", *(f"{PARAGRAPH}<img src={address}>" for address in addresses)).encode()


PAGES = ("page", "table", "nested", "images")
INPUTS = {
    "page": page,
    "table": table_page,
    "nested": nested_page,
    "pdf": lambda scale: sample_files.pdf(
        *[[f"Line {n} of a page of ordinary text." * 2 for n in range(50)]] * 10 * scale
    ),
    "docx": lambda scale: sample_files.docx("长文", *paragraphs(100 * scale)),
    "xlsx": lambda scale: sample_files.xlsx("表", rows(1000 * scale)),
    "csv": lambda scale: "\n".join(",".join(map(str, row)) for row in rows(1000 * scale)).encode(),
    "txt": lambda scale: "\n".join(paragraphs(400 * scale)).encode(),
    "png": lambda scale: sample_files.png("white", (round(1000 * scale**0.5),) * 2),  # `scale` megapixels
    "bin": lambda scale: random.Random(scale).randbytes(scale * MEGABYTE),
}


def main() -> None:
    print("input   scale      MB   CPU s  peak MB")
    for kind in sys.argv[1:] or [*INPUTS, "images"]:
        with tempfile.TemporaryDirectory() as folder, Site() as site:
            kb = Instance(Path(folder) / "home")
            kb.run("add", "建好分词缓存")
            for scale in SCALES:
                file = Path(folder) / f"{scale}.{kind}"
                data = page_of_images(site, scale) if kind == "images" else INPUTS[kind](scale)
                size = file.write_bytes(data)
                target = site.serve(f"/{scale}", data) if kind in PAGES else str(file)
                command = [sys.executable, "-c", MEASURE, *own_command("add", target)]
                status, cpu, peak = map(float, subprocess.check_output(command, env=kb.env).split())
                print(
                    f"{kind:6}{scale:6}x{size / 1e6:8.2f}{cpu:8.1f}{peak:9.0f}",
                    "FAILED" if status else "",
                    flush=True,
                )


if __name__ == "__main__":
    main()
