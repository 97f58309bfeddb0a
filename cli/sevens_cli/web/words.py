"""What the page says: hands by name, narration with the players' names, and what a step is for."""

import re
from collections.abc import Sequence

from sevens_env import Rules, TableView
from sevens_env.cards import RANKS, SUITS
from sevens_env.hands.low import LowRule
from sevens_env.rules.structure import Declaration, Opening

YOU = "You"
Sentence = list[str | dict[str, str | int]]
"""Plain text, between parts such as {"card": "As"} and {"seat": 2, "name": "Reader"}."""

_RANK_WORDS = "two three four five six seven eight nine ten jack queen king ace"
_SINGULAR = dict(zip(RANKS, _RANK_WORDS.split(), strict=True))
_PLURAL = {rank: word + ("es" if word == "six" else "s") for rank, word in _SINGULAR.items()}
_SEAT_OR_CARD = re.compile(rf"player_(\d)\b|\b([{RANKS}][{SUITS}])\b")
_SECOND_PERSON = {"has": "have", "is": "are", "does": "do", "passes": "pass"}
_LOWS = {
    LowRule.ACE_TO_SIX: "The best low is 6-4-3-2-A: pairs, straights and flushes spoil a low.",
    LowRule.EIGHT_OR_BETTER: "A low needs five different ranks of 8 or under; the ace is low.",
    LowRule.LONDON_EIGHT: "A low needs five ranks of 8 or under that make no straight or flush.",
}


def hand_words(category: str, ranks: str, *, is_low: bool = False) -> str:
    """A hand as a player would call it.

    >>> hand_words("full_house", "KKK66"), hand_words("no_pair", "6432A", is_low=True)
    ('Kings full of sixes', '6-4-3-2-A')
    """
    top, tops = _SINGULAR[ranks[0]], _PLURAL[ranks[0]]
    seconds = _PLURAL[ranks.lstrip(ranks[0])[:1] or ranks[0]]
    if is_low and category == "no_pair":
        return "-".join(ranks).replace("T", "10")
    words = {
        "high_card": f"{top} high",
        "pair": f"a pair of {tops}",
        "two_pair": f"{tops} and {seconds}",
        "three_of_a_kind": f"three {tops}",
        "full_house": f"{tops} full of {seconds}",
        "four_of_a_kind": f"four {tops}",
        "five_of_a_kind": f"five {tops}",
    }
    return words.get(category, f"{top}-high {category.replace('_', ' ')}").capitalize()


def with_names(sentence: str, names: Sequence[str], you: int | None) -> Sentence:
    """A sentence of the narration, cut into text, cards and seats.

    >>> with_names("player_0 passes As to player_1", ["You", "Bob"], 0)[:3]
    [{'seat': 0, 'name': 'You'}, ' pass ', {'card': 'As'}]
    """
    subjects = f"player_{you}"
    if sentence.startswith(subjects):  # Then its later verbs are that seat's too.
        sentence, subjects = sentence.replace(": it ", ": you "), f"{subjects}|and|you"
    sentence = re.sub(rf"\b({subjects}) ([a-z]+s)\b", _second_person, sentence)
    parts: Sentence = []
    end = 0
    for match in _SEAT_OR_CARD.finditer(sentence):
        parts.append(sentence[end : match.start()])
        seat, card = match.groups()
        parts.append({"card": card} if card else {"seat": int(seat), "name": names[int(seat)]})
        end = match.end()
    return [part for part in (*parts, sentence[end:]) if part]


def about_game(rules: Rules) -> str:
    """A game in one sentence, for choosing among them."""
    deal = "Pass cards, then turn them up one by one" if rules.passes else "Stud"
    shared = " with a shared card" if rules.hand_size > 7 else ""
    wilds = "; cards that add up to seven are wild" if rules.groups else ""
    if rules.wild_ranks and not rules.groups:
        wilds = f"; {_wild_ranks(rules)} are wild"
    pot = {
        Declaration.BLIND: "Declare high, low or both, all at once",
        Declaration.IN_TURN: "Declare high, low or both, in turn",
        Declaration.CARDS_SPEAK: "The best high and the best low split the pot",
    }[rules.declaration]
    return f"{deal}{shared}{wilds}. {pot if rules.low != LowRule.NONE else 'The best hand wins'}."


def guide(view: TableView) -> str:
    """What the step that the viewer is at is for, in words for a first-time player."""
    rules = view.rules
    if view.phase == "passing" and view.round == 0:
        return (
            "Half the pot goes to the best high hand and half to the best low, so choose a side "
            f"and pass the cards that do not help it. {_wilds(rules)} {_LOWS.get(rules.low, '')}"
        )
    if view.phase == "passing":
        return (
            "Keep building your side. You may pass on a card that you have just received. "
            "What a player sends you hints at the side that they are not building."
        )
    if view.phase == "ordering":
        return (
            "You will turn these cards up one at a time, with a round of betting after each. The "
            "order cannot change your hand, only what the others fear. The rest stays hidden."
        )
    return _declaring(rules) if view.phase == "declaring" else _betting(view)


def _second_person(match: re.Match[str]) -> str:
    subject, verb = match.groups()
    return f"{subject} {_SECOND_PERSON.get(verb, verb[:-1])}"


def _betting(view: TableView) -> str:
    rules, left = view.rules, len(view.rules.streets) - view.round - 1
    if view.round == 0 and view.level and not any(seat.bet for seat in view.seats):
        choice = "bet: bring in for the least, or complete to a full bet"
        if rules.opening == Opening.FOLD_OR_WAGER:
            choice = "bet or fold"
        step = f"The lowest card showing opens, so you must {choice}."
    elif view.level:
        step = "Call to stay in, raise to make the others pay more, or fold and lose what you paid."
    else:
        step = "Nobody has bet yet: check to stay in for nothing, or bet to make the others pay."
        step += "" if rules.check_raise else " If you check, you may not raise in this round."
    step += f" Betting rounds after this one: {left}." if left else " This is the last round."
    if view.round or rules.passes:
        return step
    goal = "The best five of your cards win the pot."
    if rules.low != LowRule.NONE:
        goal = f"The best high and the best low split the pot. {_LOWS[rules.low]}"
    return " ".join(filter(None, (step, goal, _wilds(rules))))


def _declaring(rules: Rules) -> str:
    when = "Everyone says at once" if rules.declaration == Declaration.BLIND else "Say in turn"
    needs = (
        "nobody beats you on either side, and shares a side that you tie"
        if rules.piggy_survives_ties
        else "you beat everyone on both sides"
    )
    return (
        f"{when} which half of the pot to play for; you meet only those who choose the same. "
        f"Both ways (Piggy) takes it all if {needs}; or else it gets nothing."
    )


def _wilds(rules: Rules) -> str:
    if rules.groups:
        return "Any of your cards that add up to seven are all wild; the ace counts one."
    wilds = f"All {_wild_ranks(rules)} are wild." if rules.wild_ranks else ""
    pairs = " Two cards marked + can play together as one wild." if rules.composites else ""
    return (wilds + pairs).strip()


def _wild_ranks(rules: Rules) -> str:
    *others, last = (_PLURAL[rank] for rank in rules.wild_ranks)
    return f"{', '.join(others)} and {last}" if others else last
