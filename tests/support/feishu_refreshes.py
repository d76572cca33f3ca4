"""Two processes refresh one grant as fast as they can, and are killed at random. Run as a program, this is one."""

import random
import subprocess
import sys
import time
from dataclasses import dataclass, field

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.paths import Folders
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.endpoints import USER_INFO
from kbtray.feishu.api.grant import GrantError
from tests.support.fake_feishu import Clock, FakeFeishu
from tests.support.feishu_phone import Phone
from tests.support.instance import wait_for
from tests.support.isolation import CHECKOUT

_ASKS_FOR_A_SCAN = 3  # This is a worker's exit code.


@dataclass
class Outcome:
    refreshes: int = 0
    kills: int = 0
    scans: int = 0  # Each follows a process's request for one.
    used_twice: int = 0
    other_errors: list = field(default_factory=list)


def refresh_from_two_processes(kb, refreshes, seed):
    """Half of the kills come at a random time, and half at the worst one: while Feishu is answering a refresh."""
    dice, outcome = random.Random(seed), Outcome()
    with FakeFeishu(clock=Clock(time.time(), running=True)) as fake:
        fake.rate_limiter.enabled = False
        phone, used = Phone(kb, fake), fake.accounts.refreshes
        phone.register()
        phone.authorise()
        command = [sys.executable, "-m", "tests.support.feishu_refreshes"]
        while len(used) < refreshes:
            workers = [
                subprocess.Popen(command, cwd=CHECKOUT, env=kb.env, stderr=subprocess.PIPE, text=True)
                for _ in "ab"
            ]
            try:
                _kill_one_then_both(fake, workers, dice, is_worst=outcome.kills % 4 == 0)
            finally:
                for worker in workers:
                    worker.kill()
                    outcome.other_errors += worker.communicate()[1].splitlines()[-1:]
            outcome.kills += 2
            try:
                phone.client.grant.drop(phone.client.grant.token())
                phone.client.for_documents().call(USER_INFO)
            except GrantError:
                outcome.scans += 1
                phone.authorise()
        outcome.refreshes, outcome.used_twice = len(used), sum(count > 1 for count in used.values())
    return outcome


def _kill_one_then_both(fake, workers, dice, *, is_worst):
    def wait_for_refreshes(count):
        goal = len(fake.accounts.refreshes) + count
        wait_for(
            lambda: len(fake.accounts.refreshes) >= goal or all(each.poll() for each in workers),
            interval=0.002,
        )
        time.sleep(dice.uniform(0, 0.02))

    wait_for_refreshes(dice.randint(3, 9))
    workers[0].kill()
    wait_for_refreshes(2)
    if is_worst:
        fake.faults.add(workers[1].kill, "user_token")
        wait_for(workers[1].poll)
        fake.faults.clear()


def main():
    client = client_of(App(Folders.locate()))
    try:
        while True:
            client.grant.drop(client.grant.token())
            client.for_documents().call(USER_INFO)
    except GrantError:
        sys.exit(_ASKS_FOR_A_SCAN)
    except KbtrayError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
