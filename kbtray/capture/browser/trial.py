"""This module tries the browser engine on a page of kbtray's own, for `kbtray doctor`."""

import os
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from kbtray.capture.browser.messages import RenderedPage, Visit
from kbtray.core.errors import KbtrayError
from kbtray.processes import child

_SECONDS = 45


class _Page(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<body><script>document.body.append('it ran '.repeat(50))</script>")

    def log_message(self, *_: object) -> None:
        pass


def runs_scripts() -> bool:
    """Tell whether the browser starts, and runs the script of a page that is served on loopback."""
    os.environ["NO_PROXY"] = os.environ["no_proxy"] = f"127.0.0.1,{os.environ.get('no_proxy', '')}"
    with ThreadingHTTPServer(("127.0.0.1", 0), _Page) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        visit = Visit(f"http://127.0.0.1:{server.server_port}/", ["127.0.0.1"], "", on_purpose=True)
        try:
            page = child.ask("browser-render", visit, answer_type=RenderedPage, seconds=_SECONDS)
            return "it ran it ran" in page.html
        except KbtrayError:
            return False
        finally:
            server.shutdown()
