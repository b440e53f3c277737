"""A proxy in front of a test's server. It mounts it under /prefix, and can spoil answers."""

import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from harness import Answer, Server

Fault = Callable[[Answer], None]


class Handler(BaseHTTPRequestHandler):
    server: "Relay"

    def do_GET(self) -> None:
        relay = self.server
        if not self.path.startswith("/prefix/"):
            relay.strays.append(self.path)
            self.send_error(404)
            return
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        target = self.path.removeprefix("/prefix")
        answer = relay.upstream.request(self.command, target, body, dict(self.headers.items()))
        if relay.faults:
            relay.faults.pop(0)(answer)
        relay.answers.append(answer)
        self.send_response_only(answer.status)
        for name, value in answer.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer.body)

    do_POST = do_GET

    def log_message(self, *_: Any) -> None:
        pass


class Relay(ThreadingHTTPServer):
    """Each of `faults` edits one answer, in turn."""

    def __init__(self, upstream: Server) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream = upstream
        self.url = f"http://127.0.0.1:{self.server_port}/prefix/"
        self.faults: list[Fault] = []
        self.answers: list[Answer] = []
        self.strays: list[str] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def statuses(self) -> list[int]:
        return [answer.status for answer in self.answers]
