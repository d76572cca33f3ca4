"""The real popup with the real model."""

import os
import shutil

import pytest

from tests.support import screen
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

    # By its words alone this note is the best, and it must not stay first merely because it was listed first.
    kb.write("decoy.md", "SELECT name FROM servers WHERE role = 'looking' LIMIT 30")
    query = "looking after a newly adopted kitten"
    eventually(
        lambda: [hit.path for hit in kb.app.indexer.searcher.search(query, 9, "keyword").hits], ["decoy.md"]
    )
    screen.press("ctrl+a")
    screen.type_text(query)
    eventually(lambda: tray.field(screen.POPUP, "query")["text"], query)
    eventually(lambda: (tray.results()[:1], tray.rows(screen.POPUP)["selected"]), (["cats.md"], ["cats"]))
