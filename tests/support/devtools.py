"""This module speaks the DevTools protocol, by which tests look into a Chromium of their own."""

import itertools
import json

import websocket


class DevToolsError(Exception):
    """The browser refused a command, or a script threw."""


class DevTools:
    """DevTools is one connection to the whole browser."""

    def __init__(self, address):
        self._socket = websocket.create_connection(
            address, timeout=60, suppress_origin=True, skip_utf8_validation=True
        )
        self._ids = itertools.count(1)

    def call(self, method, session=None, **parameters):
        request = {"id": next(self._ids), "method": method, "params": parameters}
        self._socket.send(json.dumps(request | ({"sessionId": session} if session else {})))
        while (reply := json.loads(self._socket.recv())).get("id") != request["id"]:
            if reply.get("method") == "Target.detachedFromTarget" and reply["params"]["sessionId"] == session:
                raise DevToolsError(f"{method}: the target has closed")
        if "error" in reply:
            raise DevToolsError(f"{method}: {reply['error']['message']}")
        return reply["result"]

    def targets(self):
        return self.call("Target.getTargets")["targetInfos"]

    def close(self):
        self._socket.shutdown()


class Target:
    """A Target is a tab, the popup or the worker."""

    def __init__(self, devtools, target_id):
        self._devtools, self.id = devtools, target_id
        self._session = devtools.call("Target.attachToTarget", targetId=target_id, flatten=True)["sessionId"]

    def call(self, method, **parameters):
        return self._devtools.call(method, self._session, **parameters)

    def evaluate(self, script):
        """Return the value of the script's last expression, after waiting for it if it is a promise."""
        reply = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        if failure := reply.get("exceptionDetails"):
            raise DevToolsError(failure.get("exception", {}).get("description") or failure["text"])
        return reply["result"].get("value")

    def text(self, selector="body"):
        """Return the text that an element shows, or "" if it is not shown."""
        element = f"document.querySelector({json.dumps(selector)})"
        return self.evaluate(f"{element}?.checkVisibility() ? {element}.innerText : ''")

    def close(self):
        self._devtools.call("Target.closeTarget", targetId=self.id)
