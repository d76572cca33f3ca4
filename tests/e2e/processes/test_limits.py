"""The limits, with the real command under a cap on the memory and CPU time of each of its processes."""

import gzip
import io
import json
import subprocess
import sys
import zipfile

import pytest

from kbtray.core.limits import LARGEST_FILE, LARGEST_PAGE, LARGEST_UNPACKED, MEGABYTE
from kbtray.core.paths import own_command
from tests.support import sample_files
from tests.support.site import PARAGRAPH, article

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")


@pytest.fixture
def capped(kb):
    def run(*arguments, megabytes=800, code=0):
        cap = f'ulimit -d {megabytes * 1000} && ulimit -t 40 && exec "$@"'
        command = ["sh", "-c", cap, "sh", *own_command(*map(str, arguments))]
        env = kb.env | {"OPENBLAS_NUM_THREADS": "1"}  # it reserves memory for each core
        done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
        assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr
        return done

    return run


def claiming_to_unpack_to(size, member):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(member, "x")
        archive.getinfo(member).file_size = size
    return data.getvalue()


def test_past_a_limit_the_refusal_names_it_and_the_link_or_original_is_kept(kb, site, capped, tmp_path):
    bomb, gzipped = gzip.compress(bytes(10 * MEGABYTE)) * 400, {"Content-Encoding": "gzip"}
    links = {
        site.serve("/page", bomb, headers=gzipped): "20 MB",
        site.serve("/file", bomb, "application/zip", headers=gzipped): "100 MB",
        site.serve("/long", "", "application/pdf", headers={"Content-Length": LARGEST_FILE + 1}): "100 MB",
        site.serve("/unlabelled", b"<html>" + b" " * LARGEST_PAGE, "text/plain"): "20 MB",
        site.redirect("/loop", "/loop"): "10 times",
    }
    files = {
        "bomb.docx": (claiming_to_unpack_to(LARGEST_UNPACKED + 1, "word/document.xml"), "500 MB"),
        "huge.png": (sample_files.huge_png(), "100 megapixels"),
        "long.txt": (b"a" * (LARGEST_PAGE + 1), "20 MB"),
        "deep.html": (b"<div>" * 1_000_000, "1000 deep"),
    }
    for name, (data, _) in files.items():
        (tmp_path / name).write_bytes(data)
    done = capped("add", "--json", *links, *(tmp_path / name for name in files), code=1)
    limits = [*links.values(), *(limit for _, limit in files.values())]
    for line, limit in zip(done.stdout.splitlines(), limits, strict=True):
        assert limit in json.loads(line)["error"]
    failed = kb.notes("failed")
    assert {note.source for note in failed} == {*links, ""}
    originals = {(kb.vault / note.get("attachment")).read_bytes() for note in failed if not note.source}
    assert originals == {data for data, _ in files.values()}


def test_an_export_that_unpacks_past_the_limit_is_refused(capped, tmp_path):
    (file := tmp_path / "pocket.zip").write_bytes(claiming_to_unpack_to(LARGEST_FILE + 1, "part.csv"))
    assert "100 MB" in capped("import", file, code=1).stderr


def test_a_large_and_awkward_page_is_read_whole_under_the_cap(capped, tmp_path):
    awkward = [
        "-" * 200_000 + "横线之后",
        "".join(f"{n}，{PARAGRAPH}<img src=/pixel.gif>" for n in range(10_000)) + "像素之后",
    ]
    (file := tmp_path / "page.html").write_text(article("长文", *awkward), "utf-8")
    note = capped("extract", file, megabytes=500).stdout
    assert (note.count(PARAGRAPH), "横线之后" in note, "像素之后" in note) == (10_004, True, True)
