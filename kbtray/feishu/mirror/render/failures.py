"""This module decides which of Feishu's refusals the mirror believes, and which count as failures."""

from kbtray.core.errors import KbtrayError, PassingError
from kbtray.core.i18n import tr
from kbtray.feishu.api.permission_advice import MissingScopeError
from kbtray.feishu.api.refusals import GoneError, NotSharedError, RefusalError, SetupError


def doubt_of(error: KbtrayError, *, has_copy: bool) -> KbtrayError | None:
    """Return the failure to report, or None if the error surely means that the thing asked for is out of reach.

    `has_copy` says whether Feishu has given that thing before. A bare 403 or 404 is then not believed, since a
    proxy or a gateway answers in the same way. What is not believed or not known is tried again.
    """
    if not isinstance(error, RefusalError):
        return error
    if isinstance(error, SetupError):
        return None if isinstance(error, MissingScopeError) else error
    if not isinstance(error, NotSharedError | GoneError):
        return PassingError(str(error))
    if has_copy and error.status and not error.number:
        return PassingError(
            tr("Feishu answered with HTTP {status}, and gave no reason.", status=error.status)
        )
    return None


def failure_of(error: KbtrayError, *, has_copy: bool) -> KbtrayError | None:
    """Return the failure to report for a part of a document, or None if there is nothing to report.

    A placeholder names its own cause. A copy that is kept does not show that it is out of date, so lost access is
    reported too. A copy of what has been deleted is as new as it can be.
    """
    is_outdated = has_copy and not isinstance(error, GoneError)
    return doubt_of(error, has_copy=has_copy) or (error if is_outdated else None)


def more_pressing(first: KbtrayError | None, second: KbtrayError | None) -> KbtrayError | None:
    """Return the failure that a job should end with. One that may pass comes first, so that the job is run again."""
    return (
        second
        if not first or (isinstance(second, PassingError) and not isinstance(first, PassingError))
        else first
    )
