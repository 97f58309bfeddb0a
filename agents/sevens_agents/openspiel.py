"""Sevens policies in OpenSpiel, and OpenSpiel policies at a Sevens table."""

import itertools
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_env.openspiel import SevensGame, SevensState  # First, to explain a missing OpenSpiel.

# isort: split
from open_spiel.python import policy as openspiel

from sevens_agents.play.asking import Seen, ask
from sevens_agents.play.fields import PolicySpec
from sevens_agents.policy import PolicyWithMemory, declared, fresh_copy
from sevens_agents.registry import load_policy
from sevens_agents.sampling import sample_columns
from sevens_env import NUM_ACTIONS, ObservationLayout, Rules, SevensError
from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.errors import MAX_SEED, brief, whole_number
from sevens_env.observation.checks import checked_batch
from sevens_env.openspiel.game import largest_stake
from sevens_env.openspiel.observer import Knowledge, ordered_picks
from sevens_env.openspiel.past import Past
from sevens_env.openspiel.state import Decision

MAX_SAMPLES = 100_000


def to_openspiel(
    policy: PolicySpec, game: SevensGame, *, samples: int = 256, seed: int = 0
) -> "ToOpenSpiel":
    """A Sevens policy as an OpenSpiel `Policy` for every seat.

    Args:
        policy: Anything that `load_policy` takes.
        game: From `sevens_env.openspiel.load_game`.
        samples: A policy that does not declare `probabilities` is asked this many times at each
            decision, and the result's `is_exact` is False.
        seed: For those samples. The same information state always gets the same ones.
    """
    samples = whole_number("samples", samples, 1, MAX_SAMPLES)
    return ToOpenSpiel(policy, _checked(game), samples, whole_number("seed", seed, 0, MAX_SEED))


def from_openspiel(policy: Any, game: SevensGame) -> "FromOpenSpiel":
    """An OpenSpiel policy as a Sevens policy, which sees only the raw observation and the mask.

    Observations count seats from their own, so it plays as it would with the last seat dealing.

    Args:
        policy: An object with `action_probabilities(state)`. It may read the seat's information
            state, observation and legal actions, and nothing else of the state.
        game: The game that it was made for, from `sevens_env.openspiel.load_game`.

    Raises:
        SevensError: If a stack can run out, since observations then lack part of the betting.
    """
    rules = _checked(game).rules
    if not callable(getattr(policy, "action_probabilities", None)):
        raise SevensError(
            f"an OpenSpiel policy has action_probabilities(state), and {brief(policy):.60} does not"
        )
    if rules.stack <= (most := largest_stake(rules)):
        raise SevensError(
            f"stack must be over {most:,}, the most that a hand can cost, not {rules.stack:,}: "
            "an observation does not say who raised all-in, and an information state does"
        )
    return (_RecallsPicks if ordered_picks(rules) else FromOpenSpiel)(policy, game)


def _checked(game: Any) -> SevensGame:
    if not isinstance(game, SevensGame):
        raise SevensError(
            f"game must come from sevens_env.openspiel.load_game, not {brief(game):.60}"
        )
    return game


class ToOpenSpiel(openspiel.Policy):  # type: ignore[misc]
    """What `to_openspiel` returns.

    Attributes:
        is_exact: Whether its probabilities are the policy's own, and not counted from samples.
    """

    def __init__(self, policy: PolicySpec, game: SevensGame, samples: int, seed: int) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._policy = fresh_copy(load_policy(policy, game.rules))
        self._samples, self._seed = samples, seed
        self.is_exact = declared(self._policy, "probabilities") is not None

    def action_probabilities(
        self, state: SevensState, player_id: int | None = None
    ) -> dict[int, float]:
        seat = state.current_player()
        if seat < 0 or player_id not in (None, seat):
            raise SevensError("a policy has probabilities only for the seat that is to act")
        key = zlib.crc32(state.information_state_string(seat).encode())
        rng = np.random.default_rng([self._seed, key])
        earlier = self._earlier(state) if isinstance(self._policy, PolicyWithMemory) else []
        past = [*earlier, _seen(state)]
        chances = ask(self._policy, past, self._samples, rng)[0]
        if not chances.any():  # No sample played like this, so those that played otherwise count.
            past = [seen._replace(taken=None) for seen in past]
            chances = ask(self._policy, past, self._samples, rng)[0]
        return {action: float(chances[action]) for action in state.legal_actions()}

    def _earlier(self, state: SevensState) -> list[Seen]:
        """OpenSpiel asks in any order, so the seat's earlier decisions are shown again."""
        replay, earlier = self.game.new_initial_state(), []
        for action in state.history():
            if replay.current_player() == state.current_player():
                earlier.append(_seen(replay, np.array([action])))
            replay.apply_action(action)
        return earlier


def _seen(state: SevensState, taken: Ints | None = None) -> Seen:
    row, mask = state.observe(state.current_player())
    return Seen(row[None], mask[None], taken)


