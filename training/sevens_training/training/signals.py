"""The signals that ask a run to save and stop."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterable, Iterator


@contextlib.contextmanager
def stop_request() -> Iterator[threading.Event]:
    """Turns a hang-up, or the first Ctrl-C or SIGTERM, into an event. A second acts as before."""
    stop = threading.Event()
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    before = {number: signal.getsignal(number) for number in numbers}

    # `nohup` ignores it. A terminal that closes may send it twice.
    if is_main and sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        before[signal.SIGHUP] = signal.signal(signal.SIGHUP, lambda *_: stop.set())

    def put_back(which: Iterable[signal.Signals]) -> None:
        for number in which:
            signal.signal(number, before[number])

    def request(*_: object) -> None:
        stop.set()
        put_back(numbers)

    for number in numbers:
        signal.signal(number, request)
    try:
        yield stop
    finally:
        put_back(before)
