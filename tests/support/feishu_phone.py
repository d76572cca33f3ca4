"""The user's phone, which scans the codes that kbtray shows in the test's own process or in a terminal."""

import subprocess
import time

from kbtray.feishu.api.client import client_of
from kbtray.feishu.setup.authorising import Authorisation
from kbtray.feishu.setup.registration import Registration
from kbtray.feishu.setup.scopes import of_user


class Phone:
    def __init__(self, kb, fake):
        self.kb, self.app, self.fake = kb, kb.app, fake
        self.links = []
        kb.set(feishu__base_url=fake.base_url)
        self.client = client_of(kb.app)
        self.client.clock.now, self.client.clock.sleep = fake.clock, getattr(fake.clock, "sleep", time.sleep)

    def register(self, act=None, **options):
        """`act` is given each link that is shown. By default it is scanned at once."""
        return self._run(Registration(self.app, **options), act)

    def authorise(self, act=None):
        self.fake.accounts.app_scopes.update(of_user())
        return self._run(Authorisation(self.app), act)

    def command(self, *arguments, act=None, code=0):
        """Run a command as a process, scan the first link that it prints, and return what else it says."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = self.kb.start("feishu", *arguments, encoding="utf-8", **pipes)
        self.links.append(process.stdout.readline().strip())
        if self.links[-1]:
            (act or self.fake.accounts.scan)(self.links[-1])
        said = process.stderr.read()
        assert process.wait() == code and "Traceback" not in said, said
        return said

    def _run(self, flow, act):
        return flow.run(lambda link: (self.links.append(link), (act or self.fake.accounts.scan)(link)))


def secrets_of(fake):
    """Every secret and token that the fake has handed out."""
    tokens = [*fake.tokens, *fake.accounts.access_tokens, *fake.accounts.refresh_tokens]
    return [fake.app_secret, *(token[:32] for token in tokens)]
