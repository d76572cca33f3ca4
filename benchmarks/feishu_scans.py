"""Time the scans and what follows them, through the real commands, against the tests' fake Feishu server.

scripts/desktop-session .venv/bin/python -m benchmarks.feishu_scans
"""

import statistics
import tempfile
import time
from pathlib import Path

from tests.support.fake_feishu import FakeFeishu
from tests.support.fake_feishu.blocks import text
from tests.support.fake_feishu.cloud import Cloud
from tests.support.feishu_phone import Phone
from tests.support.instance import Instance, wait_for

RUNS = 5


def time_scan(phone, *arguments):
    """Return the seconds until the code is shown, and from the reply that grants the scan to the command's end."""
    started, shown = time.monotonic(), []

    def scan(link):
        shown.append(time.monotonic() - started)
        phone.fake.accounts.scan(link)

    phone.command(*arguments, act=scan)
    granted = [call for call in phone.fake.calls if call.route in ("register", "user_token")][-1]
    return shown[0], time.time() - granted.time


def seconds_of(work):
    started = time.monotonic()
    work()
    return time.monotonic() - started


def run_once(fake, kb):
    cloud, phone = Cloud(fake), Phone(kb, fake)
    for number in range(500):
        cloud.document(f"第{number}篇", text("正文"), parent=cloud.library)
    times = {}
    times["login --scan: to the code"], times["login --scan: from the answer to the end"] = time_scan(
        phone, "login", "--scan", "--documents"
    )
    times["authorize: to the code"], times["authorize: from the answer to the end"] = time_scan(
        phone, "authorize"
    )
    kb.start_daemon()
    wait_for(lambda: fake.events.connections)
    fake.direct().image()
    fake.direct().forward(fake.elsewhere.text("转发"))
    wait_for(lambda: len(kb.notes()) == 2)
    grant = phone.client.grant
    grant.drop(grant.token())
    times["one refresh"] = seconds_of(grant.token)
    times["browse"] = seconds_of(lambda: kb.run("feishu", "browse"))
    times["the cost of 500 documents"] = seconds_of(
        lambda: kb.run("feishu", "sync", cloud.library.url, "--dry-run")
    )
    calls = len(fake.calls)
    times["doctor --feishu"] = seconds_of(lambda: kb.run("doctor", "--feishu"))
    return times, len(fake.calls) - calls


def main():
    runs = []
    for _ in range(RUNS):
        with FakeFeishu() as fake, tempfile.TemporaryDirectory() as home:
            kb = Instance(Path(home))
            try:
                times, requests = run_once(fake, kb)
            finally:
                kb.close()
            runs.append(times)
    for name in runs[0]:
        print(f"{name}: {statistics.median(times[name] for times in runs):.2f} s")
    print(f"doctor --feishu: {requests} requests")


if __name__ == "__main__":
    main()
