import time

import pytest

from tests.support.fake_feishu import Clock, FakeFeishu


@pytest.fixture
def fake():
    """Its clock moves when somebody sleeps on it."""
    with FakeFeishu(clock=Clock(time.time())) as fake:
        yield fake
