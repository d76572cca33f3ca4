"""This module reads the computer's DNS search domains, under which a company or campus names its own servers."""

import re
import sys
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

RESOLV_CONF = Path("/etc/resolv.conf")  # macOS also keeps this file up to date.
_FRESH_SECONDS = 30  # Joining a network or a VPN changes the domains.
_TCP_IP = r"SYSTEM\CurrentControlSet\Services\Tcpip\Parameters"
_GROUP_POLICY = r"SOFTWARE\Policies\Microsoft\Windows NT\DNSClient"


def search_domains() -> tuple[str, ...]:
    """Return the domains in lower case, from the system's settings and without any DNS look-up."""
    return _read(RESOLV_CONF, int(time.monotonic() / _FRESH_SECONDS))


@lru_cache(maxsize=1)
def _read(resolv_conf: Path, _period: int) -> tuple[str, ...]:
    """Read the domains. `_period` is only there so that the cached answer expires."""
    lists = _registry_lists() if sys.platform == "win32" else _resolver_lists(resolv_conf)
    names = (name.strip(".").lower() for names in lists for name in re.split(r"[\s,]+", names))
    return tuple(dict.fromkeys(filter(None, names)))


def _resolver_lists(path: Path) -> list[str]:
    with suppress(OSError):
        return re.findall(r"(?m)^(?:search|domain)[ \t]+([^#;\n]*)", path.read_text("utf-8", "replace"))
    return []


def _registry_lists() -> list[str]:
    lists: list[str] = []
    if sys.platform == "win32":
        import winreg  # noqa: PLC0415

        paths, interfaces = [_TCP_IP, _GROUP_POLICY], rf"{_TCP_IP}\Interfaces"
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, interfaces) as adapters:
            for number in range(winreg.QueryInfoKey(adapters)[0]):
                paths.append(rf"{interfaces}\{winreg.EnumKey(adapters, number)}")
        for path in paths:
            for name in ("SearchList", "Domain", "DhcpDomain"):
                with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, path) as key:
                    lists.append(str(winreg.QueryValueEx(key, name)[0]))
    return lists
