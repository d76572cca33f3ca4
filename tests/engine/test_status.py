from kbtray.capture.captures import Capture
from kbtray.capture.job_kinds import PAGE, page_job
from kbtray.core.errors import ErrorCode
from kbtray.engine.status import read_status
from kbtray.jobs.kinds import Outcome

PROXY_DOWN = Outcome("The proxy is down.", ErrorCode.PROXY, wait=30)


def fail(app, name, count, outcome):
    for number in range(count):
        app.ledger.add(page_job(Capture("cli", f"http://{name}{number}.example/"), f"{name}{number}"))
        app.ledger.settle(app.ledger.claim(PAGE), outcome)


def test_a_fault_of_the_connection_is_one_problem_that_crowds_out_no_other(app):
    fail(app, "gone", 3, Outcome("Gone.", ErrorCode.GONE))
    fail(app, "proxied", 5, PROXY_DOWN)
    fail(app, "offline", 2, Outcome("Offline.", ErrorCode.OFFLINE, wait=30))
    status = read_status(app, most_problems=2)
    listed = [(problem.cause, problem.waiting) for problem in status.problems]
    assert listed == [("Offline.", 2), ("The proxy is down.", 5), ("Gone.", 0), ("Gone.", 0)]
    assert status.more_problems == 1
    assert len(read_status(app, most_problems=None).problems) == 5


def test_one_link_that_gets_through_brings_on_those_that_wait_for_the_proxy(app):
    fail(app, "proxied", 2, PROXY_DOWN)
    assert app.ledger.claim(PAGE) is None
    fail(app, "fine", 1, Outcome())
    app.ledger.settle(app.ledger.claim(PAGE), PROXY_DOWN)
    assert [job.attempts for job in app.ledger.unfinished(PAGE)] == [0, 0]
