"""Who opens the betting in stud: the lowest door card, then the best board."""

from sevens_env.compiled.decorators import Record, compiled
from sevens_env.engine.state import NOBODY, first_from
from sevens_env.hands.card_sets import by_number


@compiled
def lowest_door(table: Record, rules: Record, seats: int) -> int:
    """The seat with the lowest first up card, the ace high. Ties go to the dealer's left."""
    best, best_card = NOBODY, 0
    while seats:
        index = first_from(seats, table["dealer"] + 1)
        seats &= ~(1 << index)
        card = int(table["seats"][index]["up_cards"][rules["hole_cards"]])
        if not rules["door_ties_by_suit"]:
            card //= 4
        if best == NOBODY or card < best_card:
            best, best_card = index, card
    return best


@compiled
def best_board(table: Record, rules: Record) -> int:
    """The live seat that shows the best high hand. Ties go to the dealer's left, or by suit."""
    best, seats = first_from(table["live"], table["dealer"] + 1), table["live"]
    while seats:
        index = first_from(seats, table["dealer"] + 1)
        seats &= ~(1 << index)
        board, leader = table["seats"][index]["board"], table["seats"][best]["board"]
        if board["high"] > leader["high"] or (
            board["high"] == leader["high"]
            and rules["board_ties_by_suit"]
            and by_number(board["cards"]) > by_number(leader["cards"])
        ):
            best = index
    return best
