"""The HTTP server, and the faults that happen on the wire."""

import json
import socket
import socketserver
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from .routing import Call


def cut(sock):
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url, length = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        call = Call(self.command, url.path, query, self.headers, self.rfile.read(length))
        reply = self.server.answer(call)
        if call.fault == "stall":
            self.rfile.read(1)  # Returns when the client gives up, or the server stops.
        if reply is None or call.fault == "drop_reply":
            self.close_connection = True
            return
        body = reply.body
        if isinstance(body, dict):
            body = json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")
        headers = {"Content-Type": "application/json; charset=utf-8", "Content-Length": len(body)}
        self.send_response(reply.status)
        for name, value in {**headers, "x-tt-logid": f"{id(call):X}", **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if call.fault == "truncate":
            body, self.close_connection = body[: len(body) // 2], True
        self.wfile.write(body)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def log_message(self, format, *args):
        pass


# Not http.server's own server class, which looks up the host's name when it binds.
class HttpServer(socketserver.ThreadingTCPServer):
    request_queue_size = 128

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer = answer
        self.crashes = []
        self._clients = set()
        threading.Thread(target=self.serve_forever, args=(0.02,), name="fake-feishu", daemon=True).start()

    def process_request(self, request, client_address):
        self._clients.add(request)
        super().process_request(request, client_address)

    def close_request(self, request):
        self._clients.discard(request)
        super().close_request(request)

    def handle_error(self, request, client_address):
        if not isinstance(error := sys.exception(), ConnectionError):
            self.crashes.append(error)

    def stop(self):
        self.shutdown()
        for client in self._clients.copy():
            cut(client)
        self.server_close()
