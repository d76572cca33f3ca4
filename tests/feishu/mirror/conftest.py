import time

import pytest

from tests.feishu.mirror.driver import Mirror
from tests.support.fake_feishu import Clock, FakeFeishu
from tests.support.fake_feishu.cloud import Cloud


@pytest.fixture
def fake():
    """Its clock moves when somebody sleeps on it."""
    with FakeFeishu(clock=Clock(time.time())) as fake:
        yield fake


@pytest.fixture
def cloud(fake):
    return Cloud(fake)


@pytest.fixture
def mirror(kb, cloud, monkeypatch):
    return Mirror(kb, cloud.fake, monkeypatch)
