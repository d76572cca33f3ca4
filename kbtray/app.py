"""Wires the parts together."""

from kbtray.capture.part import capture_part
from kbtray.context import Context
from kbtray.feishu.part import feishu_part
from kbtray.librarian import Librarian
from kbtray.paths import Folders


class App(Context):
    def __init__(self, folders: Folders) -> None:
        super().__init__(folders)
        self.librarian = Librarian(self)
        parts = [capture_part(self), self.librarian.part(), feishu_part(self)]
        self.job_kinds = {kind.name: kind for part in parts for kind in part.job_kinds}
        self.sources = [source for part in parts for source in part.sources]
        self.requests = {name: answer for part in parts for name, answer in part.requests.items()}