class FromOpenSpiel:
    """What `from_openspiel` returns. Its `probabilities` are exact."""

    has_memory = False

    def __init__(self, policy: Any, game: SevensGame) -> None:
        self._policy, self._game, self._layout = policy, game, ObservationLayout(game.rules)
        self.rules: Rules = game.rules
        self.game = self.rules.game

    def __deepcopy__(self, memo: Any) -> "FromOpenSpiel":
        """Copies share the OpenSpiel policy, which goes only by the state that it is given."""
        return type(self)(self._policy, self._game)

    def with_rules(self, rules: Rules) -> "FromOpenSpiel":
        """Itself, provided that the rules are those of its game."""
        if rules != self.rules:
            raise SevensError(f"this OpenSpiel policy is for {self.rules}, not for {rules}")
        return self

    def act(self, observation: Floats, action_mask: Masks, rng: np.random.Generator) -> Ints:
        return sample_columns(self.probabilities(observation, action_mask), rng)

    def probabilities(self, observation: Floats, action_mask: Masks) -> NDArray[np.float64]:
        rows, masks = checked_batch(observation, action_mask, self._layout)
        chances = np.zeros(masks.shape)
        for index, seat in enumerate(self._seats(rows)):
            for order, weight in self._orders(rows[index], seat).items():
                known = Knowledge(rows[index], order)
                chances[index] += weight * self._ask(seat, known, masks[index])
        return chances

    def _orders(self, row: Floats, seat: int) -> dict[tuple[int, ...], float]:
        """The chance of each order of its picks, where an information state has one."""
        return {(): 1.0}

    def _seats(self, rows: Floats) -> list[int]:
        to_dealer = self._layout.split(rows)["seat_dealer"][..., 0].argmax(axis=1)
        return list((self.rules.num_players - 1 - to_dealer).tolist())

    def _ask(self, seat: int, known: Knowledge, mask: Masks) -> NDArray[np.float64]:
        decision = Decision(self._game, seat, known, legal := mask.nonzero()[0].tolist())
        given = self._policy.action_probabilities(decision)
        chances = np.zeros(NUM_ACTIONS)
        chances[legal] = [given.get(action, 0) for action in legal]
        if not (abs(chances.sum() - 1) < 1e-3 and chances.min() >= 0):
            raise SevensError(
                f"the policy's probabilities of the legal actions {legal} must be at least 0 and "
                f"sum to 1, but are {brief(given)} at: {decision}"
            )
        return np.asarray(chances / chances.sum())


class _RecallsPicks(FromOpenSpiel):
    """Where a pass has several cards, an information state has the order of the seat's own picks.

    The observation does not, so `act` remembers it. No rival sees it and no payout depends on it,
    so `probabilities` can average over it, and describe exactly the same play without memory.
    """

    has_memory = True
    # A class that replaces `act` must declare these again.
    with_rules, probabilities = FromOpenSpiel.with_rules, FromOpenSpiel.probabilities

    def __init__(self, policy: Any, game: SevensGame) -> None:
        super().__init__(policy, game)
        self._places: list[tuple[int, int]] = []
        self._picks: dict[tuple[int, int], tuple[int, ...]] = {}

    def locate(self, tables: Ints, seats: Ints) -> None:
        self._places = list(zip(tables.tolist(), seats.tolist(), strict=True))

    def end_episodes(self, tables: Ints) -> None:
        ended = set(tables.tolist())
        self._picks = {place: each for place, each in self._picks.items() if place[0] not in ended}

    def act(self, observation: Floats, action_mask: Masks, rng: np.random.Generator) -> Ints:
        rows, masks = checked_batch(observation, action_mask, self._layout)
        places, self._places = self._places, []
        if len(places) != len(rows):
            return sample_columns(self.probabilities(rows, masks), rng)
        chances, orders = np.zeros(masks.shape), []
        for index, seat in enumerate(self._seats(rows)):
            order, past = self._picks.get(places[index], ()), Past(self._game, rows[index], seat)
            if sorted(order) != sorted(itertools.chain(*past.passed)):
                # The hand is new, or another policy played the start of it.
                weights = past.orders(self._ask_at)
                order = list(weights)[rng.choice(len(weights), p=list(weights.values()))]
            chances[index] = self._ask(seat, Knowledge(rows[index], order), masks[index])
            orders.append(order)
        actions, most = sample_columns(chances, rng), ordered_picks(self.rules)
        for place, order, action in zip(places, orders, actions.tolist(), strict=True):
            self._picks[place] = (*order, action)[:most]
        return actions

    def _orders(self, row: Floats, seat: int) -> dict[tuple[int, ...], float]:
        return Past(self._game, row, seat).orders(self._ask_at)

    def _ask_at(self, state: SevensState) -> NDArray[np.float64]:
        seat = state.current_player()
        return self._ask(seat, state.knowledge(seat), state.observe(seat)[1])
