"""This module tells whether the computer is running on its battery."""

from kbtray.core.loading import load


def is_on_battery() -> bool:
    try:
        battery = load("psutil:sensors_battery")()
    except OSError:  # Some containers and virtual machines have no record of power supplies.
        return False
    return battery is not None and battery.power_plugged is False  # It is None where the system cannot tell.
