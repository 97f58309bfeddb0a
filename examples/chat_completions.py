"""Score a language model behind any OpenAI-compatible address. It needs only Sevens.

    python examples/chat_completions.py --url http://127.0.0.1:8000/v1 --model NAME \
        --game mini --hands 200 --transcript replies.jsonl

If it stops, the same command goes on from the transcript.
"""

import contextlib
import http.client
import json
import os
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import urlsplit

import tyro

from sevens_agents import TextPolicy
from sevens_env import SevensError
from sevens_training import evaluate_policy

MAX_RESPONSE_BYTES = 10_000_000


@dataclass
class Server:
    """Only this address is ever contacted: no proxy is used, and no redirect is followed."""

    url: str
    """Up to /chat/completions, such as http://127.0.0.1:8000/v1."""
    model: str
    key_variable: str | None = None
    """The environment variable that holds the API key, if the server wants one."""
    temperature: float = 0.0
    max_tokens: int = 2048
    timeout: float = 300.0
    """Seconds, for a whole request."""
    tries: int = 5
    """How often a request may fail before the evaluation stops. A failure is never scored."""
    pause: float = 1.0
    """Seconds before the second try. It doubles for each later one."""
    parallel: int = 16
    """Requests at a time. They make one batch."""

    def __post_init__(self):
        self.address = urlsplit(self.url)
        if self.address.scheme not in ("http", "https") or not self.address.hostname:
            raise SevensError(f"--url must start with http:// or https://, not {self.url!r}")
        if min(self.timeout, self.tries) <= 0:
            raise SevensError("--timeout and --tries must be above 0")
        self.headers = {"Content-Type": "application/json"}
        if self.key_variable:
            key = os.environ.get(self.key_variable, "").strip()
            if not (key and key.isascii() and key.isprintable()):
                raise SevensError(f"the variable {self.key_variable!r} holds no key")
            self.headers["Authorization"] = f"Bearer {key}"

    def __call__(self, prompts):
        with ThreadPoolExecutor(self.parallel) as pool:
            return list(pool.map(self.ask, prompts))

    def ask(self, prompt):
        request = {"model": self.model, "messages": [{"role": "user", "content": prompt}]}
        request |= {"temperature": self.temperature, "max_tokens": self.max_tokens}
        for attempt in range(self.tries):
            time.sleep(self.pause * 2 ** (attempt - 1) if attempt else 0)
            try:
                status, body = self.post(json.dumps(request))
            except (OSError, http.client.HTTPException) as error:
                failure = repr(error)
                continue
            with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
                reply = json.loads(body)["choices"][0]["message"]["content"]
                if status == 200 and isinstance(reply, str | None):
                    return reply
            failure = f"status {status}, {body[:200]!r}"
            if 300 <= status < 500 and status not in (408, 409, 429):
                break  # Asking again would not help.
        raise SevensError(f"the server gave no reply: {failure}")

    def post(self, body):
        address, is_secure = self.address, self.address.scheme == "https"
        kind = http.client.HTTPSConnection if is_secure else http.client.HTTPConnection
        target = f"{address.path.rstrip('/')}/chat/completions?{address.query}".rstrip("?")
        with contextlib.closing(kind(address.netloc, timeout=self.timeout)) as connection:
            connection.connect()
            # A socket's own timeout is for each read, so a trickle of bytes could go on for ever.
            deadline = threading.Timer(self.timeout, hang_up, [connection.sock])
            deadline.start()
            try:
                connection.request("POST", target, body, self.headers)
                response = connection.getresponse()
                return response.status, response.read(MAX_RESPONSE_BYTES)
            finally:
                deadline.cancel()


def hang_up(sock):
    with contextlib.suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)


def main(
    server: tyro.conf.OmitArgPrefixes[Server],
    game: str = "passing",
    against: tuple[str, ...] = ("archetypes",),
    hands: int = 700,
    seed: int = 0,
    transcript: Path | None = None,
):
    """Score a language model, and print the result as JSON."""
    name = f"{server.model}, temperature {server.temperature}, {server.max_tokens} tokens"
    policy = TextPolicy(server, batch_size=server.parallel, transcript=transcript, model=name)
    # Each request stands alone, so the model may safely play a deal from every seat.
    result = evaluate_policy(policy, against, game=game, hands=hands, seed=seed, duplicate=True)
    print(json.dumps({"model": name, "game": game, "against": against} | asdict(result)))


if __name__ == "__main__":
    try:
        tyro.cli(main)
    except (SevensError, OSError) as error:
        sys.exit(str(error))
