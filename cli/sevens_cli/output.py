"""Consoles, progress bars and the table of results."""

import contextlib
import unicodedata
from collections.abc import Callable, Iterator, Mapping

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table

from sevens_env import TableView
from sevens_training import Evaluation
from sevens_training.evaluation.intervals import mean_of
from sevens_training.evaluation.scores import spans

_RATES = {
    "fold": "fold_rate",
    "raise": "raise_rate",
    "low": "low_rate",
    "high": "high_rate",
    "Piggy": "piggy_rate",
    "bust": "piggy_bust_rate",
}
_LOGGED_STEPS = 10


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Leave it to `main`. Rich would exit in silence, whichever stream had closed."""
        self.quiet = True
        raise BrokenPipeError


def console(*, stderr: bool = False) -> Console:
    """A console that prints names and paths as they are, never as markup."""
    return _Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def printable(text: str) -> str:
    """With escapes in place of control characters, which a terminal would obey."""
    return "".join(ascii(each)[1:-1] if _is_control(each) else each for each in text)


def _is_control(character: str) -> bool:
    is_override = unicodedata.bidirectional(character) in ("LRO", "RLO")
    return is_override or unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")


def notice(text: str) -> None:
    console(stderr=True).print(text, soft_wrap=True)


@contextlib.contextmanager
def progress_bar(label: str, *, log: bool = False) -> Iterator[Callable[..., None]]:
    """Gives `report(share_done, status="")`. With `log`, a file or pipe gets a line each tenth."""
    errors = console(stderr=True)
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.fields[status]}", markup=False),
        console=errors,
        transient=not log,
        disable=not (log or errors.is_terminal),
        refresh_per_second=4,
    )
    task = bar.add_task(label, total=1, status="")

    def report(share: float, status: str = "") -> None:
        before = bar.tasks[0].completed
        bar.update(task, completed=share, status=status)
        is_next_tenth = int(share * _LOGGED_STEPS) > int(before * _LOGGED_STEPS)
        if log and is_next_tenth and share < 1 and not errors.is_terminal:
            errors.print(f"{label} {share:4.0%} {status}", soft_wrap=True)

    with bar:
        yield report


def signed_tokens(chips: float, view: TableView) -> str:
    """In the unit that the hand was played for."""
    return f"{chips / 10**view.decimals:+z,.{view.decimals or 1}f}"


def interval(ci95: tuple[float, float]) -> str:
    return f"{ci95[0]:+.2f} to {ci95[1]:+.2f}"


def results_table(title: str, results: Mapping[str, Evaluation], corner: str = "against") -> Table:
    """A row for each field. A rate that no row has is left out."""
    rates = {
        heading: name
        for heading, name in _RATES.items()
        if any(getattr(result, name) is not None for result in results.values())
    }
    table = Table(
        title=printable(title), box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1)
    )
    table.add_column(corner, overflow="fold", min_width=12)
    for heading in ("tokens\na hand", "95% interval", *rates):
        table.add_column(heading, justify="right", no_wrap=True)
    for field, result in results.items():
        shares = [getattr(result, name) for name in rates.values()]
        score = f"{result.tokens_per_hand:+.2f}", interval(result.ci95)
        cells = ["-" if share is None else f"{share:.0%}" for share in shares]
        table.add_row(printable(field), *score, *cells)
    notes = (
        f"{printable(field)}: " * (len(results) > 1)
        + f"{result.unusable_answers:,} of {result.answers:,} answers were unusable. "
        + f"Passive moves: {result.passive_moves:,}."
        for field, result in results.items()
        if result.answers
    )
    table.caption, table.caption_justify = "\n".join(notes), "left"
    return table


def opponents_table(result: Evaluation) -> Table:
    """Who was met, and what was won where each sat."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1))
    table.add_column("opponent", overflow="fold", min_width=12)
    for heading in ("share of\nthe seats", "tokens a hand\nwhere it sat", "95% interval"):
        table.add_column(heading, justify="right", no_wrap=True)
    for each in result.opponents:
        score = f"{each.tokens_per_hand:+.2f}", interval(each.ci95)
        table.add_row(printable(each.name), f"{each.share:.0%}", *score)
    return table


def hands_table(result: Evaluation) -> Table:
    """What was won as the matches went on."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1))
    table.add_column("hands", min_width=12)
    for heading in ("tokens a hand", "95% interval"):
        table.add_column(heading, justify="right", no_wrap=True)
    for name, hands in spans(len(result.by_hand or ())).items():
        won = mean_of(result.by_deal_and_hand[:, hands].mean(axis=1))
        table.add_row(name, f"{won.value:+.2f}", interval(won.ci95) if result.deals > 1 else "-")
    return table


def status(figures: dict[str, float]) -> str:
    """An update in a few words, for the progress bar."""
    speed = f"{figures['steps'] / figures['time/seconds']:,.0f} decisions/s"
    tokens = figures.get("play/tokens_against_others")
    return speed if tokens is None else f"{speed}, {tokens:+.1f} tokens"
