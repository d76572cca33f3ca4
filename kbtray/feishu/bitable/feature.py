"""This module declares the two-way sync with a Bitable."""

from kbtray.core.i18n import tr
from kbtray.features import Feature, SourceKind
from kbtray.feishu.inbox.feature import check_feishu_title

BITABLE = SourceKind(
    "bitable",
    lambda: tr("Feishu Bitable"),
    "kbtray.feishu.bitable.source:BitableSource",
    is_offered=lambda settings: bool(settings.feishu.app_id),
    check_title=check_feishu_title,
)

FEATURE = Feature(job_kinds="kbtray.feishu.bitable.job_kinds", sources=[BITABLE])
