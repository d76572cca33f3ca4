import gc
import os
import shutil
from contextlib import nullcontext

import psutil
import pytest
from hypothesis import HealthCheck, settings

from kbtray.core.paths import Folders
from kbtray.text import dictionary
from tests.support.instance import Instance
from tests.support.private_desktop import enter_private_desktop
from tests.support.site import Site

pytest_plugins = [f"tests.support.fixtures.{name}" for name in ("capture", "feishu", "index", "recall")]

for name in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("KBTRAY_")]:
    del os.environ[name]
os.environ["LANGUAGE"] = "en"

UNTIMED = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
settings.register_profile("seeded", UNTIMED, derandomize=True, max_examples=200)
settings.register_profile("fuzz", UNTIMED, derandomize=False, max_examples=10_000)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    # A synthetic click or key can reach a window a moment before it is ready. The summary counts each rerun.
    for item in items:
        if item.path.parent.name in ("tray", "desktop", "windows"):
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(scope="session", autouse=True)
def private_desktop():
    with nullcontext() if psutil.WINDOWS else enter_private_desktop():  # scripts/check-wine brings its own
        yield


@pytest.fixture(scope="session")
def warm_cache(tmp_path_factory):
    """A cache folder with jieba's dictionary, which is slow to build."""
    folder = tmp_path_factory.mktemp("cache")
    dictionary.load_quick(folder)
    dictionary.load_small(folder)
    return folder


@pytest.fixture
def new_instance(tmp_path, warm_cache):
    instances = []

    def create(name):
        shutil.copytree(
            warm_cache,
            Folders.under(tmp_path / name).create().cache,
            dirs_exist_ok=True,
            copy_function=os.link,
        )
        instances.append(Instance(tmp_path / name))
        return instances[-1]

    yield create
    for instance in instances:
        instance.close()
    if psutil.POSIX and psutil.Process().num_fds() > 300:
        gc.collect()  # closes the databases of earlier tests' apps


@pytest.fixture
def kb(new_instance):
    return new_instance("home")


@pytest.fixture
def app(kb):
    return kb.app


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def web(kb, monkeypatch):
    """Stands in for every public site, as the proxy. Its routes are whole addresses."""
    with Site() as proxy:
        for name, value in {
            "http_proxy": proxy.base,
            "https_proxy": proxy.base,
            "no_proxy": "127.0.0.1",
        }.items():
            monkeypatch.setenv(name, value)
            kb.env[name] = value
        proxy.base = ""
        kb.set(capture__use_browser=False)
        yield proxy
