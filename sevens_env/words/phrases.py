"""The phrases that a table's text, its picture and its narration share."""

from sevens_env.actions import BOTH, CALL, FOLD, RAISE, action_name
from sevens_env.cards import RANKS
from sevens_env.rules.structure import Opening
from sevens_env.views.best_hands import Hand
from sevens_env.views.pots import PotSide
from sevens_env.views.table_view import Bet, SeatView, TableView, seat_name
from sevens_env.words.sentences import Sentence, Voice, Words, cards, joined

DECLARATIONS = {"high": "high", "low": "low", "both": "both ways"}
_RANK_WORDS = "two three four five six seven eight nine ten jack queen king ace"
SINGULAR = dict(zip(RANKS, _RANK_WORDS.split(), strict=True))
PLURAL = {rank: word + ("es" if word == "six" else "s") for rank, word in SINGULAR.items()}


def card_count(count: int, more: bool = False) -> str:
    return f"{count}{' more' * more} card{'s' * (count > 1)}"


def pass_distance(seats: int) -> str:
    place = ("next", "second", "third", "fourth", "fifth", "sixth")[abs(seats) - 1]
    return f"to the {place} player on the {'left' if seats > 0 else 'right'}"


def stage_name(view: TableView) -> str:
    if view.phase == "passing":
        return f"pass {view.round + 1} of {len(view.rules.passes)}"
    if view.phase == "betting":
        return f"betting round {view.round + 1} of {len(view.rules.streets)}"
    return "the hand is over" if view.phase == "over" else view.phase


def bet_words(bet: Bet, view: TableView) -> str:
    """Such as "check", "call 5" or "raise to 20"."""
    if bet.verb in ("raise", "complete"):
        return f"{bet.verb} to {view.money(bet.total):,}"
    verb = "bring in for" if bet.verb == "bring-in" else bet.verb
    return f"{verb} {view.money(bet.cost):,}" if bet.cost else verb


def action_words(action: int, view: TableView) -> str:
    """A legal action as a player would say it."""
    if view.phase == "betting":
        return bet_words(view.price(action), view)
    return DECLARATIONS["both"] if action == BOTH else action_name(action)


def choice_labels(view: TableView) -> dict[int, str]:
    """The viewer's legal actions, as they are offered to a person."""
    return {
        action: action_words(action, view)
        + " (all-in)" * (view.phase == "betting" and view.price(action).all_in)
        + " (Piggy)" * (action == BOTH)
        for action in view.legal
    }


def seat_status(seat: SeatView, view: TableView) -> Sentence:
    """What there is to say of a seat, besides its cards and stack."""
    notes: list[tuple[object, Words]] = [
        (seat.folded, "folded"),
        (seat.all_in, "all-in"),
        (seat.bet and not seat.folded, f"bet {view.money(seat.bet)}"),
        (seat.picked, ("picked ", cards(seat.picked))),
        (seat.declared, f"declared {seat.declared}"),
        (seat.busted, "bust"),
        (view.phase == "over", f"net {view.money(seat.net):+}"),
    ]
    return Sentence(joined(note for applies, note in notes if applies))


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


def hand_name(hand: Hand, *, spoken: bool = False) -> str:
    """In notation, such as "full house KKK66" or for a clean low "6432A", or else spoken."""
    if spoken:
        return spoken_hand(hand.category, hand.ranks)
    return f"{hand.category.replace('_', ' ')} {hand.ranks}".removeprefix("no pair ")


def spoken_hand(category: str, ranks: str) -> str:
    """A hand as a player would call it.

    >>> spoken_hand("full_house", "KKK66"), spoken_hand("no_pair", "6432A")
    ('kings full of sixes', '6-4-3-2-A')
    """
    top, tops = SINGULAR[ranks[0]], PLURAL[ranks[0]]
    seconds = PLURAL[ranks.lstrip(ranks[0])[:1] or ranks[0]]
    words = {
        "no_pair": "-".join(ranks).replace("T", "10"),
        "high_card": f"{top} high",
        "pair": f"a pair of {tops}",
        "two_pair": f"{tops} and {seconds}",
        "three_of_a_kind": f"three {tops}",
        "full_house": f"{tops} full of {seconds}",
        "four_of_a_kind": f"four {tops}",
        "five_of_a_kind": f"five {tops}",
    }
    return words.get(category, f"{top}-high {category.replace('_', ' ')}")


def pass_lines(view: TableView, received: str = "received") -> list[Sentence]:
    """What the viewer sent and received in each pass so far."""
    if view.viewer is None:
        return []
    seat, lines = view.seats[view.viewer], []
    for round_, (sent, got) in enumerate(zip(seat.sent, seat.received, strict=True)):
        to, source = map(Voice().player, view.rules.pass_partners(view.viewer, round_))
        out = "sent ", cards(sent), " to ", to
        lines.append(Sentence(out, f", {received} ", cards(got), " from ", source))
    return lines
