"""What each step is for, in a line or two for a first-time player."""

from sevens_env import Action, Rules, TableView
from sevens_env.rules.structure import Declaration, Opening
from sevens_env.words.rulebook import about_goal, about_low, about_piggy, about_wilds

_ANSWERS_TO_A_BET = {
    Action.CALL: "Call to stay in",
    Action.RAISE: "raise to make the others pay more",
    Action.FOLD: "or fold and lose what you paid",
}


def guide(view: TableView) -> str:
    """Explain the viewer's decision. Only its legal actions are mentioned."""
    rules = view.rules
    if view.phase == "passing" and view.round == 0:
        advice = f"{about_goal(rules)} Keep the cards for one side, and pass the rest."
        return f"{advice} {about_low(rules)} {about_wilds(rules)}".strip()
    if view.phase == "passing":
        return (
            "Keep building your side. You may pass on a card that you have just received. "
            "What a player sends you hints at the side that they are not building."
        )
    if view.phase == "ordering":
        return (
            "Each card that you turn up is followed by a round of betting. The rest stays hidden. "
            "This cannot change your hand, only what the others fear."
        )
    return _declaring(rules, view.legal) if view.phase == "declaring" else _betting(view)


def _betting(view: TableView) -> str:
    rules, left = view.rules, len(view.rules.streets) - view.round - 1
    step = _bets(view)
    step += f" Betting rounds after this one: {left}." if left else " This is the last round."
    if view.round or rules.passes:
        return step
    return " ".join(filter(None, (step, about_goal(rules), about_low(rules), about_wilds(rules))))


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
        return f"You have no low, so you can play only for the high half. {about_low(rules)}"
    when = "Everyone says at once" if rules.declaration == Declaration.BLIND else "Say in turn"
    return (
        f"{when} which half of the pot to play for; you meet only those who choose the same. "
        f"{about_piggy(rules)}"
    )
