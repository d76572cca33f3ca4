"""Runs the mirror's commands in the test's own process, on the fake's clock."""

import json

from click.testing import CliRunner

from kbtray.cli.feishu import mirror, reports
from kbtray.core.errors import KbtrayError
from kbtray.feishu.api.client import client_of
from kbtray.feishu.mirror.storage.store import MirrorStore


def connect(kb, fake):
    kb.set(feishu__base_url=fake.base_url, feishu__app_id=fake.app_id)
    kb.env["KBTRAY_FEISHU_APP_SECRET"] = fake.app_secret


class Mirror:
    def __init__(self, kb, fake, monkeypatch):
        self.kb = kb
        connect(kb, fake)
        monkeypatch.setenv("KBTRAY_FEISHU_APP_SECRET", fake.app_secret)
        for module in (mirror, reports):
            monkeypatch.setattr(module, "open_app", lambda: kb.app)
        clock = client_of(kb.app).clock
        clock.now, clock.sleep = fake.clock, fake.clock.sleep
        self.store = MirrorStore(kb.app)

    def run(self, name, *arguments, code=0):
        command = getattr(mirror, name, None) or getattr(reports, name)
        result = CliRunner().invoke(command, list(map(str, arguments)))
        if not isinstance(result.exception, SystemExit | KbtrayError | None):
            raise result.exception
        assert code in (result.exit_code, None), (result.output, result.exception)
        return result

    def json(self, *arguments, **options):
        return [json.loads(line) for line in self.run(*arguments, "--json", **options).stdout.splitlines()]

    def sync(self, *arguments, **options):
        result = self.run("sync", *(getattr(each, "url", each) for each in arguments), "--json", **options)
        counts = json.loads(result.stdout)
        assert result.exit_code == bool(counts["failed"])
        return counts

    def note(self, item):
        (note,) = [note for note in self.kb.notes() if note.get("doc_id") == getattr(item, "id", item)]
        return note

    def body_of(self, item):
        self.sync(item)
        return self.note(item).body

    def files(self, stored="card.json"):
        """Enough to tell whether anything in the vault or the archive was written."""
        files = [*self.kb.vault.rglob("*"), *self.kb.folders.data.glob(f"mirror/*/raw/*/{stored}")]
        return {file: (file.stat().st_mtime_ns, file.stat().st_ino) for file in files if file.is_file()}
