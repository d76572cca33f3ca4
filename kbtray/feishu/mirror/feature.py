"""This module declares the mirror of Feishu documents."""

from kbtray.core.i18n import tr
from kbtray.features import Feature, SourceKind
from kbtray.feishu.inbox.feature import check_feishu_title
from kbtray.feishu.mirror.settings import MirrorSettings

MIRROR = SourceKind(
    "mirror",
    lambda: tr("Feishu documents"),
    "kbtray.feishu.mirror.source:MirrorSource",
    is_offered=lambda settings: bool(settings.feishu.app_id),
    check_title=check_feishu_title,
)

FEATURE = Feature(
    job_kinds="kbtray.feishu.mirror.job_kinds",
    sources=[MIRROR],
    settings={"mirror": MirrorSettings},
    schedules=["kbtray.feishu.mirror.job_kinds:queue_daily_jobs"],
    link_routes=["kbtray.feishu.mirror.links:route_link"],
)
