"""This module counts the requests of all processes against `llm.daily_calls`, so that nothing can run up a bill."""

import time
from datetime import date, datetime, timedelta

from kbtray.context import Context
from kbtray.core.errors import ErrorCode, WaitError
from kbtray.core.i18n import tr
from kbtray.jobs.state import StateKey
from kbtray.storage.locks import Lock

_CALLS = StateKey("llm.calls", tuple[str, int], ("", 0))  # the day, and its requests


class DailyCapError(WaitError):
    """Today's requests have been used, so the job waits until midnight."""

    code = ErrorCode.LLM_DAILY_CAP


def count(context: Context, change: int) -> None:
    """Add `change` to today's count: 1 before a request, and -1 if it was not served. Raise if the cap is reached."""
    cap, today = context.settings.llm.daily_calls, date.today()
    with Lock(context.folders.data / "llm.lock"):
        day, calls = context.state.get(_CALLS)
        calls = calls if day == today.isoformat() else 0
        if change > 0 and 0 < cap <= calls:
            midnight = datetime.combine(today + timedelta(days=1), datetime.min.time())
            message = tr(
                "Today's {count} requests to the language model are used. Wait for tomorrow, or raise llm.daily_calls.",
                count=cap,
            )
            raise DailyCapError(message, midnight.timestamp() - time.time() + 1)
        context.state.set(_CALLS, (today.isoformat(), max(0, calls + change)))
