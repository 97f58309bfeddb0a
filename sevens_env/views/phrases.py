"""The phrases that a table's text, its picture and its narration share."""

from sevens_env.actions import CALL, FOLD, RAISE
from sevens_env.rules.structure import Opening
from sevens_env.views.best_hands import BestHands, Hand, evaluate
from sevens_env.views.pots import PotSide
from sevens_env.views.table_view import SeatView, TableView

DECLARATIONS = {"high": "high", "low": "low", "both": "both ways"}


def seat_name(seat: int) -> str:
    return f"player_{seat}"


def stage_name(view: TableView) -> str:
    if view.phase == "passing":
        return f"pass {view.round + 1} of {len(view.rules.passes)}"
    if view.phase == "betting":
        return f"betting round {view.round + 1} of {len(view.rules.streets)}"
    return "the hand is over" if view.phase == "over" else view.phase


def net_chips(seat: SeatView) -> int:
    return seat.won_high + seat.won_low + seat.adjustment - seat.staked


def seat_status(seat: SeatView, view: TableView) -> list[str]:
    """What there is to say of a seat, besides its cards and stack."""
    notes = {
        "folded": seat.folded,
        "all-in": seat.all_in,
        f"bet {view.money(seat.bet)}": seat.bet and not seat.folded,
        f"picked {' '.join(seat.picked)}": seat.picked,
        f"declared {seat.declared}": seat.declared,
        "bust": seat.busted,
        f"net {view.money(net_chips(seat)):+}": view.phase == "over",
    }
    return [note for note, applies in notes.items() if applies]


def last_bets(view: TableView) -> dict[int, str]:
    """What each seat that has acted in this betting round did last, in a word."""
    words: dict[int, str] = {}
    is_forced, is_opened = view.round == 0 and view.rules.opening != Opening.ROTATING, False
    for round_, seat, action in view.actions:
        if view.phase != "betting" or round_ != view.round:
            continue
        if action == FOLD:
            words[seat] = "folded"
        elif is_opened:
            words[seat] = "called" if action == CALL else "raised"
        else:
            is_opened = is_forced or action == RAISE
            words[seat] = "opened" if is_opened else "checked"
    return words


def pot_lines(view: TableView) -> list[str]:
    """Who won each pot of a finished hand. Chips that nobody called are left out."""

    def paid(side: PotSide, uncalled: int) -> str:
        seats = [seat for seat, _ in side.shares]
        names = f"players {', '.join(map(str, seats))}" if seats[1:] else seat_name(seats[0])
        return f"{view.money(side.chips - uncalled):,} to {names}"

    lines = []
    pots = [pot for pot in view.pots if pot.chips > pot.uncalled]
    for number, pot in enumerate(pots):
        title = f"side pot {number}: " if number else "main pot: " if pots[1:] else ""
        is_split = pot.high.shares and pot.low.shares
        sides = (
            (f"{name} " if is_split else "") + paid(side, pot.uncalled)
            for name, side in (("high", pot.high), ("low", pot.low))
            if side.shares
        )
        lines.append(title + "; ".join(sides))
    return lines


def shown_hands(seat: SeatView, view: TableView) -> BestHands | None:
    """A seat's best hands, if it has shown all its cards."""
    cards = [card for card in (*seat.cards, view.shared) if card]
    is_shown = all(seat.face_up) and len(cards) == view.rules.hand_size
    return evaluate(cards, view.rules) if is_shown else None


def hand_name(hand: Hand, is_low: bool = False) -> str:
    if is_low and hand.category == "no_pair":
        return hand.ranks
    return f"{hand.category.replace('_', ' ')} {hand.ranks}"


def pass_lines(view: TableView) -> list[str]:
    """What the viewer sent and received in each pass so far."""
    if view.viewer is None:
        return []
    seat, num_players = view.seats[view.viewer], view.rules.num_players
    return [
        f"sent {' '.join(sent)} to {seat_name((view.viewer + distance) % num_players)}, "
        f"received {' '.join(received)} from {seat_name((view.viewer - distance) % num_players)}"
        for sent, received, (_, distance) in zip(
            seat.sent, seat.received, view.rules.passes, strict=False
        )
    ]
