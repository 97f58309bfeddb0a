"""What the rule-wise network reads beyond the seat-wise one. It too must never change."""

from sevens_agents.neural.seatwise import fields as out
from sevens_agents.neural.seatwise.holdings import add_ranks
from sevens_env.arrays import Floats, Ints
from sevens_env.compiled.bitsets import count
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.hands.card_sets import card_bit
from sevens_env.observation import decoder
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Facts, Row
from sevens_env.rules.structure import MAX_PASSED


@compiled
def write_rulewise(
    context: Row, rows: Floats, actions: Ints, seen: Row, facts: Facts, rules: Record
) -> None:
    """Add to a decision whose seat-wise inputs are written."""
    context[out.TABLE_SIZE + rules["num_players"] - 2] = 1
    context[out.HOUSE_RULES] = rules["piggy_survives_ties"]
    context[out.HOUSE_RULES + 1] = rules["check_raise"]
    context[out.HOUSE_RULES + 2] = rules["max_composites"] == 0
    never_shown = rules["hand_size"] - rules["num_reveals"]
    if rules["num_reveals"] and never_shown > 1:
        context[out.NEVER_SHOWN + min(never_shown, 5) - 2] = 1
    if facts.is_passing or facts.is_ordering:
        received = decoder.coded_cards(seen[decoder.picks_start(seen) + f.RECEIVED :], MAX_PASSED)
        for slot in range(out.SLOTS):
            if actions[slot] >= 0:
                rows[slot, out.WAS_RECEIVED] = card_bit(actions[slot]) & received != 0
    else:
        context[out.ROUNDS_LEFT + max(rules["num_streets"] - 1 - facts.round, 0)] = 1
        _write_rivals(context, rows, seen, facts, rules)


@compiled
def _write_rivals(context: Row, rows: Floats, seen: Row, facts: Facts, rules: Record) -> None:
    seats, position, slot = rules["num_players"], 0, 0
    for place in range(seats):
        position += place * (context[out.POSITION + place] != 0)
    for seats_left in range(1, seats):
        seat, known = seen[decoder.seat_start(seats_left) :], 0
        if not seat[f.LIVE]:
            continue
        for pass_ in range(rules["num_passes"]):
            if rules["pass_distances"][pass_] + seats_left == seats:
                known |= decoder.passed_cards(seen, f.RECEIVED, pass_, rules)
        known &= facts.hand & ~facts.up
        row = rows[slot]
        add_ranks(row[out.KNOWS :], known)
        row[out.KNOWS_WILDS] = count(known & rules["wild_cards"])
        row[out.PLACE] = (position + seats_left) % seats / 4
        row[out.PAID] = min(max(seat[f.BET], 0.0), 10.0) / 2
        slot += 1
