"""`sevens play`."""

import contextlib
import secrets
from pathlib import Path

from sevens_agents import Field, load_field
from sevens_agents.interactive.human_seat import HumanSeat
from sevens_agents.play.fields import MIXED_FIELD
from sevens_agents.registry import CHAMPION
from sevens_cli import options
from sevens_cli.terminal.dialogue import Dialogue, Quit
from sevens_env.errors import whole_number
from sevens_env.histories.hand_log import open_hand_log
from sevens_env.views.table_view import seat_name


def run(
    against: tuple[str, ...] = (MIXED_FIELD,),
    variant: options.Variant = options.NO_VARIANT,
    hands: int | None = None,
    seed: int | None = None,
    hints: str = CHAMPION,
    save: options.UserPath | None = None,
) -> None:
    """Sit at a table and play. Stacks start afresh every hand, unless --rules hands=N is a match.

    Args:
        against: Policies from which the other seats are drawn; "archetypes" is all five.
        hands: Stop after this many hands. Otherwise play until you quit.
        seed: Chooses the deals and the opponents. Otherwise one is drawn, and told at the end.
        hints: The policy that answers `hint`.
        save: A new .jsonl file for `sevens replay`. Each hand is added as it ends.
    """
    table = variant.parsed()
    if hands is not None:
        whole_number("--hands", hands, 1)
    seed = secrets.randbelow(10**9) if seed is None else seed
    person = HumanSeat(table, load_field(against, table), seed)
    dialogue = Dialogue(person, hints)
    with open_hand_log(save) if save else contextlib.nullcontext(lambda _: None) as save_hand:
        try:
            with contextlib.suppress(Quit):
                dialogue.play(hands, save_hand)
        finally:
            dialogue.screen.plain(_summary(person, against, seed, save))


def _summary(person: HumanSeat, against: tuple[str, ...], seed: int, save: Path | None) -> str:
    count, names = len(person.hands), Field(against)
    hands = f"{count:,} finished hand{'' if count == 1 else 's'}"
    lines = ["", f"You net {person.net_chips:+,} from {hands}, with --seed {seed}, against:"]
    lines += [f"  {seat_name(seat)} {names[place]}" for seat, place in person.opponents.items()]
    if save:
        lines.append(f"Saved {hands} to {save}" if count else "Nothing was saved.")
    return "\n".join(lines)
