"""The showdown: pot layers, declarations, splits and ties."""

from tests.reference.actions import BOTH, HIGH, LOW
from tests.reference.hands import best_high, best_low
from tests.reference.odd_chips import in_line


def layers(paid, live):
    """(chips, contenders) for each distinct total among the live seats."""
    floor = 0
    for top in sorted({paid[seat] for seat in live}):
        chips = sum(min(total, top) - min(total, floor) for total in paid)
        yield chips, [seat for seat in live if paid[seat] >= top]
        floor = top


def low_share(chips, rules):
    if rules.game == "passing" and chips % 5 == 0:
        return chips // 10 * 5
    return chips // 2


class Showdown:
    """Settles one hand. `hands` maps the live seats, from the dealer's left, to their cards."""

    def __init__(self, rules, hands, declared, events):
        self.rules, self.hands, self.declared, self.events = rules, hands, declared, events
        self.high = {seat: best_high(cards, rules) for seat, cards in hands.items()}
        self.low = {seat: best_low(cards, rules) for seat, cards in hands.items()}

    def winnings(self, paid):
        won = [0] * len(paid)
        self.pots = []  # (players, chips by high winner, chips by low winner)
        pots = list(layers(paid, list(self.hands)))
        self.events["showdown"] += 1
        self.events["side pot"] += sum(len(seats) > 1 for _, seats in pots[1:])
        for chips, seats in pots:
            highs, lows = self.claimants(seats)
            for_low = low_share(chips, self.rules) if highs and lows else chips if lows else 0
            self.events["split pot"] += bool(highs and lows and len(seats) > 1)
            high = self.award(chips - for_low, "high", highs)
            low = self.award(for_low, "low", lows)
            self.pots.append((sorted(seats), high, low))
            for seat, share in (*high.items(), *low.items()):
                won[seat] += share
        return won

    def claimants(self, seats):
        """The seats that contest the high and the low of one layer."""
        if self.declared:
            standing = [seat for seat in seats if not self.busts(seat, seats)]
            self.events["piggy bust"] += len(seats) - len(standing)
            if standing:
                self.events["piggy win"] += len(seats) > 1 and any(
                    self.declared[seat] == BOTH for seat in standing
                )
                return self.declaring(HIGH, standing), self.declaring(LOW, standing)
            self.events["all bust"] += 1
        return seats, [seat for seat in seats if self.low[seat] is not None]

    def declaring(self, side, seats):
        return [seat for seat in seats if self.declared[seat] in (side, BOTH)]

    def busts(self, seat, seats):
        others = [other for other in seats if other != seat]
        if self.declared[seat] == BOTH and self.rules.piggy_survives_ties:
            best_high = max(self.high[other] for other in self.declaring(HIGH, seats))
            best_low = min(self.low[other] for other in self.declaring(LOW, seats))
            survives = (self.high[seat], self.low[seat]) == (best_high, best_low)
            self.events["tied piggy"] += survives and self.is_matched(seat, others)
            return not survives
        return self.declared[seat] == BOTH and self.is_matched(seat, others)

    def is_matched(self, seat, others):
        return any(
            self.high[other] >= self.high[seat] for other in self.declaring(HIGH, others)
        ) or any(self.low[other] <= self.low[seat] for other in self.declaring(LOW, others))

    def award(self, chips, side, claimants):
        if not claimants:
            return {}
        values, best = (self.high, max) if side == "high" else (self.low, min)
        value = best(values[seat] for seat in claimants)
        tied = [seat for seat in claimants if values[seat] == value]
        share, spare = divmod(chips, len(tied))
        self.events[f"{side} tie"] += len(tied) > 1
        self.events[f"{side} odd chip"] += spare > 0
        order = in_line(tied, side, value, self.hands, self.rules)
        return {seat: share + (place < spare) for place, seat in enumerate(order)}
