"""A real web server on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

PARAGRAPH = (
    "混合检索把关键词检索和向量检索结合起来，既能找到字面相同的内容，也能找到意思相近的内容。"
    "在实践中，两边的分数要先归一化，再按权重相加，最后取排在前面的若干篇文章。"
)


def article(title, *paragraphs):
    """A page long enough to be a complete note."""
    body = "".join(f"<p>{text}</p>" for text in (*paragraphs, *(f"第{n}节。{PARAGRAPH}" for n in range(4))))
    head = f"<meta charset=utf-8><title>{title}</title>"
    return f"<!doctype html><html><head>{head}</head><body><article><h1>{title}</h1>{body}</article></body></html>"


class Site(ThreadingHTTPServer):
    """`site.serve(path, body)` gives the address. `site.handle(path, function)` hands over the request."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, host="127.0.0.1", tls=None, port=0):
        super().__init__((host, port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes = {}
        self.requests = []  # (path, headers)
        self.closing = threading.Event()  # for handlers that hang
        self.base = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle(self, path, function):
        self.routes[path] = function
        return self.base + path

    def serve(self, path, body="", content_type="text/html; charset=utf-8", status=200, headers=None):
        return self.handle(path, lambda request: request.reply(body, content_type, status, headers))

    def redirect(self, path, location):
        return self.serve(path, status=302, headers={"Location": location})

    @property
    def paths(self):
        return [path for path, _ in self.requests]

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        routes = self.server.routes
        if route := routes.get(self.path) or routes.get(unquote(self.path.partition("?")[0])):
            route(self)
        else:
            self.reply("not found", status=404)

    def do_POST(self):
        self.do_GET()

    def reply(self, body="", content_type="text/html; charset=utf-8", status=200, headers=None):
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {
            "Content-Type": content_type,
            "Content-Length": len(data),
            **(headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
