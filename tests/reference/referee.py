"""Hands and matches, one action at a time."""

from tests.reference.games import PLAY
from tests.reference.pots import Showdown
from tests.reference.table import Table


def play_hand(table):
    """Yield every turn of a hand; return each seat's net chips."""
    for seat in table.live():
        table.pay(seat, table.rules.ante)
    hands = yield from PLAY[table.rules.game](table)
    if table.is_contested():
        showdown = Showdown(table.rules, hands, table.declared, table.events)
        won, table.pots = showdown.winnings(table.paid), showdown.pots
    else:
        table.events["walkover"] += 1
        won = [sum(table.paid) if seat in hands else 0 for seat in range(table.size)]
        table.pots = [(list(hands), dict.fromkeys(hands, sum(won)), {})]
    return [chips - paid for chips, paid in zip(won, table.paid, strict=True)]


class Referee:
    """One episode: `deal` a hand, `step` while there is a `turn`, then read `payoffs`."""

    def __init__(self, rules, dealer, stacks=None):
        self.rules, self.dealer = rules, dealer
        self.stacks = list(stacks or [rules.stack] * rules.num_players)
        self.hands_played = 0
        self.turn = self.payoffs = None

    @property
    def is_over(self):
        return self.hands_played == self.rules.hands or 0 in self.stacks

    def deal(self, cards, shared=None):
        self.table = Table(self.rules, self.stacks, self.dealer, cards, shared)
        self.payoffs = None
        self._hand = play_hand(self.table)
        self._resume(None)

    def step(self, action):
        if action not in self.turn.legal:
            raise ValueError(f"action {action} is not among {sorted(self.turn.legal)}")
        self._resume(action)

    def _resume(self, action):
        try:
            self.turn = self._hand.send(action)
        except StopIteration as end:
            self.turn, self.payoffs = None, end.value
            self.stacks = [a + b for a, b in zip(self.stacks, self.payoffs, strict=True)]
            self.dealer = (self.dealer + 1) % self.rules.num_players
            self.hands_played += 1
