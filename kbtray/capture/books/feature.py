"""This module declares the notes of books, with WeRead as their source."""

from kbtray.core.i18n import tr
from kbtray.core.paths import Folders
from kbtray.features import Feature, SourceKind
from kbtray.settings import Settings
from kbtray.settings.credentials import WEREAD_API_KEY, Credentials
from kbtray.settings.service_secrets import ServiceSecret
from kbtray.vault.origins import Origin, declare


def _lacks_key(settings: Settings, folders: Folders) -> bool:
    return not ServiceSecret.in_use(Credentials(folders), settings, WEREAD_API_KEY).get(claim=False)


VIA_WEREAD = declare("weread", Origin(is_bulk=True))
WEREAD = SourceKind(
    "weread",
    lambda: tr("WeRead"),
    "kbtray.capture.books.weread.source:WeReadSource",
    needs_setup=_lacks_key,
    check_title=lambda: tr("Sync WeRead now"),
)

FEATURE = Feature(job_kinds="kbtray.capture.books.job_kinds", sources=[WEREAD])
