"""This file sets up the whole run. The fixtures are in tests/support/fixtures."""

from hypothesis import HealthCheck, settings

from tests.support.isolation import leave_the_users_home

leave_the_users_home()  # This comes before the plugins, since libraries note HOME when they are imported.

pytest_plugins = [
    f"tests.support.fixtures.{name}"
    for name in ("checks", "desktop", "instances", "capture", "feishu", "index", "recall")
]

UNTIMED = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
settings.register_profile("seeded", UNTIMED, derandomize=True, max_examples=50)
settings.register_profile("fuzz", UNTIMED, derandomize=False, max_examples=10_000)
settings.load_profile("seeded")
