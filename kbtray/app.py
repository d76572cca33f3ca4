"""Wires the parts together."""

from kbtray.capture.feature import capture_feature
from kbtray.context import Context
from kbtray.core.paths import Folders
from kbtray.feishu.bitable.feature import bitable_feature
from kbtray.feishu.inbox.feature import feishu_feature
from kbtray.feishu.mirror.feature import mirror_feature
from kbtray.feishu.sending import sending_feature
from kbtray.index.indexer import Indexer
from kbtray.recall.feature import recall_feature


class App(Context):
    def __init__(self, folders: Folders) -> None:
        super().__init__(folders)
        self.indexer = Indexer(self)
        parts = [
            capture_feature(self),
            self.indexer.part(),
            feishu_feature(self),
            mirror_feature(self),
            bitable_feature(self),
            sending_feature(self),
            recall_feature(self, lambda: self.indexer.searcher),
        ]
        self.job_kinds = {kind.name: kind for part in parts for kind in part.job_kinds}
        self.sources = [source for part in parts for source in part.sources]
        self.schedules = [schedule for part in parts for schedule in part.schedules]
        self.link_routes = [route for part in parts for route in part.link_routes]
        self.requests = {name: answer for part in parts for name, answer in part.requests.items()}
