import pytest

from tests.feishu.inbox.driver import Inbox
from tests.support.fake_feishu import Clock, FakeFeishu


@pytest.fixture
def fake(request):
    """Its clock moves only when somebody sleeps on it."""
    with FakeFeishu(clock=Clock(), **getattr(request, "param", {})) as fake:
        yield fake
    assert fake.events.violations == []


@pytest.fixture
def chat(fake):
    return fake.group()


@pytest.fixture
def inbox(kb, fake, chat, monkeypatch):
    monkeypatch.setenv("KBTRAY_FEISHU_APP_SECRET", fake.app_secret)
    inbox = Inbox(kb, fake, chat)
    yield inbox
    inbox.close()
