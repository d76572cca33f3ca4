"""An OpenAI-compatible chat endpoint on loopback.

with FakeLlm() as model:            # give the client model.base_url
    model.answer = "你好"            # or a function of the request's JSON
    model.fail(429, times=2, headers={"Retry-After": 1})
    model.script(b"data: nonsense\\n\\n")   # the next reply, byte for byte
    model.hold = threading.Event()  # a reply stops after its first piece, until this is set
    model.bodies                    # the JSON of each request; model.keys has their API keys
"""

import json
from collections import deque

from tests.support.site import Site


class FakeLlm(Site):
    def __init__(self):
        super().__init__()
        self.base_url = f"{self.base}/v1"
        self.answer = "An answer."
        self.hold = None
        self.bodies, self.keys = [], []
        self._planned = deque()
        self.handle("/v1/chat/completions", self._complete)

    def fail(self, status, message="refused", *, times=1, headers=None):
        body = json.dumps({"error": {"message": message}})
        self._planned += [(body, "application/json", status, headers)] * times

    def script(self, body, content_type="text/event-stream"):
        self._planned.append((body, content_type))

    def _complete(self, request):
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        self.bodies.append(body)
        self.keys.append(request.headers.get("Authorization", "").removeprefix("Bearer "))
        if self._planned:
            request.reply(*self._planned.popleft())
            return
        answer = self.answer(body) if callable(self.answer) else self.answer
        request.send_response(200)
        request.send_header("Content-Type", "text/event-stream")
        request.end_headers()
        _send(request, {"role": "assistant"})
        for start in range(0, len(answer), 4):
            _send(request, {"content": answer[start : start + 4]})
            while self.hold and not self.hold.wait(0.02) and not self.closing.is_set():
                pass
        _send(request, {}, finish_reason="stop")
        request.wfile.write(b'data: {"choices":[],"usage":{"total_tokens":9}}\n\ndata: [DONE]\n\n')


def _send(request, delta, finish_reason=None):
    chunk = {
        "object": "chat.completion.chunk",
        "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}],
    }
    request.wfile.write(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode())
