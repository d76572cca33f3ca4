"""A daemon runs the real model, for itself and for other processes."""

import json
import shutil

import ml_dtypes  # noqa: F401  # NumPy needs it to read the weights.
import numpy as np
import psutil
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

from kbtray.index.semantic.model import TOKENIZER, WEIGHTS
from tests.support.indexed_vault import model_processes
from tests.support.instance import wait_for
from tests.support.sample_notes import NOTES

pytestmark = pytest.mark.timeout(900)  # the first run downloads the model


@pytest.fixture
def index(semantic_index):
    semantic_index.put(**NOTES)
    return semantic_index


def test_other_processes_use_the_daemons_model(index):
    daemon = psutil.Process(index.kb.start_daemon().pid)
    assert index.ranked("失眠怎么办", "hybrid")[0] == "sleep"
    assert model_processes(index.kb) == []
    assert any("serve-model" in child.cmdline() for child in daemon.children())
    daemon.kill()
    assert index.ranked("失眠怎么办", "hybrid")[0] == "sleep"


def test_a_changed_model_makes_the_vectors_again_in_the_daemon(index, model_files, tmp_path):
    """The other model is the first layers of the real one."""
    (other := tmp_path / "shallow").mkdir()
    shutil.copy(model_files / TOKENIZER, other)
    config = json.loads((model_files / "config.json").read_text())
    (other / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))
    with safe_open(model_files / WEIGHTS, "numpy") as weights:
        save_file(
            {key: weights.get_tensor(key).astype(np.float16) for key in list(weights.keys())}, other / WEIGHTS
        )
    models = "SELECT model FROM meanings"
    before = index.indexer.store.db.rows(models)
    index.kb.start_daemon()
    index.kb.run("config", "set", "search.model", other)
    wait_for(lambda: not {*before} & {*index.indexer.store.db.rows(models)}, 300)
    index.kb.run("index")
    assert len(index.indexer.store.db.rows(models)) == len(NOTES)
    assert index.kb.json("search", "小猫打疫苗", "--mode", "semantic")[0][0]["title"] == "cats"
