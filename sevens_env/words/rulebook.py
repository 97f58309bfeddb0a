"""The rules in force, in words for someone who has never played."""

from collections.abc import Iterable, Iterator

from sevens_env.cards import NUM_CARDS, card_name
from sevens_env.hands.low import LowRule
from sevens_env.hands.values import HAND_SIZE, HIGH_CATEGORIES
from sevens_env.rules.options import FULL_DECK, Rules
from sevens_env.rules.records import engine_rules
from sevens_env.rules.structure import CARDS_PER_SEAT, BetSize, Declaration, Opening, Street
from sevens_env.words.phrases import PLURAL, card_count, pass_distance
from sevens_env.words.sentences import Sentence, Words, cards, joined

# The fewest cards that make each kind of hand, and what it is.
_CATEGORIES = {
    "high_card": (1, "none of these"),
    "pair": (2, "two of one rank"),
    "two_pair": (4, "two of one rank, and two of another"),
    "three_of_a_kind": (3, "three of one rank"),
    "straight": (5, "five ranks in a row; the ace may be at either end"),
    "flush": (5, "five of one suit"),
    "full_house": (5, "three of one rank, and two of another"),
    "four_of_a_kind": (4, "four of one rank"),
    "straight_flush": (5, "a straight in one suit"),
    "five_of_a_kind": (5, "five of one rank, with the help of wilds"),
}
_STREETS = {Street.UP: "face up", Street.DOWN: "face down", Street.SHARED: "shared by everyone"}
_TIES = {"seat": "nearest the dealer's left", "suit": "by suit: clubs, diamonds, hearts, spades"}


def rulebook(rules: Rules, *, knows_poker: bool = False) -> dict[str, list[Sentence]]:
    """All the rules, under headings. The items of a ranked list are details.

    For a reader who `knows_poker`, its common terms are not explained.
    """
    sections = {
        "The goal": _goal(rules),
        "The order of play": _order_of_play(rules),
        "Betting": _betting(rules, knows_poker),
        "Wild cards": _wilds(rules),
        "High hands, best first": _high_hands(rules, knows_poker),
        "Low hands": _low_hands(rules),
        "Declaring, and Piggy": _declaring(rules),
        "Sharing the pot": _sharing(rules, knows_poker),
    }
    return {
        heading: [line if isinstance(line, Sentence) else Sentence(line) for line in lines]
        for heading, section in sections.items()
        if (lines := list(section))
    }


def about_game(rules: Rules) -> str:
    """A game in a few words, for choosing among them."""
    deal = "Stud with a shared card" if rules.hand_size > CARDS_PER_SEAT else "Stud"
    if rules.reveal_rounds:
        deal = "Pass cards, then turn them up" if rules.passes else "Turn your cards up one by one"
    if rules.deck != FULL_DECK or rules.hand_size < CARDS_PER_SEAT:
        deal = f"{rules.hand_size} cards each, from a deck of {len(rules.deck_cards)}. {deal}"
    wilds = [PLURAL[rank] for rank in wild_ranks(rules)]
    wilds += ["cards that add up to seven"] * rules.groups
    wilds += ["some sets of two cards"] * bool(most_composites(rules))
    pot = {
        Declaration.BLIND: "Declare high, low or both, all at once",
        Declaration.IN_TURN: "Declare high, low or both, in turn",
        Declaration.CARDS_SPEAK: "The best high and the best low split the pot",
    }[rules.declaration]
    are_wild = f"; {_listed(wilds)} are wild" if wilds else ""
    return f"{deal}{are_wild}. {pot if rules.low != LowRule.NONE else 'The best hand wins'}."


def about_stakes(rules: Rules) -> str:
    bets = f"{rules.bet:,}, up to {rules.bet_cap:,} a round"
    if not rules.bet:
        bets = _listed(f"{bet:,}" for bet in sorted({rules.small_bet, rules.big_bet}))
    ante = f"Ante {rules.ante:,}" if rules.ante else "No ante"
    return f"{ante}, bets of {bets}, stacks of {rules.stack:,}."


def about_goal(rules: Rules) -> str:
    if rules.low == LowRule.NONE:
        return "The best hand wins the pot."
    return "Half the pot goes to the best high hand, and half to the best low."


