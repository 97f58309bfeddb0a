"""One round of limit betting. Methods that ask a seat yield a Turn and are sent the action."""

from math import inf

from tests.reference.actions import CALL, FOLD, RAISE, Turn


class Round:
    def __init__(self, table, bet, max_wagers=inf, cap=inf):
        self.table, self.bet, self.max_wagers, self.cap = table, bet, max_wagers, cap
        self.check_raise = table.rules.check_raise
        self.put_in = [0] * table.size
        self.level = 0  # what a seat must have put in to stay
        self.full_wager = 0
        self.wagers = 0
        self.has_acted = set()
        self.acted_since_full_wager = set()
        self.checked = set()
        self.last_raiser = None

    def play(self, first):
        """Go round from `first` until nobody is due."""
        while self.table.is_contested():
            due = [seat for seat in self.table.clockwise_from(first) if self.is_due(seat)]
            if not due:
                return
            seat = due[0]
            legal = {CALL} | self.raise_if_legal(seat) | ({FOLD} if self.owed(seat) else set())
            self.act(seat, (yield Turn(seat, legal)))
            first = seat + 1

    def bring_in(self, seat, chips):
        self.level = chips
        self.table.events["short forced wager"] += self.table.stacks[seat] < chips
        self.act(seat, (yield Turn(seat, {CALL} | self.raise_if_legal(seat))))

    def open_with_full_wager(self, seat):
        self.level = self.full_wager = self.bet
        self.wagers = 1
        self.table.events["short forced wager"] += self.table.stacks[seat] < self.bet
        self.act(seat, CALL)

    def owed(self, seat):
        return self.level - self.put_in[seat]

    def is_due(self, seat):
        with_chips = self.table.with_chips()
        if seat not in with_chips:
            return False
        return self.owed(seat) > 0 or (seat not in self.has_acted and len(with_chips) > 1)

    def raise_if_legal(self, seat):
        stacks = self.table.stacks
        others = [other for other in self.table.live() if other != seat]
        obstacles = {
            "no chips to raise": stacks[seat] <= self.owed(seat),
            "capped": self.wagers >= self.max_wagers or self.level >= self.cap,
            "nobody to raise": all(stacks[other] <= self.owed(other) for other in others),
            "not reopened": seat in self.acted_since_full_wager,
            "no check-raise": seat in self.checked and not self.check_raise,
        }
        found = [obstacle for obstacle, applies in obstacles.items() if applies]
        if len(found) == 1:
            self.table.events[found[0]] += 1
        self.table.events["check-raise"] += not found and seat in self.checked
        return set() if found else {RAISE}

    def act(self, seat, action):
        if action == FOLD:
            self.table.folded.add(seat)
        elif action == CALL:
            if not self.owed(seat):
                self.checked.add(seat)
            self.put_in[seat] += self.table.pay(seat, self.owed(seat))
        else:
            self.raise_by(seat)
        self.has_acted.add(seat)
        self.acted_since_full_wager.add(seat)

    def raise_by(self, seat):
        aim = min(self.full_wager + self.bet, self.cap)
        self.put_in[seat] += self.table.pay(seat, aim - self.put_in[seat])
        self.level = self.put_in[seat]
        self.last_raiser = seat
        if 2 * (self.level - self.full_wager) >= aim - self.full_wager:
            self.table.events["short full wager"] += self.level < aim
            self.full_wager = self.level
            self.wagers += 1
            self.acted_since_full_wager = set()
