import os
import shutil
from pathlib import Path

import platformdirs
import pytest

from kbtray.index.semantic import hub
from kbtray.settings.search import DEFAULT_MODEL
from kbtray.storage.locks import Lock
from tests.index.shelf import Shelf, model_processes
from tests.support.instance import Instance

# Found now, before the test desktop changes HOME.
MODEL_CACHE = Path(
    os.environ.get("TEST_MODEL_CACHE") or platformdirs.user_cache_path("kbtray-tests", appauthor=False)
)


@pytest.fixture
def shelf(kb):
    return Shelf(kb)


@pytest.fixture(scope="session")
def model_files():
    """The default model's repository, downloaded once and kept between runs."""
    folder = MODEL_CACHE / hub.PINS[DEFAULT_MODEL].revision
    folder.mkdir(parents=True, exist_ok=True)
    with Lock(MODEL_CACHE / "download.lock"):
        hub.download(DEFAULT_MODEL, folder, mirror=False, progress=lambda *_: None)
    return folder


@pytest.fixture(scope="session")
def installed_models(model_files, tmp_path_factory):
    instance = Instance(tmp_path_factory.mktemp("model"))
    instance.run("config", "set", "search.model", model_files)
    instance.run("model", "install")
    return instance.folders.data / "models"


@pytest.fixture
def wise_shelf(kb, model_files, installed_models):
    """A shelf with the real model."""
    shutil.copytree(installed_models, kb.folders.data / "models", copy_function=os.link)
    kb.set(search__model=str(model_files))
    yield Shelf(kb)
    for child in model_processes(kb):
        child.kill()
