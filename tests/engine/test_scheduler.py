import sys
from types import SimpleNamespace

import pytest

from kbtray import features
from kbtray.capture.source import Source, SourceState
from kbtray.core.loading import load
from kbtray.engine import scheduler as scheduling
from kbtray.engine.status import read_status
from kbtray.features import Feature, SourceKind
from kbtray.settings.section import Section


class FeedSettings(Section, frozen=True):
    address: str = "none"


@pytest.fixture
def plugin(monkeypatch):
    """A feature with two sources and two schedules. Each step raises for as long as its name is in `failing`."""
    calls, failing, clock = [], set(), SimpleNamespace(now=0)

    def step(name):
        def run(*_):
            calls.append(name)
            if name in failing:
                raise ZeroDivisionError
            return SourceState("well")

        return run

    def source(name):
        steps = {verb: step(f"{name}.{verb}") for verb in ("start", "stop", "tick", "check_now", "state")}
        return type(name, (Source,), steps)

    feature = Feature(
        sources=[SourceKind(name, str, f"plugin:{name}", is_on_by_default=True) for name in "ab"],
        settings={"feed": FeedSettings},
        schedules=["plugin:first", "plugin:second"],
    )
    module = SimpleNamespace(
        FEATURE=feature, a=source("a"), b=source("b"), first=step("first"), second=step("second")
    )
    monkeypatch.setitem(sys.modules, "plugin", module)
    module.__spec__ = None
    monkeypatch.setattr(features, "_FEATURES", (*features._FEATURES, "plugin:FEATURE"))
    monkeypatch.setattr(scheduling, "time", SimpleNamespace(monotonic=lambda: clock.now))
    for cached in (features.settings_type, load):
        cached.cache_clear()
    yield SimpleNamespace(calls=calls, failing=failing, clock=clock)
    for cached in (features.settings_type, load):
        cached.cache_clear()


@pytest.fixture
def scheduler(plugin, app):
    return scheduling.Scheduler(app)


def next_minute(plugin, scheduler):
    plugin.calls.clear()
    plugin.clock.now += 61
    scheduler.step()
    return plugin.calls


def test_a_declaration_gives_a_switch_a_table_of_settings_and_a_status(plugin, kb):
    kb.set(sources__a=False, feed__address="here")
    assert kb.app.settings.table(FeedSettings).address == "here"
    assert [read_status(kb.app).sources[name].is_on for name in "ab"] == [False, True]


def test_a_source_runs_only_while_its_switch_is_on(plugin, kb, scheduler):
    scheduler.step()
    scheduler.step()
    assert plugin.calls == ["a.start", "a.tick", "b.start", "b.tick"]
    kb.set(sources__a=False)
    assert next_minute(plugin, scheduler) == ["a.stop", "b.tick", "first", "second"]
    assert scheduler.states() == {"b": SourceState("well")}


@pytest.mark.logs_errors("The source a failed", "the source a failed", "The schedule plugin:first failed")
def test_a_bug_in_one_schedule_or_source_stops_no_other(plugin, scheduler):
    scheduler.step()
    plugin.failing |= {"a.tick", "first", "a.check_now", "a.stop"}
    assert next_minute(plugin, scheduler) == ["a.tick", "b.tick", "first", "second"]
    assert "ZeroDivisionError" in scheduler.states()["a"].problem
    plugin.calls.clear()
    scheduler.check_now()
    scheduler.stop()
    assert plugin.calls == ["a.check_now", "b.check_now", "a.stop", "b.stop"]


@pytest.mark.logs_errors("The source a failed", "the source a failed", "The schedule plugin:first failed")
def test_a_source_that_cannot_start_is_a_problem_and_is_tried_again(plugin, scheduler):
    plugin.failing.add("a.start")
    scheduler.step()
    scheduler.step()
    assert plugin.calls == ["a.start", "b.start", "b.tick"]
    assert "ZeroDivisionError" in scheduler.states()["a"].problem
    plugin.failing.clear()
    assert next_minute(plugin, scheduler)[:2] == ["a.start", "a.tick"]
    assert scheduler.states()["a"] == SourceState("well")
