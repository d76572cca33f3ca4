"""This module declares the Bitable's jobs. There is at most one of each kind."""

import msgspec

from kbtray.jobs.kinds import JobKind, Lane


class TableSyncOrder(msgspec.Struct, frozen=True):
    """A TableSyncOrder says who wants the table synced, and how thoroughly."""

    asked: bool = False  # by the user, and not by the schedule
    full: bool = False


class ConnectOrder(msgspec.Struct, frozen=True):
    """A ConnectOrder names a table to adopt or asks for a new one, and says who may then edit it."""

    url: str = ""
    is_new: bool = False
    members: tuple[str, ...] = ()


SYNC = JobKind("bitable", TableSyncOrder, Lane.ENGINE, "kbtray.feishu.bitable.source:sync_table")
CONNECT = JobKind("bitable-connect", ConnectOrder, Lane.ENGINE, "kbtray.feishu.bitable.connect:connect")
