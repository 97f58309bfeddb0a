"""`sevens replay`: show or convert a hand history."""

import itertools
import sys

import tyro

from sevens_cli.options import Overwrite, UserPath, check_output
from sevens_cli.output import printable
from sevens_env.errors import SevensError, whole_number
from sevens_env.histories import HandRecord, replay, write_hands
from sevens_env.histories.files import chosen, opened, read_entries
from sevens_env.rendering.text import render_text
from sevens_env.views.table_view import seat_name


def run(
    file: tyro.conf.Positional[UserPath],
    seat: int | None = None,
    hand: int | None = None,
    tables: bool = False,
    export: UserPath | None = None,
    gif: UserPath | None = None,
    overwrite: Overwrite = False,
) -> None:
    """Show a hand history action by action, or convert it.

    Args:
        file: A .jsonl, .phh or .phhs file.
        seat: Show only what this seat knew; seats count from 0. Otherwise all cards are open.
        hand: Take only this hand of the file; hands count from 1.
        tables: Draw the table after every action, not only at the end of a hand.
        export: Write the hands to this .jsonl, .phh or .phhs file instead of showing them.
        gif: Draw the hands in this animated GIF instead of showing them; 1,000 frames at most.
    """
    if export is not None and seat is not None:
        raise SevensError("--export writes every seat's cards, so it cannot go with --seat")
    if export is not None and gif is not None:
        raise SevensError("give --export or --gif, not both")
    check_output("--export", export, (".jsonl", ".phh", ".phhs"), overwrite)
    check_output("--gif", gif, (".gif",), overwrite)
    entries = read_entries(file)
    hands, total = opened(entries) if hand is None else {hand: chosen(entries, hand)}, len(entries)
    if export is not None:
        write_hands(export, hands.values(), overwrite=overwrite)
        print(f"Wrote {len(hands):,} of {total:,} hands to {export}", file=sys.stderr)
        return
    if seat is not None:
        fewest = min(record.rules.num_players for record in hands.values())
        whole_number("--seat", seat, 0, fewest - 1)
    if gif is not None:
        from sevens_env.rendering.gif import write_gif

        frames = write_gif(gif, hands.values(), seat)
        print(f"Wrote {frames:,} frames to {gif}", file=sys.stderr)
        return
    for number, record in hands.items():
        print(f"Hand {number:,} of {total:,}", *_players(record), sep="\n")
        for sentences, view in replay(record, seat):
            print(*sentences, sep="\n")
            if tables or view.phase == "over":
                print(f"\n{render_text(view)}\n")


def _players(hand: HandRecord) -> list[str]:
    """Who sat where, as far as the record says."""
    seats = enumerate(itertools.zip_longest(hand.names, hand.policies, fillvalue=""))
    return [
        printable(f"{seat_name(seat)} is {name or policy}" + f" ({policy})" * bool(name and policy))
        for seat, (name, policy) in seats
        if name or policy
    ]
