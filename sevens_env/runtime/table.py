"""One table, played a decision at a time. The PettingZoo environments are views of this."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_env.actions import NUM_ACTIONS, WAIT
from sevens_env.engine.showdown import payoff
from sevens_env.engine.state import NOBODY, TABLE
from sevens_env.errors import MAX_SEED, whole_number
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules
from sevens_env.runtime import kernels
from sevens_env.runtime.setup import apply_setup, fresh_tables, spawn_seeds
from sevens_env.runtime.states import TableStates
from sevens_env.views.hand_record import HandRecord, record_of
from sevens_env.views.table_view import TableView, table_view

Observation = dict[str, NDArray[Any]]


class Table:
    """An episode in progress. It trusts its callers to play legal actions only."""

    def __init__(
        self, rules: Rules, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> None:
        self.rules = rules
        self.layout = ObservationLayout(rules)
        self._rules = engine_rules(rules)
        self._records = fresh_tables(rules, spawn_seeds(None, 1))
        self.reset(seed, options)

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start an episode. Without a seed, the deals go on from the last seed given."""
        if seed is not None:
            seed = whole_number("seed", seed, 0, MAX_SEED)
        records = fresh_tables(self.rules, self._records["deal_seeds"] if seed is None else [seed])
        if options is not None:
            apply_setup(records[0], self.rules, options)
        self.start(records)

    def start(self, records: NDArray[np.void]) -> None:
        """Start an episode from one record that is ready for the engine to deal."""
        self._records = records
        # `hand_records` replays the episode from this record and two bytes for each decision.
        self._before_deal = records.tobytes()
        self._earlier_hands: list[bytes] = []
        self._deal()

    def _deal(self) -> None:
        self.history: list[tuple[int, int]] = []
        """This hand's decisions, as (seat, action)."""
        self._is_paid = False
        self.actor, self.legal = kernels.step_table(self._records, self._rules, 0, WAIT)

    def play(self, seat: int, action: int) -> None:
        if action != WAIT:
            self.history.append((seat, action))
        self.actor, self.legal = kernels.step_table(self._records, self._rules, seat, action)

    def give_turn(self, seat: int) -> None:
        """Let another seat open a round, as card rooms and unrecorded cards may."""
        self.record["actor"] = self.actor = seat

    @property
    def record(self) -> np.void:
        """The engine's own record, hidden cards and all."""
        record: np.void = self._records[0]
        return record

    @property
    def hand_is_over(self) -> bool:
        """Seats may still have turns in which to observe its end."""
        return self.legal == 1 << WAIT

    def payoffs(self) -> list[int]:
        """Each seat's net chips from the hand that is over."""
        return [payoff(seat) for seat in self.record["seats"][: self.rules.num_players]]

    def collect_payoffs(self) -> tuple[list[int], bool]:
        """When a hand is over, go on to the episode's next turn or to its end.

        Returns the payoffs on the way, and whether the episode ended.
        """
        totals = np.zeros(self.rules.num_players, np.int64)
        while self.hand_is_over:
            unpaid = np.zeros_like(totals) if self._is_paid else totals
            is_last, self._is_paid = kernels.hand_result(self._records, self._rules, unpaid), True
            if is_last or self.actor != NOBODY:
                return totals.tolist(), self.actor == NOBODY
            self._earlier_hands.append(bytes(chain.from_iterable(self.history)))
            self._deal()
        return totals.tolist(), False

    def hand_records(self) -> list[HandRecord]:
        """The episode's finished hands, with all cards open. They are played again to get them."""
        hands = [list(zip(hand[::2], hand[1::2], strict=True)) for hand in self._earlier_hands]
        if self.hand_is_over:
            hands.append(self.history)
        records, finished = np.frombuffer(bytearray(self._before_deal), TABLE), []
        unobserved = engine_rules(self.rules.with_options(observe_ends=False))
        for decisions in hands:
            for seat, action in [(0, WAIT), *decisions]:
                kernels.step_table(records, unobserved, seat, action)
            finished.append(record_of(records[0], self.rules, decisions))
        return finished

    def observe(self, seat: int) -> tuple[Observation, int]:
        """A seat's observation and action mask, and its legal actions again as a bit set."""
        vector = np.empty(self.layout.size, np.float32)
        mask = np.empty(NUM_ACTIONS, np.int8)
        legal = kernels.observe_seat(self._records, self._rules, 0, seat, vector, mask)
        return {"observation": vector, "action_mask": mask}, legal

    def state(self) -> NDArray[np.float32]:
        """Seat 0's observation, then every seat's hidden block."""
        hidden = TableStates(self.rules, self._records).hidden_state(0)
        return np.concatenate([self.observe(0)[0]["observation"], hidden[0]])

    def view(self, seat: int | None = None) -> TableView:
        return table_view(self.record, self.rules, seat)
