"""The real popup with the real model."""

import os
import shutil

import pytest

from tests.support.instance import eventually
from tests.support.sample_notes import NOTES


@pytest.mark.timeout(900)  # the first run downloads the model
def test_the_popup_uses_a_model_that_was_installed_while_it_ran(
    kb, index, model_files, installed_models, start_tray
):
    index.put(**NOTES)
    tray = start_tray(kb)
    tray.search("looking after a kitten")
    shutil.copytree(installed_models, kb.folders.data / "models", copy_function=os.link)
    kb.set(search__model=str(model_files))
    eventually(lambda: tray.results()[:1], ["cats.md"])
