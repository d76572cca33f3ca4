"""An OpenAI-compatible endpoint on loopback that says what it is told to."""

import json

from tests.support.site import Site


class FakeModel(Site):
    """`replies` are used in turn, the last one for ever. Each is text, `(status, words[, headers])` or a handler."""

    def __init__(self):
        super().__init__()
        self.replies = ["OK"]
        self.bodies = []  # the JSON of each request
        self.base_url = self.handle("/v1/chat/completions", self._answer).removesuffix("/chat/completions")

    @property
    def asked(self):
        return ["\n".join(message["content"] for message in body["messages"]) for body in self.bodies]

    @property
    def keys(self):
        return [headers.get("Authorization", "").removeprefix("Bearer ") for _, headers in self.requests]

    def hang_after(self, text):
        def reply(request):
            self._stream(request, text)
            self.closing.wait()

        return reply

    def break_off_after(self, text):
        return lambda request: self._stream(request, text)

    def _answer(self, request):
        self.bodies.append(json.loads(request.rfile.read(int(request.headers["Content-Length"]))))
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if callable(reply):
            reply(request)
        elif isinstance(reply, tuple):
            status, words, *headers = reply
            request.reply(json.dumps({"error": {"message": words}}), "application/json", status, *headers)
        else:
            self._stream(request, reply)
            request.wfile.write(b'data: {"choices":[],"usage":{"total_tokens":9}}\n\ndata: [DONE]\n\n')

    def _stream(self, request, text):
        request.send_response(200)
        request.send_header("Content-Type", "text/event-stream")
        request.end_headers()
        request.wfile.write(b'data: {"choices":[{"delta":{"role":"assistant"}}]}\n\n')
        for start in range(0, len(text), 200):
            chunk = {"choices": [{"delta": {"content": text[start : start + 200]}}]}
            request.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
