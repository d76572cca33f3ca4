import pytest

from kbtray.capture.intake import Capture, save_link
from kbtray.engine.job_waiter import JobWaiter
from tests.support.site import Site


@pytest.fixture
def other_site():
    with Site() as server:
        yield server


@pytest.fixture
def finish(app):
    """Runs a note's jobs, and gives the note."""

    def finish(note_id):
        JobWaiter(app).finish([note_id])
        return app.vault.find(note_id)

    return finish


@pytest.fixture
def capture(app, finish):
    return lambda url, via="cli", **details: finish(save_link(app, Capture(via, url, **details)).id)


@pytest.fixture
def trust(kb):
    """Makes a loopback server reachable by any way in, as a public one is."""
    return lambda *sites: kb.set(capture__trusted_hosts=[site.base.partition("//")[2] for site in sites])
