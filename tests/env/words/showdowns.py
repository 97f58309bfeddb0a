"""Hands of `passing` whose endings need explaining."""

from sevens_env import Action, game_rules
from sevens_env.runtime.table import Table

HIGH, LOW, BOTH = Action.HIGH, Action.LOW, Action.BOTH
ACES_KING, ACES_QUEEN = "As Ah 7c 7d Kc Qd 4h", "Ac Ad 8c 8d Qs Jh 4d"
SIX_FOUR, WILDS = "2s 3h 4c 6s Ks Kh Qc", "9c 9d 9h 9s 7h 8h Jc"
# For each seat: its cards, its declaration, and its stack.
SHOWDOWNS = {
    "kicker": [(ACES_KING, HIGH, 500), (ACES_QUEEN, HIGH, 500)],
    "all bust": [(ACES_KING, BOTH, 500), ("2s 3h 4c 5d 8s Ks Kh", BOTH, 500)],
    "piggy": [(WILDS, BOTH, 500), (SIX_FOUR, HIGH, 500)],
    "wrong side": [(ACES_KING, LOW, 500), (SIX_FOUR, HIGH, 500)],
    "side pots": [(ACES_QUEEN, HIGH, 500), (WILDS, HIGH, 8), (SIX_FOUR, LOW, 11)],
}


def played(name):
    """The finished table. Seat 0 bets whenever it may, and the others call."""
    cards, declarations, stacks = map(list, zip(*SHOWDOWNS[name], strict=True))
    rules = game_rules(num_players=len(cards), passes=[], composites=False)
    table = Table(rules, 0, {"cards": cards, "stacks": stacks, "dealer": len(cards) - 1})
    while not table.hand_is_over:
        view = table.view(table.actor)
        bet = Action.RAISE if not view.actor and Action.RAISE in view.legal else Action.CALL
        actions = {"betting": bet, "declaring": declarations[view.actor]}
        table.play(table.actor, actions.get(view.phase, view.legal[0]))
    return table
