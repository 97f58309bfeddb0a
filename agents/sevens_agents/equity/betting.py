"""Betting and declaring by expected share of the pot."""

from sevens_agents.equity.sampling import (
    MAX_SAMPLES,
    SHOWDOWNS,
    sample_seat,
    seat_at,
    uniform,
    unseen_cards,
)
from sevens_agents.equity.showdowns import AS_SAMPLED, Outlook, enter_samples, play_showdowns
from sevens_env.actions import BOTH, CALL, FOLD, HIGH, LOW, RAISE
from sevens_env.compiled.bitsets import count, has
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Mask, Row, bets_to_come, marked_cards
from sevens_env.rules.structure import Declaration

_GLANCE = 4
"""A first look takes this many times fewer samples: enough to give up a hopeless hand."""
_HOPELESS = 0.02


@compiled
def decide(
    row: Row, mask: Mask, rules: Record, beliefs: Record, almanac: Record, desk: Record
) -> int:
    """A bet or a declaration."""
    if not mask[CALL] and not mask[LOW]:
        return HIGH
    if mask[CALL] and not mask[FOLD] and not mask[RAISE]:
        return CALL
    live = 1
    for seats_left in range(1, rules["num_players"]):
        live |= (row[seat_at(seats_left) + f.LIVE] != 0) << seats_left
    may_bluff = mask[RAISE] and not row[f.TO_CALL] and count(live) == 2
    if may_bluff and uniform(desk) < beliefs["bluffs"]:
        return RAISE

    # Few are left by the end, when the pot is greatest, so each of them gets more samples.
    samples = min(int(beliefs["samples"] * rules["num_players"] / count(live)), MAX_SAMPLES)
    unseen = unseen_cards(row, rules)
    is_finished = count(marked_cards(row[f.HAND :])) == rules["hand_size"]
    ways = (AS_SAMPLED, AS_SAMPLED)
    if is_finished and rules["declaration"] != Declaration.CARDS_SPEAK:
        ways = (LOW, BOTH) if row[f.LOW_CATEGORY] < 1 else (HIGH, HIGH)
    for fewer in (_GLANCE, 1):
        showdowns = SHOWDOWNS // fewer
        for seats_left in range(rules["num_players"]):
            if has(live, seats_left):
                size = samples // fewer if seats_left or not is_finished else 1
                sample_seat(row, seats_left, unseen, size, rules, beliefs, almanac, desk)
                enter_samples(seats_left, size, showdowns, desk)
        way, outlook = _best_way(row, live, ways, showdowns, rules, beliefs, desk)
        if mask[CALL] and outlook[0] < _HOPELESS:
            break
    return _bet(row, mask, outlook, rules, beliefs) if mask[CALL] else way


@compiled
def _best_way(
    row: Row,
    live: int,
    ways: tuple[int, int],
    showdowns: int,
    rules: Record,
    beliefs: Record,
    desk: Record,
) -> tuple[int, Outlook]:
    """The best declaration from the first to the last of `ways`, and what to expect of it."""
    first, last = ways
    best_way, best, least = first, (-1.0, 0.0, 0.0, 0.0), 1.0
    for way in range(first, last + 1):
        if way == BOTH and 2 * least <= best[0]:  # It is worth at most twice the weaker side.
            break
        outlook = play_showdowns(row, live, way, showdowns, rules, beliefs, desk)
        least = min(least, outlook[0])
        if outlook[0] > best[0]:
            best_way, best = way, outlook
    return best_way, best


@compiled
def _bet(row: Row, mask: Mask, outlook: Outlook, rules: Record, beliefs: Record) -> int:
    """Raise for value, call when the pot pays for this round and those to come, or fold."""
    _, winnings, returns, losses = outlook
    to_call = row[f.TO_CALL]
    if mask[RAISE] and returns > (beliefs["raises_at"] if to_call else beliefs["bets_at"]):
        return RAISE
    if not mask[FOLD]:
        return CALL
    left_after_call = row[f.COMMON_SIZE + f.STACK] * f.STACK_BETS - to_call
    later = min(beliefs["bets_a_round"] * bets_to_come(row, rules), left_after_call)
    paid = 1 - losses * (1 - beliefs["chases"])
    return CALL if winnings + later * (returns - paid) > to_call else FOLD
