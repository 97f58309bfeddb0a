"""An OpenAI-compatible server on loopback, which can also hang, fail and answer nonsense."""

import collections
import contextlib
import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.env.answering import first_choice

NONSENSE = ("[/red]\x1b[2J <script>", "", None, "Answer: the moon")


def reply_to(prompt):
    """A quarter of the replies are nonsense, and always the same ones."""
    choice = zlib.crc32(prompt.encode()) % 16
    return NONSENSE[choice] if choice < 4 else f"Let me see.\n**Answer:** {first_choice(prompt)}"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        (prompt,) = (message["content"] for message in request["messages"])
        with server.lock:
            server.requests.append((self.path, self.headers["Authorization"], request["model"]))
            fault = server.faults.popleft() if server.faults else None
            if not fault:
                server.answered.append(prompt)
        with contextlib.suppress(OSError):
            if fault in ("hang", "trickle"):
                server.has_hung.set()
                while not server.closing.wait(0.05):
                    self.wfile.write(b" " * (fault == "trickle"))
            elif fault == "garbage":
                self.send(200, "<html>")
            elif fault != "drop":
                error = {"error": {"message": NONSENSE[0]}}
                self.send(fault or 200, json.dumps(error if fault else completion(prompt)))

    def send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


def completion(prompt):
    message = {"role": "assistant", "content": reply_to(prompt)}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}


@contextlib.contextmanager
def stand_in(*faults):
    """A server whose first requests meet these faults: None, a status, or one of those above."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket.listen(64)
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.faults, server.requests, server.answered = collections.deque(faults), [], []
        server.lock, server.has_hung = threading.Lock(), threading.Event()
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
