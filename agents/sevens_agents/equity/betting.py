"""How `equity` bets and declares, by its expected share of the pot."""

from sevens_agents.equity.sampling import MAX_SAMPLES, SHOWDOWNS, sample_seat, uniform, unseen_cards
from sevens_agents.equity.showdowns import AS_SAMPLED, Expectation, play_showdowns, resample
from sevens_env.actions import BOTH, CALL, FOLD, HIGH, LOW, RAISE
from sevens_env.compiled.bitsets import count, has
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Mask, Row, later_cost, plane_cards, seat_start
from sevens_env.rules.structure import Declaration

_FIRST_ESTIMATE_DIVISOR = 4
"""A first estimate uses this many times fewer samples, which is enough to fold a hopeless hand."""
_HOPELESS = 0.02


@compiled
def decide(
    row: Row, mask: Mask, rules: Record, assumed: Record, odds: Record, scratch: Record
) -> int:
    """A bet or a declaration."""
    if not mask[CALL] and not mask[LOW]:
        return HIGH
    if mask[CALL] and not mask[FOLD] and not mask[RAISE]:
        return CALL
    live = 1
    for seats_left in range(1, rules["num_players"]):
        live |= (row[seat_start(seats_left) + f.LIVE] != 0) << seats_left
    may_bluff = mask[RAISE] and not row[f.TO_CALL] and count(live) == 2
    if may_bluff and uniform(scratch) < assumed["bluffs"]:
        return RAISE

    # Few are left by the end, when the pot is greatest, so each of them gets more samples.
    samples = min(int(assumed["samples"] * rules["num_players"] / count(live)), MAX_SAMPLES)
    unseen = unseen_cards(row, rules)
    is_finished = count(plane_cards(row[f.HAND :])) == rules["hand_size"]
    choices = (AS_SAMPLED, AS_SAMPLED)
    if is_finished and rules["declaration"] != Declaration.CARDS_SPEAK:
        choices = (LOW, BOTH) if row[f.LOW_CATEGORY] < 1 else (HIGH, HIGH)
    for fewer in (_FIRST_ESTIMATE_DIVISOR, 1):
        showdowns = SHOWDOWNS // fewer
        for seats_left in range(rules["num_players"]):
            if has(live, seats_left):
                size = samples // fewer if seats_left or not is_finished else 1
                sample_seat(row, seats_left, unseen, size, rules, assumed, odds, scratch)
                resample(seats_left, size, showdowns, scratch)
        choice, expected = _best_choice(row, live, choices, showdowns, rules, assumed, scratch)
        if mask[CALL] and expected[0] < _HOPELESS:
            break
    return _bet(row, mask, expected, rules, assumed) if mask[CALL] else choice


@compiled
def _best_choice(
    row: Row,
    live: int,
    choices: tuple[int, int],
    showdowns: int,
    rules: Record,
    assumed: Record,
    scratch: Record,
) -> tuple[int, Expectation]:
    """The best declaration in the inclusive range `choices`, and its expectation."""
    first, last = choices
    best_choice, best, least = first, (-1.0, 0.0, 0.0, 0.0), 1.0
    for choice in range(first, last + 1):
        if choice == BOTH and 2 * least <= best[0]:  # It is worth at most twice the weaker side.
            break
        expected = play_showdowns(row, live, choice, showdowns, rules, assumed, scratch)
        least = min(least, expected[0])
        if expected[0] > best[0]:
            best_choice, best = choice, expected
    return best_choice, best


@compiled
def _bet(row: Row, mask: Mask, expected: Expectation, rules: Record, assumed: Record) -> int:
    """Raise for value, call when the pot pays for this round and those to come, or fold."""
    _, winnings, returns, losses = expected
    to_call = row[f.TO_CALL]
    if mask[RAISE] and returns > (assumed["raises_at"] if to_call else assumed["bets_at"]):
        return RAISE
    if not mask[FOLD]:
        return CALL
    later = later_cost(row, assumed["bets_a_round"], rules)
    paid = 1 - losses * (1 - assumed["chases"])
    return CALL if winnings + later * (returns - paid) > to_call else FOLD
