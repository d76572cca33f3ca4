"""The DNS search domains of this computer, under which its company or campus names its own servers."""

import re
import sys
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

RESOLV_CONF = Path("/etc/resolv.conf")  # macOS also keeps this file up to date
_FRESH_SECONDS = 30  # joining a network or a VPN changes them
_TCP_IP = r"SYSTEM\CurrentControlSet\Services\Tcpip\Parameters"
_GROUP_POLICY = r"SOFTWARE\Policies\Microsoft\Windows NT\DNSClient"


def search_domains() -> tuple[str, ...]:
    """Gives the domains in lower case, from the system's settings and without any DNS look-up."""
    return _read(RESOLV_CONF, int(time.monotonic() / _FRESH_SECONDS))


@lru_cache(maxsize=1)
def _read(resolv_conf: Path, _period: int) -> tuple[str, ...]:
    lists = _registry_lists() if sys.platform == "win32" else _resolver_lists(resolv_conf)
    names = (name.strip(".").lower() for names in lists for name in re.split(r"[\s,]+", names))
    return tuple(dict.fromkeys(filter(None, names)))


def _resolver_lists(path: Path) -> list[str]:
    try:
        text = path.read_text("utf-8", errors="replace")
    except OSError:
        return []
    return re.findall(r"(?m)^(?:search|domain)[ \t]+([^#;\n]*)", text)


def _registry_lists() -> list[str]:
    lists: list[str] = []
    if sys.platform == "win32":
        import winreg

        paths = [_TCP_IP, _GROUP_POLICY]
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, rf"{_TCP_IP}\Interfaces") as cards:
            for number in range(winreg.QueryInfoKey(cards)[0]):
                paths.append(rf"{_TCP_IP}\Interfaces\{winreg.EnumKey(cards, number)}")
        for path in paths:
            for name in ("SearchList", "Domain", "DhcpDomain"):
                with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, path) as key:
                    lists.append(str(winreg.QueryValueEx(key, name)[0]))
    return lists
