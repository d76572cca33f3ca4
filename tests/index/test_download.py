"""The hub and its mirror, played by a server on loopback."""

import hashlib
import random
import re
import subprocess
import sys

import pytest

from kbtray.core.errors import KbtrayError, PassingError
from kbtray.core.limits import LimitError
from kbtray.index.semantic import hub
from kbtray.index.semantic.model import WEIGHTS
from tests.net.test_tunnel import Proxy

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
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
        request.reply(data[start:][:most_at_once], "application/octet-stream", status, headers)

    for name, data in files.items():
        headers = {
            "Location": f"/store/{name}",
            "X-Linked-Size": len(data),
            "X-Xet-Hash": "0" * 64,
            "X-Xet-Refresh-Route": f"{site.base}/xet-token",
            "X-Linked-ETag": f'"{hashlib.sha256(FILES[name]).hexdigest()}"',
        }
        site.serve(f"/{NAME}/resolve/{revision}/{name}", status=302, headers=headers)
        site.handle(f"/store/{name}", lambda request, data=data: send(request, data))


@pytest.fixture(autouse=True)
def answer_head(site, monkeypatch):
    """The library asks about each file with HEAD before it fetches it."""
    monkeypatch.setattr(site.RequestHandlerClass, "do_HEAD", site.RequestHandlerClass.do_GET, raising=False)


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
        NAME: "neither a BERT nor",
        "someone/missing": "does not offer config.json",
        "someone/busy": "--mirror",
        "someone/two--hyphens": "neither a folder nor",
        str(tmp_path): "has no config.json",
        str(tmp_path / "absent"): "neither a folder nor",
    }.items():
        kb.set(search__model=model)
        assert cause in kb.run("model", "install", code=1).stderr
        assert not kb.app.indexer.searcher.has_model


@pytest.mark.parametrize("mirror", [False, True])
def test_nothing_about_the_user_is_sent_and_nothing_is_written_elsewhere(
    site, fetch, pinned, tmp_path, monkeypatch, mirror
):
    (token := tmp_path / "user/.cache/huggingface/token").parent.mkdir(parents=True)
    token.write_text("hf_stored")
    (tmp_path / "user/.netrc").write_text("default login me password hf_netrc")
    for name in ("HF_HUB_DISABLE_XET", "HF_HUB_DISABLE_TELEMETRY", "HF_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE", "TMPDIR"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    monkeypatch.setenv("AI_AGENT", "some-tool")  # The library's telemetry would name it.
    before = set((tmp_path / "user").rglob("*"))
    offer(site, "abc")
    with Proxy("http", None) as proxy:  # It sees every request, whatever the host.
        monkeypatch.setenv("all_proxy", proxy.url)
        assert fetch(mirror=mirror) == FILES
    assert proxy.hosts == ["127.0.0.1"] * len(site.requests)
    assert set(site.paths) == {
        f"{place}/{file}" for place in (f"/{NAME}/resolve/abc", "/store") for file in FILES
    }
    for _, headers in site.requests:
        names = {name.lower() for name in headers} - {"proxy-authorization"}
        assert names == {"host", "accept", "accept-encoding", "connection", "user-agent"}
        assert headers["Accept"] == "*/*"
        assert re.fullmatch(r"unknown/None; hf_hub/\S+; python/\S+|python-httpx2/\S+", headers["User-Agent"])
    assert set((tmp_path / "user").rglob("*")) == before


def test_a_socks_proxy_is_used(site, fetch, pinned, monkeypatch):
    offer(site, "abc")
    with Proxy("socks", None) as proxy:
        monkeypatch.setenv("all_proxy", proxy.url)
        assert fetch() == FILES
    assert proxy.logins == [True] * len(site.requests)


def test_a_file_over_the_limit_is_not_fetched(site, fetch):
    offer(site, "main")
    headers = {"Location": f"/store/{WEIGHTS}", "X-Linked-ETag": "a", "X-Linked-Size": 3 * 10**9}
    site.serve(f"/{NAME}/resolve/main/{WEIGHTS}", status=302, headers=headers)
    with pytest.raises(LimitError):
        fetch()
    assert f"/store/{WEIGHTS}" not in site.paths


def test_a_file_of_another_size_than_announced_is_discarded(site, fetch, tmp_path):
    offer(site, "main")
    site.serve(f"/store/{WEIGHTS}", b"short")
    with pytest.raises(KbtrayError, match="checksum"):
        fetch()
    assert list((tmp_path / "model").glob(f"{WEIGHTS}*")) == []


def test_a_site_that_says_to_wait_or_hangs_up_is_a_passing_fault(site, fetch):
    offer(site, "main")
    site.serve("/store/config.json", status=429, headers={"Retry-After": 3600})
    with pytest.raises(PassingError, match="HTTP 429"):
        fetch()
    site.handle(f"/{NAME}/resolve/main/config.json", lambda _: None)
    with pytest.raises(PassingError, match="broke off"):
        fetch()


def test_only_the_child_imports_the_library():
    program = "import sys, kbtray.index.semantic.installing; assert 'huggingface_hub' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)
