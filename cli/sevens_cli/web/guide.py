"""The rules in words for a first-time player: each game, its wilds, and what each step is for."""

from sevens_env import Action, Rules, TableView
from sevens_env.hands.low import LowRule
from sevens_env.rules.structure import Declaration, Opening
from sevens_env.words.phrases import PLURAL
from sevens_env.words.sentences import Sentence, joined

_LOWS = {
    LowRule.ACE_TO_SIX: "The best low is 6-4-3-2-A: pairs, straights and flushes spoil a low.",
    LowRule.EIGHT_OR_BETTER: "A low needs five different ranks of 8 or under; the ace is low.",
    LowRule.LONDON_EIGHT: "A low needs five ranks of 8 or under that make no straight or flush.",
}
_COMPOSITES = (
    "Two cards play as one wild if they are 2 and 6, or 3 and 5, of one suit; or one red and one "
    "black, eight ranks apart (2 and 10, up to 6 and ace). A + marks a card that has such a "
    "partner. Two of these pairs can play, if they share no card."
)
_ANSWERS_TO_A_BET = {
    Action.CALL: "Call to stay in",
    Action.RAISE: "raise to make the others pay more",
    Action.FOLD: "or fold and lose what you paid",
}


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


def about_wilds(rules: Rules) -> str:
    if rules.groups:
        return "Any of your cards that add up to seven are all wild; the ace counts one."
    wilds = f"All {_wild_ranks(rules)} are wild." if rules.wild_ranks else ""
    return f"{wilds} {_COMPOSITES}".strip() if rules.composites else wilds


def guide(view: TableView) -> str:
    """Explain the viewer's decision. Only its legal actions are mentioned."""
    rules = view.rules
    if view.phase == "passing" and view.round == 0:
        return (
            "Half the pot goes to the best high hand and half to the best low, so choose a side "
            f"and pass the cards that do not help it. {_LOWS.get(rules.low, '')} "
            f"{about_wilds(rules)}"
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
    return _declaring(rules, view.legal) if view.phase == "declaring" else _betting(view)


def _betting(view: TableView) -> str:
    rules, left = view.rules, len(view.rules.streets) - view.round - 1
    step = _bets(view)
    step += f" Betting rounds after this one: {left}." if left else " This is the last round."
    if view.round or rules.passes:
        return step
    goal = "The best five of your cards win the pot."
    if rules.low != LowRule.NONE:
        goal = f"The best high and the best low split the pot. {_LOWS[rules.low]}"
    return " ".join(filter(None, (step, goal, about_wilds(rules))))


def _bets(view: TableView) -> str:
    rules, legal, may_raise = view.rules, view.legal, Action.RAISE in view.legal
    if view.round == 0 and view.level and not any(seat.bet for seat in view.seats):
        choice = "bring in for the least" + (", or complete to a full bet" if may_raise else "")
        if rules.opening == Opening.FOLD_OR_WAGER:
            choice = "bet or fold"
        return f"The lowest card showing opens, so you must {choice}."
    if Action.FOLD in legal:
        return ", ".join(words for each, words in _ANSWERS_TO_A_BET.items() if each in legal) + "."
    if not may_raise:
        return "Check to stay in for nothing."
    verb = "raise" if view.level else "bet"
    step = f"Check to stay in for nothing, or {verb} to make the others pay."
    return step + ("" if rules.check_raise else " If you check, you may not raise in this round.")


def _declaring(rules: Rules, legal: tuple[int, ...]) -> str:
    if Action.LOW not in legal:
        return f"You have no low, so you can play only for the high half. {_LOWS[rules.low]}"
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


def _wild_ranks(rules: Rules) -> str:
    return str(Sentence(joined((PLURAL[rank] for rank in rules.wild_ranks), last=" and ")))
