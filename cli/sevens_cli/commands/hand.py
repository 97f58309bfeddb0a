"""`sevens hand`."""

from typing import Annotated

import tyro

from sevens_cli import options
from sevens_env import evaluate
from sevens_env.hands.low import LowRule
from sevens_env.views.best_hands import Hand


def run(
    cards: Annotated[tuple[str, ...], tyro.conf.Positional],
    variant: options.Variant = options.NO_VARIANT,
) -> None:
    """Explain a hand's best high and low.

    Args:
        cards: Such as As 2h 3d 7c 8h Qs Kc. AS, 10h and A♠ do too, with commas or spaces.
    """
    table = variant.parsed()
    best = evaluate(" ".join(cards), table)
    print(_explanation("High", best.high))
    if table.low != LowRule.NONE:
        print(_explanation("Low", best.low) if best.low else "Low: none qualifies")


def _explanation(side: str, hand: Hand) -> str:
    lines = [f"{side}: {hand.category.replace('_', ' ')}, {'-'.join(hand.ranks)}"]
    for play in hand.plays:
        kind = "composite" if len(play.cards) > 1 else "wild"
        source = f"  {kind} {' + '.join(play.cards)}" if play.wild else ""
        lines.append(f"  {play.plays_as}{source}")
    return "\n".join(lines)
