import pytest


@pytest.fixture(autouse=True)
def on_a_desktop(desktop):
    pass
