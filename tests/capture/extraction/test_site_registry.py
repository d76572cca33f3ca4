"""These tests catch a site rule that was written but not listed, or listed under a wrong name."""

import pkgutil

from kbtray.capture.extraction import sites
from kbtray.core.loading import load


def test_every_rule_module_is_listed():
    modules = {module.name for module in pkgutil.iter_modules(sites.__path__)} - {"rule"}
    assert {name.partition(":")[0] for name in sites.RULES} == modules


def test_every_listed_rule_can_be_called():
    assert [name for name in sites.RULES if not callable(load(f"{sites.__name__}.{name}"))] == []
