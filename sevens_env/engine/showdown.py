"""The showdown: the main pot and side pots, high-low splits, busts, ties and odd chips."""

from sevens_env.compiled.bitsets import count, has, lowest, next_subset, without_lowest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.engine.state import NOBODY, first_from
from sevens_env.hands.best import best_values
from sevens_env.hands.card_sets import by_number
from sevens_env.hands.values import HAND_SIZE, NO_LOW
from sevens_env.rules.structure import CARDS_PER_SEAT, Declaration

HIGH_SIDE, LOW_SIDE = 0, 1
_FIRST_ACE = 48
_NO_ACES = (1 << _FIRST_ACE) - 1


@compiled
def settle(table: Record, rules: Record) -> None:
    """Show the hands that must be shown, pay each pot, and note the results in `pots`.

    Each different total that a live seat has put in makes one pot.
    """
    players, floor = table["live"], 0
    table["num_pots"] = 0
    while players:
        top = _smallest_stake(table, players)
        chips = deeper = matched = 0
        for index in range(rules["num_players"]):
            staked = int(table["seats"][index]["staked"])
            chips += max(min(staked, top) - floor, 0)
            deeper |= (staked > top) << index
            if index != lowest(players):
                matched = max(matched, staked)
        pot = table["pots"][table["num_pots"]]
        table["num_pots"] += 1
        pot["players"], pot["uncalled"] = players, max(top - matched, 0)
        _settle_pot(table, rules, pot, players, chips)
        players, floor = players & deeper, top
    table["busted"] = table["pots"][0]["busted"]

    for index in range(rules["num_players"]):
        seat = table["seats"][index]
        seat["stack"] += seat["won_high"] + seat["won_low"]
        if has(table["live"], index) and count(table["live"]) > 1:
            seat["board"] = seat["hand"]
            for place in range(CARDS_PER_SEAT):
                seat["up_cards"][place] = seat["cards"][place]


@compiled
def payoff(seat: Record) -> int:
    """A seat's net chips from a hand that is over."""
    return int(seat["won_high"] + seat["won_low"] - seat["staked"])


@compiled
def _smallest_stake(table: Record, players: int) -> int:
    smallest = int(table["pot"])
    while players:
        smallest = min(smallest, int(table["seats"][lowest(players)]["staked"]))
        players = without_lowest(players)
    return smallest


@compiled
def _settle_pot(table: Record, rules: Record, pot: Record, players: int, chips: int) -> None:
    """Find one pot's winners among its players, and pay them."""
    for_high = for_low = players
    has_declarations = rules["declaration"] != Declaration.CARDS_SPEAK and count(players) > 1
    if has_declarations:
        for_high, for_low = players & table["going_high"], players & table["going_low"]
    # A lone player shows no cards, so the result must not depend on them.
    high, low = best_hands(table, for_high, for_low) if count(players) > 1 else (players, 0)
    busted = busted_piggies(for_high & for_low, high, low, rules) if has_declarations else 0
    sides = pot["sides"]
    pot["busted"], sides[HIGH_SIDE]["best"], sides[LOW_SIDE]["best"] = busted, high, low
    if busted and busted != players:  # If every player busts, cards speak among them.
        high, low = best_hands(table, for_high & ~busted, for_low & ~busted)
    low_chips = 0 if not low else _low_half(chips, rules["split_unit"]) if high else chips
    _pay_side(table, rules, sides[HIGH_SIDE], HIGH_SIDE, high, chips - low_chips)
    _pay_side(table, rules, sides[LOW_SIDE], LOW_SIDE, low, low_chips)


@compiled
def busted_piggies(piggies: int, best_high: int, best_low: int, rules: Record) -> int:
    """Those who went both ways and lose a side or, unless the house allows it, tie one."""
    is_outright = count(best_high | best_low) == 1
    return piggies & ~(best_high & best_low if is_outright or rules["piggy_survives_ties"] else 0)


@compiled
def _low_half(chips: int, unit: int) -> int:
    """The odd chip goes to high. It is a whole `unit` where the pot is made of those."""
    return chips // 2 if chips % unit else chips // (2 * unit) * unit


@compiled
def best_hands(table: Record, for_high: int, for_low: int) -> tuple[int, int]:
    """The seats with the best high among `for_high`, and with the best low among `for_low`."""
    high, low, high_seats, low_seats = 0, NO_LOW - 1, 0, 0
    players = for_high | for_low
    while players:
        index = lowest(players)
        hand = table["seats"][index]["hand"]
        if has(for_high, index) and hand["high"] >= high:
            high_seats = (high_seats if hand["high"] == high else 0) | 1 << index
            high = hand["high"]
        if has(for_low, index) and hand["low"] <= low:
            low_seats = (low_seats if hand["low"] == low else 0) | 1 << index
            low = hand["low"]
        players = without_lowest(players)
    return high_seats, low_seats


@compiled
def _pay_side(
    table: Record, rules: Record, result: Record, side: int, winners: int, chips: int
) -> None:
    """Divide chips among tied winners, and note the result. Chips left over go one each."""
    result["chips"], result["winners"], result["odd_chips"] = chips, winners, 0
    while winners:
        is_odd = chips % count(winners) > 0
        index = _first_for_odd_chip(table, rules, winners, side) if is_odd else lowest(winners)
        share = chips // count(winners) + is_odd
        result["odd_chips"] |= is_odd << index
        if side == HIGH_SIDE:
            table["seats"][index]["won_high"] += share
        else:
            table["seats"][index]["won_low"] += share
        chips -= share
        winners &= ~(1 << index)


@compiled
def _first_for_odd_chip(table: Record, rules: Record, winners: int, side: int) -> int:
    first, first_claim = NOBODY, -1
    while winners:
        index = first_from(winners, table["dealer"] + 1)
        winners &= ~(1 << index)
        hand = table["seats"][index]["hand"]
        claim = _claim_by_card(hand, rules, side) if rules["odd_chips_by_card"] else 0
        if claim > first_claim:
            first, first_claim = index, claim
    return first


@compiled
def _claim_by_card(hand: Record, rules: Record, side: int) -> int:
    """A number that orders tied hands card by card, each playing its best-suited five."""
    best = 0
    five = next_subset(0, hand["cards"])
    while five:
        if count(five) == HAND_SIZE:
            high, low, _ = best_values(five, rules)
            if high == hand["high"] if side == HIGH_SIDE else low == hand["low"]:
                claim = by_number(five)
                if side == LOW_SIDE and rules["low_odd_chips_by_low_card"]:
                    claim = _lowest_card_first(claim)
                best = max(best, claim)
        five = next_subset(five, hand["cards"])
    return best


@compiled
def _lowest_card_first(numbers: int) -> int:
    """Renumber cards so that the ace of clubs is the greatest and the king of spades the least."""
    numbers = (numbers & _NO_ACES) << 4 | numbers >> _FIRST_ACE
    mirrored = 0
    while numbers:
        mirrored |= 1 << (51 - lowest(numbers))
        numbers = without_lowest(numbers)
    return mirrored
