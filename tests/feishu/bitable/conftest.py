import pytest

from tests.feishu.bitable.library import Library
from tests.support.fake_feishu import Clock, FakeFeishu
from tests.support.fake_feishu.bitable import WRITE, Bitable


@pytest.fixture
def fake():
    with FakeFeishu(clock=Clock(), scopes=WRITE) as fake:
        yield fake


@pytest.fixture
def bare(kb, fake, monkeypatch):
    """Feishu is set up, but there is no table yet."""
    monkeypatch.setenv("KBTRAY_FEISHU_APP_SECRET", fake.app_secret)
    kb.env["KBTRAY_FEISHU_APP_SECRET"] = fake.app_secret
    return Library(kb, fake, Bitable(fake))


@pytest.fixture
def library(bare):
    bare.make_table()
    return bare
