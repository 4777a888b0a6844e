"""A webhook receiver on this computer, for the demo and for tests."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple, Self


class Message(NamedTuple):
    """What a recipient got."""

    title: str
    body: str


class Inbox:
    """Messages in order of arrival."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self._arrived = threading.Condition()

    def receive(self, message: Message) -> None:
        """Take in a message."""
        with self._arrived:
            self.messages.append(message)
            self._arrived.notify_all()

    def wait(self, count: int = 1, timeout: float = 60) -> list[Message]:
        """The messages so far, once there are `count` or the time is up."""
        with self._arrived:
            self._arrived.wait_for(lambda: len(self.messages) >= count, timeout)
            return list(self.messages)


class Webhook(Inbox):
    """Listens inside `with`. Set `status` to refuse; GET requests are counted in `pings`."""

    def __init__(self) -> None:
        super().__init__()
        self.status, self.pings, self.refused = 200, 0, 0
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                status = hook.status
                try:
                    sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)))
                    message = Message(sent["title"], sent["message"])
                except (ValueError, KeyError, TypeError):
                    status = 400
                if status == 200:
                    hook.receive(message)
                else:
                    hook.refused += 1
                self._answer(status)

            def do_GET(self) -> None:
                hook.pings += 1
                self._answer(200)

            def _answer(self, status: int) -> None:
                self.send_response(status)
                self.send_header("Location", "/login")
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, format: str, *args: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.url = f"json://127.0.0.1:{self.port}/hook"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._server.shutdown()
        self._server.server_close()
