"""The hand so far, rebuilt from one raw observation, so that nothing hidden can be in it.

An observation has each seat's chips and wagers by round. The engine puts them back in order, at a
table where the observer is seat 0 and stand-ins replace the cards that it cannot see.
"""

import functools
import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sevens_env.actions import BOTH, CALL, FOLD, HIGH, LOW, NUM_ACTIONS, RAISE, WAIT
from sevens_env.arrays import Floats, Ints
from sevens_env.cards import NO_CARD, NUM_CARDS, card_name
from sevens_env.engine.betting import raise_target
from sevens_env.engine.state import ALL_WAGERS, Phase
from sevens_env.errors import SevensError
from sevens_env.observation import fields as f
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rules.options import MAX_CHIPS, Rules
from sevens_env.rules.records import engine_rules
from sevens_env.rules.structure import MAX_SEATS, Declaration
from sevens_env.runtime import kernels
from sevens_env.runtime.setup import arrange_table, fresh_tables
from sevens_env.views.events import Event, action_events, deal_events
from sevens_env.views.table_view import TableView, table_view

layout_of = functools.lru_cache(maxsize=64)(ObservationLayout)

_ROUNDING = 1e-6
"""An observation is in float32, which rounds amounts of several millions."""
_MOST_TRIES = 1000
_DECLARATIONS = (WAIT, LOW, HIGH, BOTH)


class ObservedHand(NamedTuple):
    """A hand as seat 0 sees it."""

    events: tuple[Event, ...]
    """Without the passes and the order, which the view has. The deal is of the cards now held."""
    view: TableView
    is_certain: bool
    """False if other bets lead to the same observation: an all-in for under half a raise that is
    raised again costs what two calls do."""


def observed_hand(observation: Floats, rules: Rules) -> ObservedHand:
    """Raises `SevensError` if the hand is over, or none under these rules gives the observation."""
    seen, starts, found = _Seen(observation, rules), [list[int]()], list[_Replay]()
    if seen.phase == Phase.OVER:
        raise SevensError("the hand is over, so there is nothing to ask")
    for _ in range(_MOST_TRIES):
        replay = _Replay(seen)
        starts += replay.bet(starts.pop())
        replay.declare()
        found += [replay] * replay.fits(observation)
        if not starts or found[1:]:
            break
    if not found:
        raise SevensError(f"this observation cannot come from {rules}: give the table's own rules")
    return ObservedHand(tuple(found[0].events), found[0].view(), not (starts or found[1:]))


class _Seen:
    """An observation in chips and card numbers."""

    def __init__(self, observation: Floats, rules: Rules) -> None:
        self.rules, fields = rules, layout_of(rules).split(observation.astype(np.float64))

        def by_seat(name: str, scale: int = 1) -> Ints:
            values = fields[f"seat_{name}"][: rules.num_players] * scale
            return np.asarray(values.clip(0, MAX_SEATS * MAX_CHIPS).round(), np.int64)

        def cards(name: str) -> Ints:
            codes = np.clip(fields.get(name, 0), 0, 1) * NUM_CARDS
            return np.asarray(codes.round() - 1, np.int64)

        self.phase, self.round = int(fields["phase"].argmax()), int(fields["round"].argmax())
        self.actor = round(fields["actor"][0] * f.SEAT_SCALE) - 1
        self.hands_left = round(1 / np.clip(fields["hands_left"][0], 1 / rules.hands, 1))
        self.live, self.dealer = by_seat("live")[:, 0], int(by_seat("dealer").argmax())
        self.declared = (by_seat("going_low") + 2 * by_seat("going_high"))[:, 0] % 4
        unit = rules.largest_bet
        self.bets, self.wagers = by_seat("bets", unit), by_seat("wagers", ALL_WAGERS)
        stacks = by_seat("stack", unit * f.STACK_BETS) + by_seat("staked", unit * f.POT_BETS)
        self.stacks = np.where(np.isclose(stacks, rules.stack, _ROUNDING), rules.stack, stacks)[
            :, 0
        ]

        self.sent, self.received, (self.shared,) = map(cards, ("sent", "received", "shared"))
        self.cards = cards("seat_cards")[: rules.num_players, : rules.hand_size].tolist()
        self.picks = [card for card in self.cards[0] if card != NO_CARD]
        if self.phase == Phase.PASSING:
            self.picks = np.flatnonzero(fields.get("picked", ())).tolist()
        if self.phase < Phase.BETTING:
            held = np.flatnonzero(fields["hand"]).tolist()
            self.cards[0] = list(dict.fromkeys(self.picks + held))


