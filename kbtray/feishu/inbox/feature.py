"""Feishu's jobs and sources. Their code is loaded when it is first used."""

import threading
from typing import TYPE_CHECKING

from kbtray.context import Context
from kbtray.feature import Feature, SourceState
from kbtray.feishu.inbox import kinds
from kbtray.jobs.kinds import JobKind, Lane
from kbtray.jobs.ledger import Job

if TYPE_CHECKING:
    from kbtray.feishu.inbox.poller import Poller


def feishu_feature(context: Context) -> Feature:
    def poll(job: Job) -> None:
        from kbtray.feishu.inbox.rounds import poll_on_request

        poll_on_request(context, job)

    def save(job: Job) -> None:
        from kbtray.feishu.inbox.notes import save_message

        save_message(context, job)

    def download(job: Job) -> None:
        from kbtray.feishu.inbox.downloads import download_attachments

        download_attachments(context, job)

    def react(job: Job) -> None:
        from kbtray.feishu.inbox.downloads import react

        react(context, job)

    def describe(job: Job) -> None:
        from kbtray.feishu.inbox.pictures import describe_images

        describe_images(context, job)

    job_kinds = [
        JobKind(kinds.POLL, Lane.ENGINE, poll),
        JobKind(kinds.MESSAGE, Lane.ENGINE, save),
        JobKind(kinds.BACKLOG, Lane.ENGINE, save),
        JobKind(kinds.BUNDLE, Lane.ENGINE, save, at_once=2),
        JobKind(kinds.DOWNLOAD, Lane.ENGINE, download, at_once=3),
        JobKind(kinds.REACTION, Lane.ENGINE, react),
        JobKind(kinds.DESCRIBE_IMAGES, Lane.ENGINE, describe),
    ]
    return Feature(job_kinds, [InboxSource(context)])


class InboxSource:
    name = "feishu"

    def __init__(self, context: Context) -> None:
        self._context = context
        self._poller: Poller | None = None

    def start(self) -> None:
        from kbtray.feishu.inbox.poller import Poller

        self._poller = Poller(self._context)
        threading.Thread(target=self._poller.run, name="feishu poller", daemon=True).start()

    def stop(self) -> None:
        if self._poller:
            self._poller.stop()
            self._poller = None

    def check_now(self) -> None:
        if self._poller:
            self._poller.check_now()

    def state(self) -> SourceState:
        return self._poller.state if self._poller else SourceState()
