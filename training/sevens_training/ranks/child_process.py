"""The program of each process that `launcher` starts: `python child_process.py FOLDER RANK`.

It runs the job that is pickled in FOLDER, and sends pickled messages on its standard output. A byte
on its standard input asks it to save and stop, and the end of that input means that the launcher
has died. It imports only the standard library, so that it notices this while PyTorch still loads.
"""

import gc
import os
import pickle
import shutil
import signal
import sys
import threading
from pathlib import Path

JOB_FILE = "job.pickle"
GO_ON = "`sevens train --resume` goes on from the last checkpoint"


def main(folder: Path, rank: int) -> None:
    stop = threading.Event()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The launcher gets Ctrl-C too, and passes it on.
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    messages = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a user's code prints must not land among the messages.
    watcher = threading.Thread(target=_watch_launcher, args=(folder, rank, stop), daemon=True)
    watcher.start()

    def send(message: bytes) -> None:
        try:
            pickle.dump(message, messages)
            messages.flush()
        except OSError:
            watcher.join()  # The launcher has died, and the watcher ends this process.

    try:
        job = (folder / JOB_FILE).read_bytes()
    except FileNotFoundError:  # Likewise.
        watcher.join()
    pickle.loads(job)(rank, send, stop)
    gc.freeze()  # Or Python spends a second or two on PyTorch's objects as it exits.


def _watch_launcher(folder: Path, rank: int, stop: threading.Event) -> None:
    try:
        while os.read(0, 1):
            stop.set()
        if rank == 0:
            text = f"sevens: the process that started the run has died, so all stop: {GO_ON}\n"
            os.write(2, text.encode())
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
