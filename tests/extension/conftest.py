"""These fixtures connect to the extension's host without a browser."""

from contextlib import ExitStack, closing

import pytest

from tests.support.extension_host import Connection


@pytest.fixture
def connect(kb, web):
    """Starts a host with its source switched on. Whatever kbtray itself requests shows in `web`."""
    kb.set(sources__extension=True)
    with ExitStack() as connections:
        yield lambda **options: connections.enter_context(closing(Connection(kb, **options)))


@pytest.fixture
def host(connect):
    return connect()
