"""This module drives Firefox through Marionette, and answers the few DevTools commands that the tests use."""

import itertools
import json
import socket
from pathlib import Path

from tests.support.devtools import DevToolsError

_COMMANDS = Path(__file__).with_suffix(".js").read_text("utf-8")


class Marionette:
    """Marionette is one connection to the whole browser. It stands in for `DevTools`."""

    def __init__(self, port):
        self._socket = socket.create_connection(("127.0.0.1", port), timeout=90)
        self._stream = self._socket.makefile("rb")
        self._ids = itertools.count(1)
        self._receive()
        self.send("WebDriver:NewSession", unhandledPromptBehavior="ignore")
        self.send("Marionette:SetContext", value="chrome")

    def send(self, command, **parameters):
        """Run one of Marionette's own commands."""
        request = json.dumps([0, next(self._ids), command, parameters]).encode()
        self._socket.sendall(b"%d:%s" % (len(request), request))
        _, _, error, result = self._receive()
        if error:
            raise DevToolsError(f"{command}: {error['message']}")
        return result

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def call(self, method, session=None, **parameters):
        script = f"{_COMMANDS}\nreturn COMMANDS[arguments[0]](arguments[1], arguments[2]);"
        return self.send("WebDriver:ExecuteScript", script=script, args=[method, parameters, session])[
            "value"
        ]

    def targets(self):
        return self.call("Target.getTargets")

    def close(self):
        self._stream.close()
        self._socket.close()
