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
    """Listens inside `with`, and takes messages as apprise's json:// sends them."""

    def __init__(self) -> None:
        super().__init__()
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
                self.send_response(hook.respond(self.command, sent))
                self.send_header("Location", "/")
                self.send_header("Content-Length", "0")
                self.end_headers()

            do_GET = do_POST

            def log_message(self, format: str, *args: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.url = f"json://127.0.0.1:{self.port}/hook"

    def respond(self, method: str, sent: bytes) -> int:
        """Take in a request. Returns the HTTP status of the answer."""
        try:
            fields = json.loads(sent)
            message = Message(fields["title"], fields["message"])
        except (ValueError, KeyError, TypeError):
            return 400
        self.receive(message)
        return 200

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._server.shutdown()
        self._server.server_close()