def about_low(rules: Rules) -> str:
    best = "6-4-3-2-A" if rules.hand_size >= HAND_SIZE else "-".join("432A"[-rules.hand_size :])
    spoilers = "pairs, straights and flushes" if rules.hand_size >= HAND_SIZE else "pairs"
    needs = "A low needs five different ranks of 8 or under"
    return {
        LowRule.NONE: "",
        LowRule.ACE_TO_SIX: f"The best low is {best}: {spoilers} spoil a low.",
        LowRule.EIGHT_OR_BETTER: f"{needs}; straights and flushes do not spoil it.",
        LowRule.LONDON_EIGHT: f"{needs} that make no straight or flush.",
    }[rules.low]


def about_wilds(rules: Rules) -> str:
    """Which cards are wild by themselves, or in groups."""
    ranks = _listed(PLURAL[rank] for rank in wild_ranks(rules))
    groups = " So are any of your cards that add up to seven, with the ace as one." * rules.groups
    return f"All {ranks} are wild.{groups}" if ranks else ""


def about_piggy(rules: Rules) -> str:
    needs = (
        "nobody beats you on either side, except that you share a side that you tie"
        if rules.piggy_survives_ties
        else "you beat everyone on both sides, with no tie"
    )
    return f"Both ways (Piggy) takes it all if {needs}. Otherwise it busts, and gets nothing."


def most_composites(rules: Rules) -> int:
    return int(engine_rules(rules)[0]["max_composites"])


def wild_ranks(rules: Rules) -> list[str]:
    """Those that the deck holds."""
    held = {card_name(card)[0] for card in rules.deck_cards}
    return [rank for rank in rules.wild_ranks if rank in held]


def _goal(rules: Rules) -> Iterator[Words]:
    yield (
        f"{rules.title} is a kind of poker, here for {rules.num_players} players. Each starts with "
        f"{rules.stack:,} tokens, and tries to win more. The tokens that are bet make the pot."
    )
    yield f"{about_goal(rules)} If everyone else gives up, you win it without showing your cards."
    if rules.hand_size <= HAND_SIZE:
        yield f"Your hand is all {rules.hand_size} of your cards."
    else:
        each = "" if rules.low == LowRule.NONE else ", chosen separately for high and for low"
        yield f"Your hand is the best five of your {rules.hand_size} cards{each}."
    if rules.hands > 1:
        end = "" if rules.fresh_stacks else ", and ends early if a player has no tokens"
        yield f"A match is {rules.hands:,} hands{end}."
    if rules.fresh_stacks:
        yield f"Everyone starts every hand with {rules.stack:,} tokens again."
    if rules.observe_ends:
        yield "After each hand, everyone may look at how it ended."


def _order_of_play(rules: Rules) -> Iterator[Words]:
    if rules.deck != FULL_DECK:
        yield "The deck has only these cards: ", cards(rules.deck.split()), "."
    ante = f"puts an ante of {rules.ante:,} in the pot, and " if rules.ante else ""
    yield f"Each player {ante}is dealt {card_count(rules.hole_cards)} face down."
    if rules.passes:
        passes = (f"{card_count(size)} {pass_distance(seats)}" for size, seats in rules.passes)
        yield "Everyone passes cards at the same time: ", joined(passes, ", then "), "."
    if rules.reveal_rounds:
        yield (
            f"Each player puts {card_count(rules.reveal_rounds)} in order, and keeps the rest "
            "hidden. Everyone turns up one card at a time, with a round of betting after each."
        )
    else:
        streets = joined(_STREETS[street] for street, _ in rules.streets)
        yield "More cards come one at a time, with a round of betting after each: ", streets, "."
        if rules.num_players * CARDS_PER_SEAT > NUM_CARDS:
            yield "If the deck runs short, the last card is one that everyone shares."
    declare = " declare which half they play for, and" * _has_declarations(rules)
    yield f"Those who are still in{declare} show their cards. The deal then moves to the left."


