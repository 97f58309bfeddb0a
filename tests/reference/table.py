"""Seats, chips and cards during one hand."""

from collections import Counter


class Table:
    """`cards[seat]` lists what that seat will be dealt, in order, for as long as it stays in.

    `events` counts the rare things that happened, so that a test can prove it reached them.
    """

    def __init__(self, rules, stacks, dealer, cards, shared=None):
        self.rules, self.dealer, self.cards, self.shared = rules, dealer, cards, shared
        self.size = len(stacks)
        self.stacks = list(stacks)
        self.paid = [0] * self.size
        self.folded = set()
        self.held = [[] for _ in stacks]
        self.declared = {}
        self.events = Counter()

    def clockwise_from(self, first):
        return [(first + step) % self.size for step in range(self.size)]

    def live(self):
        """The seats still in the hand, from the dealer's left."""
        return [seat for seat in self.clockwise_from(self.dealer + 1) if seat not in self.folded]

    def with_chips(self):
        return [seat for seat in self.live() if self.stacks[seat]]

    def is_contested(self):
        return len(self.live()) > 1

    def pay(self, seat, chips):
        """Move chips to the pot, all-in if short; return how many went."""
        chips = min(chips, self.stacks[seat])
        self.stacks[seat] -= chips
        self.paid[seat] += chips
        return chips

    def deal(self, count=1):
        for seat in self.live():
            for _ in range(count):
                card = self.cards[seat][len(self.held[seat])]
                if card not in self.rules.cards:
                    raise ValueError(f"card {card} is not in the deck")
                self.held[seat].append(card)

    def undealt(self):
        return len(self.rules.cards) - sum(map(len, self.held))
