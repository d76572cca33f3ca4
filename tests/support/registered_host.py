"""The extension's host, found and started as Chrome would: through its registration. This imports none of kbtray."""

import json
import os
import subprocess
import sys
from pathlib import Path

CHROME_KEY = r"Software\Google\Chrome\NativeMessagingHosts\local.kbtray"


def _chrome_profile(env):
    if sys.platform == "win32":
        return Path(env["LOCALAPPDATA"], "Google/Chrome/User Data")
    if sys.platform == "darwin":
        return Path(env["HOME"], "Library/Application Support/Google/Chrome")
    return Path(env.get("XDG_CONFIG_HOME") or Path(env["HOME"], ".config"), "google-chrome")


def pretend_chrome_has_run(env):
    (profile := _chrome_profile(env)).mkdir(parents=True, exist_ok=True)
    if not (profile / "Local State").exists():
        (profile / "Local State").write_text("{}")


def chrome_manifest(env):
    """The manifest that Chrome would read, or None."""
    try:
        if sys.platform == "win32":
            import winreg

            file = Path(winreg.QueryValue(winreg.HKEY_CURRENT_USER, CHROME_KEY))
        else:
            file = _chrome_profile(env) / "NativeMessagingHosts/local.kbtray.json"
        return json.loads(file.read_bytes())
    except FileNotFoundError:
        return None


class RegisteredHost:
    """`env` is the browser's environment. Leaving the `with` disconnects, and waits for the wrapper."""

    def __init__(self, manifest, env):
        wrapper, origin = manifest["path"], manifest["allowed_origins"][0]
        command = [wrapper, origin]
        if sys.platform == "win32":
            command = f'"{os.environ["COMSPEC"]}" /d /s /c ""{wrapper}" {origin} --parent-window=0"'
        self.process = subprocess.Popen(
            command, cwd=Path(wrapper).parent, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.stdin.close()
            assert self.process.stdout.read() == b""

    def exchange(self, request, length=0):
        """Send a request, padded to this length, and give the reply's bytes."""
        message = json.dumps(request, ensure_ascii=False).encode().ljust(length)
        self.process.stdin.write(len(message).to_bytes(4, sys.byteorder) + message)
        self.process.stdin.flush()
        return self.process.stdout.read(int.from_bytes(self.process.stdout.read(4), sys.byteorder))

    def ask(self, kind, **fields):
        reply = json.loads(self.exchange({"id": 1, "type": kind, **fields}))
        assert "error" not in reply, reply
        return reply["result"]

    def save(self, url, html):
        """Save a page, and give its note once it is searchable."""
        return self.ask("finish", note=self.ask("save_page", url=url, html=html)["id"])["note"]
