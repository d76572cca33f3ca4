"""The hub and its mirror, played by a server on loopback."""

import hashlib
import random

import pytest

from kbtray.core.errors import KbtrayError
from kbtray.index.semantic import hub
from kbtray.index.semantic.model import WEIGHTS

NAME = "someone/tiny"
FILES = {
    "config.json": b'{"model_type": "gpt2"}',
    WEIGHTS: random.Random(0).randbytes(900_000),
    "tokenizer.json": b"{}",
}


class Stop(Exception):
    pass


def offer(site, revision, files=FILES, most_at_once=None):
    """As the hub does it: a redirect that names the hash, to a store that takes ranges."""

    def send(request, data):
        start = int(request.headers.get("Range", "bytes=0-")[6:-1])
        status, headers = (206 if start else 200), {"Content-Length": len(data) - start}
        request.reply(data[start:][:most_at_once], "application/octet-stream", status, headers)

    for name, data in files.items():
        headers = {
            "Location": f"/store/{name}",
            "X-Linked-ETag": f'"{hashlib.sha256(FILES[name]).hexdigest()}"',
        }
        site.serve(f"/{NAME}/resolve/{revision}/{name}", status=302, headers=headers)
        site.handle(f"/store/{name}", lambda request, data=data: send(request, data))


@pytest.fixture
def fetch(site, tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "MIRROR", site.base)
    monkeypatch.setenv("HF_ENDPOINT", site.base)

    def fetch(mirror=False, progress=lambda *_: None):
        hub.download(NAME, tmp_path / "model", mirror=mirror, progress=progress)
        return {file.name: file.read_bytes() for file in (tmp_path / "model").iterdir()}

    return fetch


@pytest.fixture
def pinned(monkeypatch):
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in FILES.items()}
    monkeypatch.setitem(hub.PINS, NAME, hub.Pin("abc", hashes))


def test_a_stopped_download_resumes_with_progress(site, fetch):
    offer(site, "main")
    seen = []

    def stop(done, total):
        seen.append((done, total))
        raise Stop

    with pytest.raises(Stop):
        fetch(progress=stop)
    assert fetch(progress=lambda *state: seen.append(state)) == FILES
    assert [headers["Range"] for path, headers in site.requests if path == f"/store/{WEIGHTS}"] == [
        None,
        f"bytes={seen[0][0]}-",
    ]
    assert seen == sorted(set(seen)) and seen[-1] == (900_000, 900_000)


def test_a_connection_that_keeps_breaking_still_gets_there(site, fetch, pinned):
    offer(site, "abc", most_at_once=300_000)
    assert fetch(mirror=True) == FILES


def test_a_mirrors_file_must_match_the_pinned_hash(site, fetch, pinned, tmp_path):
    offer(site, "abc")
    site.serve(f"/{NAME}/resolve/abc/{WEIGHTS}", b"something else")
    with pytest.raises(KbtrayError, match="checksum"):
        fetch(mirror=True)
    assert list((tmp_path / "model").glob(f"{WEIGHTS}*")) == []


def test_a_file_damaged_on_the_way_is_refused(site, fetch):
    offer(site, "main", FILES | {WEIGHTS: b"damaged"})
    with pytest.raises(KbtrayError, match="checksum"):
        fetch()


def test_a_model_without_pinned_hashes_never_comes_from_the_mirror(site, fetch):
    with pytest.raises(KbtrayError, match="no checksums"):
        fetch(mirror=True)
    assert site.requests == []


def test_the_command_names_what_is_wrong(kb, site, tmp_path):
    kb.env["HF_ENDPOINT"] = site.base
    offer(site, "main")
    site.serve("/someone/busy/resolve/main/config.json", status=503)
    for model, cause in {
        NAME: "not a BERT model",
        "someone/missing": "does not offer config.json",
        "someone/busy": "--mirror",
        str(tmp_path): "has no config.json",
        str(tmp_path / "absent"): "neither a folder nor",
    }.items():
        kb.set(search__model=model)
        assert cause in kb.run("model", "install", code=1).stderr
        assert not kb.app.indexer.searcher.has_model
