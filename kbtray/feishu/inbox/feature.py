"""This module declares the Feishu inbox."""

from kbtray.core.i18n import tr
from kbtray.features import Feature, SourceKind


def check_feishu_title() -> str:
    return tr("Check Feishu now")


INBOX = SourceKind(
    "feishu",
    lambda: tr("Feishu inbox"),
    "kbtray.feishu.inbox.poller:Poller",
    needs_setup=lambda settings, folders: not settings.feishu.app_id,
    check_title=check_feishu_title,
)

FEATURE = Feature(job_kinds="kbtray.feishu.inbox.job_kinds", sources=[INBOX])
