"""A vault with a table, and a person at each."""

import shutil
from datetime import datetime, timedelta

from kbtray.feishu.api.client import client_of
from kbtray.feishu.bitable.connect import connect
from kbtray.feishu.bitable.job_kinds import ConnectOrder
from kbtray.feishu.bitable.report import SyncReport
from kbtray.feishu.bitable.sync import SyncRound, sync
from kbtray.settings.bitable import table_in
from kbtray.vault.identity import link_id
from kbtray.vault.note import Draft, Edit, Note

WRITES = ("create_records", "update_records", "delete_records", "create_field")
START = datetime(2026, 1, 1, 9).astimezone()


def url_cell(url):
    return {"text": url, "link": url}


class SyncedVault:
    def __init__(self, kb, fake, bitable):
        self.kb, self.app, self.fake, self.bitable = kb, kb.app, fake, bitable
        self._count = 0
        kb.set(feishu__base_url=fake.base_url, feishu__app_id=fake.app_id)
        clock = client_of(self.app).clock
        clock.now, clock.sleep = fake.clock, fake.clock.sleep

    @property
    def base(self):
        return self.bitable.bases[table_in(self.app.settings.bitable.url)[0]]

    @property
    def table(self):
        return self.base.tables[table_in(self.app.settings.bitable.url)[1]]

    def make_table(self):
        connect(self.app, "", ConnectOrder(is_new=True))
        self.sync()

    def sync(self, **options):
        report = SyncReport(self.app.settings.bitable.url)
        sync(self.app, report, **options)
        return report

    def one_round(self):
        """With no second try after a failure."""
        SyncRound(self.app, SyncReport(self.app.settings.bitable.url)).run()

    def routes_of_sync(self):
        before = len(self.fake.calls)
        self.sync()
        return [call.route for call in self.fake.calls[before:] if call.route != "token"]

    def assert_settled(self):
        """Another sync writes to neither side, even if it reads the whole table."""
        files, before = self._stamps(), len(self.fake.calls)
        self.sync()
        self.table.revision += 1
        self.sync()
        assert self._stamps() == files
        assert not [call.route for call in self.fake.calls[before:] if call.route in WRITES]

    def lose_base(self):
        shutil.rmtree(self.kb.folders.data / "bitable", ignore_errors=True)

    def note(self, title="混合检索", **fields):
        """Gives the id."""
        self._count += 1
        fields = {"source": f"https://a.example/{self._count}", **fields}
        note_id, time = link_id(fields["source"]), START + timedelta(minutes=self._count)
        return self.app.vault.create(note_id, "web", Draft(title, "正文", fields), time).id

    def read(self, note_id):
        return self.app.vault.find(note_id)

    def file(self, note_id):
        return self.kb.vault / self.read(note_id).path

    def edit(self, note_id, **fields):
        """In an editor, behind kbtray's back."""
        file = self.file(note_id)
        file.write_text(Note("", file.read_text("utf-8")).edited(Edit(fields)), "utf-8")

    def row_ids(self, note_id):
        return [
            key for key, cells in self.table.rows().items() if cells.get("kbtray", "").startswith(note_id)
        ]

    def row(self, note_id):
        (row_id,) = self.row_ids(note_id)
        return self.table.rows()[row_id]

    def edit_row(self, note_id, **cells):
        (row_id,) = self.row_ids(note_id)
        self.table.edit(row_id, cells)

    def _stamps(self):
        return {file: file.stat().st_mtime_ns for file in self.kb.vault.rglob("*.md")}
