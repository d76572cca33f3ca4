"""The real popup with the real model."""

import os
import shutil

import pytest

from tests.e2e.tray.driver import WatchedTray
from tests.support.sample_notes import NOTES


@pytest.mark.timeout(900)  # the first run downloads the model
def test_the_popup_uses_a_model_that_was_installed_while_it_ran(kb, index, model_files, installed_models):
    index.put(**NOTES)
    tray = WatchedTray(kb)
    try:
        tray.search("looking after a kitten")
        shutil.copytree(installed_models, kb.folders.data / "models", copy_function=os.link)
        kb.set(search__model=str(model_files))
        tray.expect("(listed() or [])[:1]", ["cats.md"])
    finally:
        tray.kill()