def _betting(rules: Rules, knows_poker: bool) -> Iterator[Words]:
    terms = (
        " If nobody has bet, you may check (stay in for nothing) or bet. After a bet you must call "
        "(match it), raise (bet more) or fold (give up the hand, and what you have paid)."
    )
    yield "Turns go to the left.", "" if knows_poker else terms
    small, big = f"{rules.small_bet:,}", f"{rules.big_bet:,}"
    sizes = [size for _, size in rules.streets]
    if rules.bet:
        yield f"A bet or raise is {rules.bet:,}, and stops at {rules.bet_cap:,} in all in a round."
    else:
        later = f"in the first {sizes.count(BetSize.SMALL)} rounds, and then {big}"
        if BetSize.BIG_IF_PAIRED in sizes:
            later = f"or, in a later round that starts with a pair or better showing, {big}"
        last = f" In the last round it is always {big}." * rules.big_last_round
        raises = f"{rules.max_raises} raise{'s' * (rules.max_raises != 1)}"
        yield f"A bet or raise is {small} {later}.{last} A round allows a bet and {raises}."
    if not rules.check_raise:
        yield "If you check, you may not raise in that round."
    if rules.opening == Opening.ROTATING:
        yield "The player on the dealer's left opens, and each later round starts one seat further."
        return
    duty = f"must bring in (bet {rules.bring_in:,}) or complete (bet {small})"
    if rules.opening == Opening.FOLD_OR_WAGER:
        duty = f"must bet {small}, or fold and leave that to the next lowest"
    yield f"At first the lowest card showing {duty}; ties go {_TIES[rules.bring_in_ties]}."
    yield f"In later rounds the best hand showing opens; ties go {_TIES[rules.board_ties]}."


def _wilds(rules: Rules) -> Iterator[Words]:
    if wild_ranks(rules):
        yield about_wilds(rules), " A card may be in only one group." * rules.groups
    if most := most_composites(rules):
        yield (
            "Two cards play as one wild if they are 2 and 6, or 3 and 5, of one suit; or one red "
            "and one black, eight ranks apart (2 and 10, up to 6 and ace). ",
            "Two such sets can play, if they share no card." if most > 1 else "One set can play.",
        )
    if wild_ranks(rules) or most:
        yield "A wild plays as whichever card is best, even one that is held or not in the deck."


def _high_hands(rules: Rules, knows_poker: bool) -> Iterator[Words | Sentence]:
    if knows_poker:
        yield ", ".join(reversed(_categories(rules))).replace("_", " ").capitalize(), "."
        return
    for name in reversed(_categories(rules)):
        words = name.replace("_", " ").capitalize()
        yield Sentence(f"{words}: {_CATEGORIES[name][1]}.", is_detail=True)
    yield (
        "Between hands of one kind, the higher ranks win: first those that make it, and then the "
        "other cards (the kickers). Ranks run from 2 to 10, jack, queen, king and ace. No suit "
        "beats another."
    )


def _low_hands(rules: Rules) -> Iterator[Words]:
    if rules.low == LowRule.NONE:
        return
    yield f"{about_low(rules)} The ace counts only as one."
    yield "Compare the highest cards, and then the next highest: the lower wins."
    if rules.low == LowRule.ACE_TO_SIX:
        yield "Any hand may go low. The worse a kind is for high, the better it is for low."


def _declaring(rules: Rules) -> Iterator[Words]:
    if not _has_declarations(rules):
        return
    when = "all at once and in secret"
    if rules.declaration == Declaration.IN_TURN:
        when = "in turn, from the last round's last bettor or else the best hand showing"
    yield f"After the betting, players say high, low or both ways, {when}."
    needs = "" if rules.low == LowRule.ACE_TO_SIX else " Low and both ways need a low."
    yield f"You can win only a half that you declare, and meet only those who declare it.{needs}"
    yield about_piggy(rules)
    yield "If every player busts, the best high and the best low are paid after all."


def _sharing(rules: Rules, knows_poker: bool) -> Iterator[Words]:
    if rules.low != LowRule.NONE:
        unit = f"in {rules.split_unit}s where it can be, " * (rules.split_unit > 1)
        yield f"The pot is halved {unit}and what is left over goes to high."
        yield "If nobody is left to win one half, the other half takes it all."
    order = "by the cards' ranks and suits" if rules.odd_chips_by_card else "from the dealer's left"
    lowest = ", for low from the lowest card" * (rules.low_odd_chip == "low_card")
    yield f"Equal hands share. Tokens left over go one each, {order}{lowest}."
    if knows_poker:
        yield "All-ins make side pots."
        return
    yield (
        "A player who runs out of tokens is all-in: still in the hand, but able to win from each "
        "rival only as much as they put in. Further bets make a side pot, which the others settle "
        "among themselves. A bet that nobody calls goes back."
    )


def _categories(rules: Rules) -> list[str]:
    has_wilds = wild_ranks(rules) or most_composites(rules)
    names = HIGH_CATEGORIES if has_wilds else HIGH_CATEGORIES[:-1]
    return [name for name in names if _CATEGORIES[name][0] <= rules.hand_size]


def _has_declarations(rules: Rules) -> bool:
    return rules.declaration != Declaration.CARDS_SPEAK


def _listed(words: Iterable[str]) -> str:
    return str(Sentence(joined(words, last=" and ")))
