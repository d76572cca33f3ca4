"""This module tells whether the computer is running on its battery."""

from kbtray.core.loading import load


def is_on_battery() -> bool:
    battery = load("psutil:sensors_battery")()
    return battery is not None and battery.power_plugged is False  # It is None where the system cannot tell.
