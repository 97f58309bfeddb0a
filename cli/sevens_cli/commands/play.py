"""`sevens play`."""

import contextlib
import secrets
import signal
from collections.abc import Iterator
from dataclasses import replace

from sevens_agents import load_field
from sevens_agents.interactive.human_seat import HumanSeat
from sevens_agents.play.fields import MIXED_FIELD
from sevens_cli import options
from sevens_cli.terminal.dialogue import Dialogue, Quit
from sevens_env.errors import whole_number
from sevens_env.histories.hand_log import HandLog
from sevens_env.views.table_view import seat_name


def run(
    against: options.Against = (MIXED_FIELD,),
    draw: options.Draw = "seat",
    variant: options.Variant = options.NO_VARIANT,
    hands: int | None = None,
    seed: int | None = None,
    hints: str | None = None,
    save: options.UserPath | None = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Sit at a table and play. Stacks start afresh every hand, unless --rules hands=N is a match.

    Args:
        hands: Stop after this many hands. Otherwise play until you quit.
        seed: Chooses the deals and the opponents. Otherwise one is drawn, and told at the end.
        hints: The policy that answers `hint`. By default as in `sevens advise`.
        save: The .jsonl file to which each hand is added. Otherwise a new one in your data folder.
    """
    options.check_output("--save", save, (".jsonl",), overwrite)
    field = options.parse_field(against, draw)
    table = variant.parsed(field, hints or ())
    if hands is not None:
        whole_number("--hands", hands, 1)
    seed = secrets.randbelow(10**9) if seed is None else seed
    person = HumanSeat(table, load_field(field, table), seed)
    dialogue = Dialogue(person, hints)
    opponents = {seat: str(field[place]) for seat, place in person.opponents.items()}
    policies = tuple(opponents.get(seat, "") for seat in range(table.num_players))

    def save_hands() -> None:
        for hand in person.hands[log.num_added :]:
            log.add(replace(hand, policies=policies))

    log = HandLog(save, overwrite=overwrite)
    try:
        with log, _signals_interrupt(), contextlib.suppress(Quit):
            # Said now as well, since a terminal that is closed shows no last words.
            dialogue.screen.plain(f"Each finished hand is saved to {log.path}", "dim", wrap=False)
            try:
                dialogue.play(hands, save_hands)
            finally:
                save_hands()  # Ctrl-C may come just as a hand ends.
    finally:
        dialogue.screen.plain(_summary(person, opponents, seed))
        dialogue.screen.plain(log.summary(), wrap=False)


@contextlib.contextmanager
def _signals_interrupt() -> Iterator[None]:
    """SIGTERM and a closed terminal end the session as Ctrl-C does."""
    numbers = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
    with contextlib.ExitStack() as stack:
        for number in numbers:
            stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        yield


def _summary(person: HumanSeat, opponents: dict[int, str], seed: int) -> str:
    count = len(person.hands)
    hands = f"{count:,} finished hand{'' if count == 1 else 's'}"
    lines = ["", f"You net {person.net_chips:+,} from {hands}, with --seed {seed}, against:"]
    return "\n".join(lines + [f"  {seat_name(seat)} {name}" for seat, name in opponents.items()])
