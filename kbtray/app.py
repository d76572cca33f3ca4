"""Wires the parts together."""

from kbtray.capture.part import capture_part
from kbtray.context import Context
from kbtray.feishu.bitable.part import bitable_part
from kbtray.feishu.docs.part import mirror_part
from kbtray.feishu.inbox.part import feishu_part
from kbtray.feishu.sending import sending_part
from kbtray.librarian import Librarian
from kbtray.paths import Folders
from kbtray.recall.part import recall_part


class App(Context):
    def __init__(self, folders: Folders) -> None:
        super().__init__(folders)
        self.librarian = Librarian(self)
        parts = [
            capture_part(self),
            self.librarian.part(),
            feishu_part(self),
            mirror_part(self),
            bitable_part(self),
            sending_part(self),
            recall_part(self, lambda: self.librarian.searcher),
        ]
        self.job_kinds = {kind.name: kind for part in parts for kind in part.job_kinds}
        self.sources = [source for part in parts for source in part.sources]
        self.schedules = [schedule for part in parts for schedule in part.schedules]
        self.link_routes = [route for part in parts for route in part.link_routes]
        self.requests = {name: answer for part in parts for name, answer in part.requests.items()}
