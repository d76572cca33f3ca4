"""Decides which call or event goes wrong. The package's manual says what each fault does."""

import random
from dataclasses import dataclass
from typing import Any

HTTP_FAULTS = ("expired_token", "throttle", "server_error", "bad_gateway", "drop", "drop_reply", "truncate")
PAGE_FAULTS = ("empty_page",)
EVENT_FAULTS = ("drop_socket", "lose_event", "duplicate_event")
# Only a timeout gets a client out of these, so random runs leave them out unless asked.
SLOW_FAULTS = ("stall", "silence_socket")
# This one is carried out, and then answered by a gateway that has given up waiting.
LATE_FAULTS = ("gateway_timeout",)
QUICK_FAULTS = HTTP_FAULTS + PAGE_FAULTS + EVENT_FAULTS


@dataclass
class Planned:
    fault: Any
    route: str | None
    times: float
    after: int


class Faults:
    def __init__(self, routes):
        self.throttle_seconds = 1
        self.injected = []
        self._routes = routes
        self.clear()

    def add(self, fault, route=None, *, times=1, after=0):
        """Let `after` calls pass (to that route, or to any), then spoil `times` of them."""
        _check_names([fault] if isinstance(fault, str) else [])
        if route and route not in [known.name for known in self._routes]:
            raise ValueError(f"no route is named {route}")
        self._planned.append(Planned(fault, route, times, after))

    def random(self, seed, rate=0.1, kinds=QUICK_FAULTS):
        """Spoil about `rate` of all calls and of all events."""
        _check_names(kinds)
        self._rate, self._kinds = rate, kinds
        # Two streams, so that the way calls and events interleave does not change either one's faults.
        self._call_dice, self._event_dice = random.Random(f"calls {seed}"), random.Random(f"events {seed}")

    def clear(self):
        self._planned = []
        self.random(0, rate=0)

    def for_call(self, route):
        unfit = [*EVENT_FAULTS, "silence_socket"]
        unfit += [] if route.needs_token else ["expired_token"]
        unfit += [] if route.limits else ["throttle"]
        unfit += [] if route.name.startswith("list_") else PAGE_FAULTS
        return self._next(route.name, lambda fault: fault not in unfit, self._call_dice)

    def for_event(self):
        return self._next(None, lambda fault: fault in (*EVENT_FAULTS, "silence_socket"), self._event_dice)

    def _next(self, route_name, fits, dice):
        for plan in self._planned:
            if plan.times > 0 and plan.route in (None, route_name) and fits(plan.fault):
                if plan.after:
                    plan.after -= 1
                    continue
                plan.times -= 1
                self.injected.append(plan.fault)
                return plan.fault
        kinds = [kind for kind in self._kinds if fits(kind)]
        if kinds and dice.random() < self._rate:
            self.injected.append(dice.choice(kinds))
            return self.injected[-1]
        return None


def _check_names(names):
    if unknown := set(names) - {*QUICK_FAULTS, *SLOW_FAULTS, *LATE_FAULTS}:
        raise ValueError(f"unknown faults: {sorted(unknown)}")
