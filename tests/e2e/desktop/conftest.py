import pytest

from tests.support.desktop_driver import WAYLAND, Probe
from tests.support.input_method import fcitx  # noqa: F401


@pytest.fixture(autouse=True)
def on_a_desktop(request):
    # scripts/check-wayland brings its own, and leaves out tests/conftest.py.
    if not WAYLAND:
        request.getfixturevalue("desktop")


@pytest.fixture
def start_probe():
    probes = []

    def start(**environment):
        probes.append(Probe(**environment))
        return probes[-1]

    yield start
    for probe in probes:
        probe.kill()


@pytest.fixture
def app(start_probe):
    return start_probe()


@pytest.fixture
def other(start_probe):
    """Another program on the same desktop."""
    return start_probe()
