import sqlite3

import pytest

from kbtray.capture.job_kinds import PAGE
from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.events import Events, StoreReset
from kbtray.index.job_kinds import INDEX
from kbtray.jobs.kinds import Job, Outcome
from kbtray.jobs.ledger import JobSelection, Ledger
from kbtray.jobs.state import StateKey

PASSING = Outcome("busy", may_pass=True)
OFFLINE = Outcome("offline", ErrorCode.OFFLINE, wait=30)


class Clock:
    now = 1_800_000_000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def reopen(tmp_path, clock):
    return lambda events=None: Ledger(tmp_path / "ledger.sqlite", events or Events(), clock)


@pytest.fixture
def ledger(reopen):
    return reopen()


def test_a_passing_fault_is_retried_five_times_over_days_and_across_restarts(reopen, clock):
    reopen().add(Job("page", "a"))
    start, tries = clock.now, 0
    while job := reopen().claim(PAGE):
        tries += 1
        reopen().settle(job, PASSING)
        assert reopen().claim(PAGE) is None
        clock.now += reopen().seconds_to_next() or 0
    assert tries == 6
    assert 2 <= (clock.now - start) / 86400 <= 7
    assert reopen().counts() == {"failed": 1}


def test_a_permanent_fault_waits_for_the_user(ledger, clock):
    ledger.add(Job("page", "a"))
    ledger.settle(ledger.claim(PAGE), Outcome("gone"))
    clock.now += 1e7
    assert ledger.claim(PAGE) is None
    ledger.retry(ledger.problems())
    assert ledger.claim(PAGE).key == "a"


def test_time_offline_costs_no_attempts(ledger, clock):
    ledger.add(Job("page", "a", host="a"))
    for _ in range(20):
        ledger.settle(ledger.claim(PAGE), OFFLINE)
        clock.now += 30
    assert ledger.claim(PAGE).attempts == 0


def test_one_site_is_not_offline_while_others_answer(ledger, clock):
    ledger.add(Job("page", "a", host="a"))
    ledger.settle(ledger.claim(PAGE), OFFLINE)
    ledger.add(Job("page", "b", host="b"))
    ledger.settle(ledger.claim(PAGE), Outcome())
    clock.now += 30
    ledger.settle(ledger.claim(PAGE), OFFLINE)
    assert ledger.about(["a"])[0].attempts == 1


def test_a_dead_host_pauses_only_its_own_unasked_work(ledger, clock):
    for key in "abc":
        ledger.add(Job("page", key, host="dead"))
        ledger.settle(ledger.claim(PAGE), PASSING)
    ledger.add(
        Job("page", "bulk", host="dead"),
        Job("page", "other", host="alive"),
        Job("page", "asked", host="dead", urgent=True),
    )
    clock.now += 61
    assert {job.key for job in iter(lambda: ledger.claim(PAGE), None)} == {"other", "asked"}
    clock.now += ledger.seconds_to_next()
    assert {job.key for job in iter(lambda: ledger.claim(PAGE), None)} == {"a", "b", "c", "bulk"}


def test_a_job_added_while_it_runs_runs_again(ledger):
    ledger.add(Job("index", "a", {"n": 1}))
    running = ledger.claim(INDEX)
    ledger.add(Job("index", "a", {"n": 2}))
    assert ledger.claim(INDEX) is None
    ledger.settle(running, Outcome())
    assert ledger.claim(INDEX).payload == {"n": 2}


def test_a_dismissed_problem_is_still_retried(ledger, clock):
    ledger.add(Job("page", "a"))
    ledger.settle(ledger.claim(PAGE), PASSING)
    ledger.dismiss("a")
    clock.now += 60
    ledger.settle(ledger.claim(PAGE), PASSING)
    assert ledger.problems() == []


def test_a_clock_set_back_strands_nothing(ledger, clock):
    ledger.add(Job("page", "a"))
    clock.now -= 86400 * 365
    ledger.seconds_to_next()
    assert ledger.claim(PAGE).key == "a"


def test_a_damaged_ledger_is_set_aside(reopen, tmp_path):
    (tmp_path / "ledger.sqlite").write_bytes(b"not a database" * 100)
    events, resets = Events(), []
    events.subscribe(StoreReset, resets.append)
    reopen(events).add(Job("page", "a"))
    assert (len(resets), reopen().claim(PAGE).key) == (1, "a")
    assert (tmp_path / "ledger.damaged").read_bytes().startswith(b"not a database")


def test_a_ledger_from_a_newer_kbtray_is_left_alone(reopen, tmp_path):
    sqlite3.connect(tmp_path / "ledger.sqlite").execute("PRAGMA user_version = 99")
    with pytest.raises(KbtrayError, match="newer"):
        reopen().counts()


def test_a_job_cancelled_and_added_again_survives_the_end_of_its_old_run(ledger):
    ledger.add(Job("page", "a"))
    old = ledger.claim(PAGE)
    ledger.cancel("a")
    ledger.add(Job("page", "a"))
    ledger.settle(old, Outcome())
    assert ledger.counts() == {"queued": 1}


@pytest.mark.parametrize("end", ["success", "failure", "dismissal"])
def test_a_links_password_is_kept_only_for_the_retries_of_a_listed_problem(ledger, tmp_path, end):
    ledger.add(Job("page", "a", {"url": "http://me:hunter2@a.invalid/@b", "remark": "mine" * 2000}))
    ledger.settle(ledger.claim(PAGE), PASSING)
    (job,) = ledger.problems()
    assert "hunter2" in job.payload["url"]
    if end == "dismissal":
        ledger.dismiss()
    else:
        ledger.retry([job])
        ledger.settle(ledger.claim(PAGE), Outcome("gone" * (end == "failure")))
    assert not [file for file in tmp_path.glob("ledger.*") if b"hunter2" in file.read_bytes()]
    left = [{**job.payload, "url": "http://a.invalid/@b"}] * (end != "success")
    assert [job.payload for job in ledger.unfinished()] == left


def test_only_what_could_be_claimed_counts_as_runnable(reopen):
    ledger = reopen()
    for key in "abc":
        ledger.add(Job("page", key, host="dead"))
        ledger.settle(ledger.claim(PAGE), PASSING)
    ledger.add(Job("page", "paused", host="dead"), Job("page", "free", host="alive"), INDEX.job())
    ledger.add(Job("page", "later"), delay=60)
    assert ledger.count_runnable(JobSelection(kinds=[PAGE]), [PAGE, INDEX], within=1) == 1
    assert ledger.count_runnable(JobSelection(["free", "index"]), [PAGE], within=1) == 1
    assert ledger.claim(PAGE, only=JobSelection(["paused"])) is None
    assert ledger.claim(PAGE, only=JobSelection(kinds=[PAGE])).key == "free"
    assert ledger.count_runnable(JobSelection(["free"]), [PAGE], within=1) == 1


def test_a_fact_keeps_its_type_and_its_default_is_never_shared(reopen):
    key = StateKey("pairs.{}", dict[str, tuple[int, int]], {})
    reopen().state.get(key.of("a"))["changed"] = (0, 0)
    reopen().state.set(key.of("b"), {"x": (1, 2)})
    assert [reopen().state.get(key.of(name)) for name in "ab"] == [{}, {"x": (1, 2)}]
    reopen().state.reset(key.of("b"))
    assert reopen().state.get(key.of("b")) == {}
