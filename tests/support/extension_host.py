"""The extension's host, spoken to over real pipes as a browser would."""

import base64
import itertools
import json
import os
import subprocess
import threading

from kbtray.app import App
from kbtray.extension import framing
from kbtray.extension.host import Host


class Refused(Exception):
    def __init__(self, code, message):
        super().__init__(f"{code}: {message}")


class Connection:
    """The host runs on a thread of the test's own process, unless `as_process`."""

    def __init__(self, kb, *, as_process=False):
        self._ids = itertools.count(1)
        if as_process:
            self.process = kb.start("extension-host", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self.to_host, self._from_host, self._wait = (
                self.process.stdin,
                self.process.stdout,
                self.process.wait,
            )
            return
        (incoming, self.to_host), (self._from_host, outgoing) = _pipe(), _pipe()

        def serve():
            with incoming, outgoing:
                Host(incoming, outgoing, lambda: App(kb.folders)).serve()

        (thread := threading.Thread(target=serve)).start()
        self._wait = thread.join

    def send_bytes(self, message):
        self.to_host.write(framing.framed(message))
        self.to_host.flush()

    def send(self, kind, **fields):
        request = {"id": next(self._ids), "type": kind, **fields}
        self.send_bytes(json.dumps(request, default=lambda data: base64.b64encode(data).decode()).encode())
        return request["id"]

    def receive(self):
        return json.loads(framing.read_exactly(self._from_host, framing.read_length(self._from_host)))

    def ask(self, kind, **fields):
        request_id, reply = self.send(kind, **fields), self.receive()
        assert reply["id"] == request_id
        if "error" in reply:
            raise Refused(**reply["error"])
        return reply["result"]

    def save(self, url, html="", **fields):
        """Save a page and wait for it. Give the `Finished`."""
        return self.ask("finish", note=self.ask("save_page", url=url, html=html, **fields)["id"])

    def close(self):
        self.to_host.close()
        self._wait()
        self._from_host.close()


def _pipe():
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")
