"""Passing and ordering: seats pick cards in private, and nothing moves until all have."""

from sevens_env.cards import NO_CARD
from sevens_env.compiled.bitsets import count, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.engine.state import Phase, first_from
from sevens_env.hands.card_sets import by_number, card_at, card_bit
from sevens_env.hands.strength import update_strength
from sevens_env.rules.structure import CARDS_PER_SEAT


@compiled
def start_picks(table: Record, rules: Record) -> None:
    """Start the pass that is due, or after the last one the ordering."""
    if table["round"] < rules["num_passes"]:
        table["phase"] = Phase.PASSING
    else:
        table["phase"] = Phase.ORDERING
        table["round"] = 0
    table["to_act"] = table["live"]
    table["actor"] = first_from(table["live"], table["dealer"] + 1)
    for index in range(rules["num_players"]):
        seat = table["seats"][index]
        update_strength(seat["hand"], rules)
        for place in range(CARDS_PER_SEAT):  # Until it is ordered, a hand has no order.
            seat["cards"][place] = NO_CARD


@compiled
def picks_left(table: Record, rules: Record, index: int) -> int:
    passing = table["phase"] == Phase.PASSING
    due = rules["pass_sizes"][table["round"]] if passing else rules["num_reveals"]
    return int(due) - count(table["seats"][index]["picked"])


@compiled
def pick(table: Record, rules: Record, index: int, card: int) -> None:
    seat = table["seats"][index]
    if table["phase"] == Phase.ORDERING:
        seat["cards"][count(seat["picked"])] = card
    seat["picked"] |= card_bit(card)
    if picks_left(table, rules, index) == 0:
        table["to_act"] &= ~(1 << index)
        if table["to_act"]:
            table["actor"] = first_from(table["to_act"], table["dealer"] + 1)


@compiled
def exchange_cards(table: Record, rules: Record) -> None:
    """Move every seat's picks at once. They are stored sorted, to hide the order of picking."""
    for index in range(rules["num_players"]):
        sender = table["seats"][index]
        distance = rules["pass_distances"][table["round"]]
        receiver = table["seats"][(index + distance) % rules["num_players"]]
        sender["hand"]["cards"] &= ~sender["picked"]
        receiver["hand"]["cards"] |= sender["picked"]
        place = rules["pass_starts"][table["round"]]
        cards = by_number(sender["picked"])
        while cards:
            sender["sent"][place] = receiver["received"][place] = lowest(cards)
            cards = without_lowest(cards)
            place += 1
        sender["picked"] = 0


@compiled
def finish_ordering(table: Record, rules: Record) -> None:
    """The cards that a seat did not pick go last, and stay hidden."""
    for index in range(rules["num_players"]):
        seat = table["seats"][index]
        hidden = seat["hand"]["cards"] & ~seat["picked"]
        for place in range(rules["num_reveals"], rules["hand_size"]):
            seat["cards"][place] = card_at(lowest(hidden))
            hidden = without_lowest(hidden)
        seat["picked"] = 0
