"""The entry point: finds the command, runs it, and turns bad input into a message."""

import atexit
import contextlib
import gc
import importlib
import io
import os
import select
import sys
import traceback
import warnings
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version

import tyro

from sevens_cli.options import flags_in, import_module
from sevens_env import SevensError

# Each is a module of `commands` with a function `run`, imported only when it is asked for.
COMMANDS = {
    "train": "train a policy by self-play",
    "plot": "draw the learning curves of runs",
    "evaluate": "score a policy against a field",
    "compare": "say whether one policy is really better than another",
    "tournament": "rate several policies against fields of each other",
    "table": "seat policies at one table for many evenings",
    "exploit": "say what a best response wins from a policy",
    "adapt": "make the adaptive player again",
    "solve": "find an equilibrium of a small game",
    "findings": "answer questions about the game by simulation",
    "play": "sit at a table in the terminal",
    "serve": "sit at a table in the browser",
    "advise": "say what each choice of a decision is worth",
    "hand": "explain a hand's best high and low",
    "replay": "show or convert a hand history",
    "compile": "compile Sevens now, so that later starts are quick",
}
INTERRUPTED = 130
_IMPORT_HELP = "\n--import MODULE imports your module first, since a name in a file never does."


def main(args: Sequence[str] | None = None) -> None:
    if args is None:  # Or Python spends a second or two on PyTorch's objects as it exits.
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # As stderr is already.
    name, *rest = (sys.argv[1:] if args is None else args) or ["--help"]
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: print(f"note: {text}", file=sys.stderr)
            try:
                _run(name, rest)
            finally:
                print(end="", flush=True)  # So that a failed write is reported here.
    except (SevensError, OSError) as error:
        if not (isinstance(error, BrokenPipeError) and _stdout_is_closed()):
            sys.exit(f"sevens {name}: {str(error) or repr(error)}")
        # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except SystemExit as stop:
        # Only the parser, after its help, may end a command early and still report success.
        *_, (frame, _) = traceback.walk_tb(stop.__traceback__)
        module = frame.f_globals.get("__name__", "")
        if stop.code or module.partition(".")[0] in ("tyro", "argparse"):
            raise
        sys.exit(f"sevens {name}: exit() was called in {module} before the command had finished")
    except KeyboardInterrupt as stop:
        print(stop, file=sys.stderr)
        sys.exit(INTERRUPTED)


def _stdout_is_closed() -> bool:
    """Whether stdout's reader has gone, as opposed to that of some pipe in a user's policy."""
    with contextlib.suppress(AttributeError, OSError):  # No `poll`, or stdout is not a file.
        poll = select.poll()
        poll.register(sys.stdout, select.POLLERR | select.POLLHUP)
        return bool(poll.poll(0))
    return False


def _run(name: str, args: list[str]) -> None:
    if name in ("-h", "--help"):
        print("usage: sevens COMMAND [--help] [--import MODULE]\n")
        print("\n".join(f"  {command:<11} {job}" for command, job in COMMANDS.items()))
        print(_IMPORT_HELP)
        return
    if name == "--version":
        print(f"sevens {version('sevens')}")
        return
    if name not in COMMANDS:
        sys.exit(f"sevens: there is no command {name!r}: choose from {', '.join(COMMANDS)}")

    sys.path.append(os.getcwd())  # noqa: PTH109 - so that `module:attribute` finds a local file
    args = _do_imports(args)
    for flag, count in Counter(flags_in(args)).items():
        if count > 1:  # The parser would keep the last in silence.
            raise SevensError(
                f"--{flag.replace('_', '-')} is given twice: give it once, with all its values"
            )
    command = importlib.import_module(f"sevens_cli.commands.{name}")
    try:
        if hasattr(command, "parse_and_run"):  # It needs to know which flags were typed.
            command.parse_and_run(f"sevens {name}", args)
        else:
            tyro.cli(command.run, prog=f"sevens {name}", args=args)
    finally:
        if {"-h", "--help"} & {*args}:  # The parser exits after its help, and never sees this flag.
            print(_IMPORT_HELP)


def _do_imports(args: list[str]) -> list[str]:
    """Import the module of each `--import`, which every command takes. Returns the other words."""
    others, words = [], iter(args)
    for word in words:
        flag, equals, value = word.partition("=")
        if flag != "--import":
            others.append(word)
        elif (module := value if equals else next(words, "")) and not module.startswith("-"):
            import_module(module)
        else:
            raise SevensError("--import needs the name of a module, such as --import mine")
    return others
