"""A person's seat at a table of policies, hand after hand."""

from collections.abc import Sequence

import numpy as np

from sevens_agents.advice.probabilities import choice_probabilities
from sevens_agents.play.evenings import EveningTables, for_an_evening
from sevens_agents.play.fields import Field
from sevens_agents.play.loop import OPEN_SEAT, GameLoop
from sevens_agents.policy import Policy
from sevens_agents.search.values import choices_at
from sevens_env import Action, Rules, SevensError, TableStates, TableView
from sevens_env.errors import MAX_SEED, whole_number
from sevens_env.runtime.kernels import Pause
from sevens_env.runtime.table_batch import TableBatch
from sevens_env.views.events import BoughtIn, Moment, action_events, deal_events
from sevens_env.views.hand_record import HandRecord, record_of
from sevens_env.views.table_view import table_view


class HumanSeat:
    """One person playing against policies. It reports only what that person's seat can see.

    Each other seat keeps the policy of `field` that is drawn for it. The deal moves left every
    hand. Stacks start afresh with each episode, which is one hand unless `rules.hands` > 1. With
    `keep_stacks` they carry over, as in an evening with rebuys, unless the rules have
    `fresh_stacks`. Either way, the policies observe the end of every hand, and keep their memory.
    """

    def __init__(
        self,
        rules: Rules,
        field: Field[Policy],
        seed: int,
        seat: int = 0,
        *,
        keep_stacks: bool = False,
    ) -> None:
        rules = rules.with_options(observe_ends=False)  # The person needs no turn for that.
        self.rules, self.seat = rules, whole_number("seat", seat, 0, rules.num_players - 1)
        self._table = TableBatch(rules, 1, pause=Pause.AFTER_HAND)
        self._table.reset(np.array([whole_number("seed", seed, 0, MAX_SEED)], np.uint64))
        self._rng = np.random.default_rng(seed)
        seating = field.seating(self._rng, 1, rules.num_players, self.seat)
        policies, places = field.distinct()
        self._loop = GameLoop(self._table, [*map(for_an_evening, policies)], places[seating])
        self.opponents = {s: int(n) for s, n in enumerate(seating[0]) if n != OPEN_SEAT}
        """For each other seat, its policy's place in the field."""
        carries = keep_stacks and not rules.fresh_stacks
        self._evening = EveningTables(rules, 1, rebuys=True) if carries else None
        self._rebuys: list[BoughtIn] = []
        self._history: list[tuple[int, int]] = []
        self._earlier: list[TableStates] = []
        """The table at each of the person's decisions so far in this episode."""
        self.episode_is_over = False
        self.hands: list[HandRecord] = []
        """The finished hands, with all cards open."""

    @property
    def net_chips(self) -> int:
        return sum(hand.payoffs[self.seat] for hand in self.hands)

    @property
    def hand_is_over(self) -> bool:
        return self.view().phase == "over"

    def view(self, picks: Sequence[int] = ()) -> TableView:
        """The table now, or as it would be after some picks that leave more to make."""
        states = self._states()
        if picks and len(picks) >= self.view().picks_left:
            raise SevensError("that leaves nothing to choose")
        return self._view(states.after([picks]) if picks else states)

    def hint(self, policy: Policy) -> dict[tuple[int, ...], float]:
        """How often a policy in this seat would make each choice, the likeliest first."""
        table, rng = self._states(), np.random.default_rng(0)
        choices = choices_at(table)
        chances = choice_probabilities(policy, table, choices, rng, self._earlier).tolist()
        return dict(sorted(zip(choices, chances, strict=True), key=lambda pair: -pair[1]))

    def deal(self) -> list[Moment]:
        """Start a hand and play up to the person's turn. Returns what they saw happen."""
        return self._all_or_nothing([Action.WAIT])

    def play(self, actions: Sequence[int]) -> list[Moment]:
        """Play one action or several picks, then up to the person's next turn, as `deal` does."""
        view = self.view()
        if len(actions) > (view.picks_left or 1):
            raise SevensError(f"{len(actions)} actions are more than this turn takes")
        if len(set(actions) & set(view.legal)) < len(actions):
            raise SevensError(f"the actions must be different ones of {view.legal}, not {actions}")
        return self._all_or_nothing(actions)

    def _all_or_nothing(self, actions: Sequence[int]) -> list[Moment]:
        """An opponent that fails must not leave the table stuck at its turn."""
        table, was_over = self._table, self.episode_is_over
        saved = self._states().records, table.legal.copy(), [*self._history], [*self._earlier]
        try:
            return [moment for action in actions for moment in self._play_on(action)]
        except Exception:
            table.records, table.legal, self._history, self._earlier = saved
            self.episode_is_over = was_over
            raise

    def _play_on(self, action: int) -> list[Moment]:
        if action == Action.WAIT:
            self._prepare_hand()
        else:
            self._earlier.append(self._states())
        moments, before = [], None if action == Action.WAIT else self.view()
        for turn in self._loop.turns(self._rng, actions=np.array([action], np.int64)):
            after, self.episode_is_over = self.view(), bool(turn.step.done[0])
            if before is None:
                moments.append(Moment((*self._rebuys, *deal_events(after)), after))
            else:
                self._history.append((int(turn.seats[0]), int(turn.actions[0])))
                moments.append(Moment(action_events(before, *self._history[-1], after), after))
            before = after
        if self.hand_is_over:
            self._loop.show_ends(self._table.all_tables)
            self.hands.append(hand := record_of(self._table.records[0], self.rules, self._history))
            if self._evening:
                (is_broke,) = self._evening.settle(np.array(hand.payoffs))
                self._rebuys = [BoughtIn(int(n), self.rules.stack) for n in is_broke.nonzero()[0]]
        return [moment for moment in moments if moment.events]

    def _prepare_hand(self) -> None:
        self._history = []
        if self.episode_is_over:
            last, self._earlier = self._table.records, []
            dealer = (last["dealer"] + 1) % self.rules.num_players
            stacks = self._evening and self._evening.table_stakes
            self._table.reset(last["deal_seeds"], dealer, stacks)

    def _states(self) -> TableStates:
        return TableStates(self.rules, self._table.records)[:]

    def _view(self, states: TableStates) -> TableView:
        return table_view(states.records[0], self.rules, self.seat)
