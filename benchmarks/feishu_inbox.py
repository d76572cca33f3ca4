"""The Feishu inbox against the tests' fake Feishu. It needs no data, and exits 1 if a target is missed.

python -m benchmarks.feishu_inbox [storm] [latency] [replies] [month]
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median, quantiles

import psutil

from kbtray.processes import ipc
from tests.support import feishu_trials
from tests.support.fake_feishu import ME, READ_SCOPES, WRITE_SCOPES, Clock, FakeFeishu, wait_until
from tests.support.feishu_inbox import Inbox, point_at, replies_to, saved_ids, wanted_ids
from tests.support.instance import Instance, wait_for


@contextmanager
def instance() -> Iterator[Instance]:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        closing(Instance(Path(folder))) as kb,
    ):
        yield kb


def storm(seed: int) -> bool:
    with FakeFeishu(seed=seed) as fake, instance() as kb:
        result = feishu_trials.storm(kb, fake, count=2000, kills=12, seed=seed)
    faults = result.pop("faults")
    counts = {name: value if isinstance(value, int) else len(value) for name, value in result.items()}
    print(f"storm: 2,000 mixed messages, 12 kills, {sum(faults.values())} faults {faults}\n  {counts}")
    return not any(counts[name] for name in ("lost", "doubled", "unwanted", "unfinished"))


def latency(seed: int) -> bool:
    with FakeFeishu(seed=seed) as fake, instance() as kb:
        point_at(kb, fake, chat := fake.group())
        daemon = psutil.Process(kb.start_daemon().pid)

        def is_found(word: str) -> bool:
            return bool(ipc.call(kb.folders.data, ipc.ENGINE, "search", query=word, limit=1, mode="keyword"))

        kb.write("first.md", "# 热身 warm")
        wait_for(lambda: is_found("warm"))
        before = daemon.memory_info().rss
        kb.set(sources__feishu=True)
        wait_until(lambda: fake.events.connections, 60)
        times = []
        for number in range(60):
            word, began = f"word{number:03}x", time.monotonic()
            chat.text(f"一条随手记下的想法 {word}")
            wait_for(lambda word=word: is_found(word), interval=0.01)
            times.append(time.monotonic() - began)
            time.sleep(0.1)
        added = (daemon.memory_info().rss - before) / 1e6
    print(
        f"event to searchable: median {median(times):.3f} s, "
        f"95% {quantiles(times, n=20)[-1]:.3f} s, most {max(times):.3f} s"
    )
    print(f"  the daemon grew by {added:.1f} MB with Feishu on")
    return max(times) <= 1


def replies(seed: int) -> bool:
    with FakeFeishu(scopes=READ_SCOPES | WRITE_SCOPES, seed=seed) as fake, instance() as kb:
        point_at(kb, fake)
        kb.set(sources__feishu=True, feishu__replies=True, feishu__user_id=ME.open_id)
        kb.start_daemon()
        wait_until(lambda: fake.events.connections, 60)
        chat, times, is_right = fake.direct(), {"confirmation": list[float](), "answer": list[float]()}, True
        for number in range(30):
            word = f"word{number:03}x"
            for name, words in (("confirmation", f"一条随手记下的想法 {word}"), ("answer", f"?{word}")):
                began, message = time.monotonic(), chat.text(words)
                wait_until(lambda message=message: replies_to(message), 60)
                times[name].append(time.monotonic() - began)
                is_right &= f"想法 {word}" in replies_to(message)[0]
                time.sleep(0.25)  # Feishu takes five messages a second for one chat.
        is_right &= len(saved_ids(kb)) == 30 and len(chat.messages) == 120
    for name, seconds in times.items():
        print(f"message to {name}: median {median(seconds):.3f} s, most {max(seconds):.3f} s")
    return is_right


def month(seed: int) -> bool:
    is_met = True
    for with_socket, topics, most in [(True, False, 3000), (True, True, 3000), (False, False, 10_000)]:
        with FakeFeishu(clock=Clock(), monthly_quota=None, seed=seed) as fake, instance() as kb:
            os.environ["KBTRAY_FEISHU_APP_SECRET"] = fake.app_secret
            with closing(Inbox(kb, fake, chat := fake.group(topics=topics))) as inbox:
                delays = feishu_trials.month(inbox, chat, days=31, with_socket=with_socket, seed=seed)
            calls, missing = fake.quota.by_month["2026-01"], set(wanted_ids(chat)) - set(saved_ids(kb))
        print(
            f"31 days, socket {'on' if with_socket else 'off'}, {'topic' if topics else 'ordinary'} group: "
            f"{calls} calls, {len(delays)} messages, median wait {median(delays):.0f} s, "
            f"{len(missing)} not yet saved at the end"
        )
        is_met &= calls <= most
    return is_met


def main() -> None:
    runs = {run.__name__: run for run in (storm, latency, replies, month)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=list(runs))
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    os.environ["no_proxy"] = "127.0.0.1"
    sys.exit(not all([runs[name](arguments.seed) for name in arguments.runs]))  # noqa: C419


if __name__ == "__main__":
    main()