class _Replay:
    """A table that starts at the first bet, or else at the observer's next pick."""

    def __init__(self, seen: _Seen) -> None:
        self._seen, rules = seen, seen.rules
        self._records = fresh_tables(rules, [0], seen.dealer, seen.stacks)
        self._table, self._game = self._records[0], engine_rules(rules)
        (shared,), *hands = (
            [None if card == NO_CARD else card_name(card) for card in cards]
            for cards in ([seen.shared], *seen.cards)
        )
        arrange_table(self._table, rules, {"cards": hands, "shared": shared})

        # Each seat is dealt the cards that it holds now, so the passes that are over are skipped.
        self._game["num_passes"] *= seen.phase == Phase.PASSING
        self._play(0, WAIT)
        if self._table["phase"] == Phase.PASSING:
            self._table["round"] = min(seen.round, len(rules.passes) - 1)
        seats = self._table["seats"]
        self._table["hand_number"] = rules.hands - seen.hands_left
        seats["sent"][0], seats["received"][0] = seen.sent, seen.received

        for card in seen.picks if seen.phase < Phase.BETTING else ():
            if self._table["to_act"] & 1 and self._table["phase"] < Phase.BETTING:
                self._play(0, card)
        for seat in range(rules.num_players) if seen.phase >= Phase.BETTING else ():
            for card in seats["deal"][seat, : rules.reveal_rounds].tolist():
                self._play(seat, card)
        self._view = self.view()
        self.events: list[Event] = list(deal_events(self._view))

    def view(self) -> TableView:
        return table_view(self._table, self._seen.rules, 0)

    def bet(self, start: list[int]) -> list[list[int]]:
        """Make these bets, and go on to the present. Returns the starts of other ways to it."""
        played, others, seen = list[int](), [], self._seen
        while self._view.phase == "betting":
            round_ = self._view.round
            is_now = (seen.phase, seen.round, seen.actor) == (Phase.BETTING, round_, self._actor)
            if is_now and self._has_paid(round_):
                break
            action, *rest = start[len(played) :][:1] or self._possible_bets()
            others += [[*played, other] for other in rest]
            played.append(action)
            self._tell(self._actor, action)
            if self._view.round > round_ and not self._has_paid(round_):
                break  # A wrong guess must not breed more in later rounds.
        return others

    def declare(self) -> None:
        is_blind = self._seen.rules.declaration == Declaration.BLIND
        while self._view.phase == "declaring":
            seat = 0 if is_blind else self._actor
            if self._view.seats[seat].declared or not self._seen.declared[seat]:
                return
            self._tell(seat, _DECLARATIONS[self._seen.declared[seat]])

    def fits(self, observation: Floats) -> bool:
        again, mask = np.empty_like(observation), np.empty(NUM_ACTIONS, np.int8)
        kernels.observe_seat(self._records, self._game, 0, 0, again, mask)
        return bool(np.allclose(again, observation, 10 * _ROUNDING, 4 * _ROUNDING))

    def _has_paid(self, round_: int) -> bool:
        """Whether each seat has put in what the observation says for this round."""
        seen, seats = self._seen, self._table["seats"][: len(self._seen.bets)]
        errors = abs(seats["bets"][:, round_] - seen.bets[:, round_])
        return bool((errors <= _ROUNDING * seats["staked"]).all())

    def _possible_bets(self) -> list[int]:
        seen, view, index = self._seen, self._view, self._actor
        seat, may_raise = view.seats[index], self._legal >> RAISE & 1
        if seen.wagers[index, view.round] & ALL_WAGERS >> self._table["num_wagers"] + 1:
            return [RAISE if may_raise else CALL]
        total = seen.bets[index, view.round]
        if self._legal >> FOLD & 1 and math.isclose(total, seat.bet, rel_tol=_ROUNDING):
            return [FOLD]
        # An all-in for under half a raise is no wager, so only its chips tell of it.
        goes_all_in = seat.bet + seat.stack - total <= _ROUNDING * (seat.stack + seat.staked)
        if may_raise and goes_all_in and total < raise_target(self._table, self._game[0]):
            return [CALL, RAISE]
        return [CALL]

    def _play(self, seat: int, action: int) -> None:
        self._actor, self._legal = kernels.step_table(self._records, self._game, seat, action)

    def _tell(self, index: int, action: int) -> None:
        before, table = self._view, self._table
        self._play(index, action)
        if table["phase"] == Phase.BETTING and table["round"] == before.round:
            # Only what prices a bet is kept up. Whole views would take three times as long.
            seat, seats = table["seats"][index], [*before.seats]
            stack, staked, bet = map(
                int, (seat["stack"], seat["staked"], seat["bets"][before.round])
            )
            seats[index] = replace(seats[index], stack=stack, staked=staked, bet=bet)
            self._view = replace(before, seats=tuple(seats), level=int(table["level"]))
        else:
            self._view = self.view()
        self.events += action_events(before, index, action, self._view)
