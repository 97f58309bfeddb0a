"""Plays the scripted players and small networks on inside one kernel, a table at a time.

It calls the same kernels that the policies and the tables call from Python, with batches of one
row. So a seat still sees nothing but its observation.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from sevens_agents.archetypes.kernels import play_at_random, play_styles
from sevens_agents.archetypes.odds_tables import ODDS_TABLES
from sevens_agents.archetypes.opponent_model import RIVAL
from sevens_agents.archetypes.policy import ScriptedPolicy
from sevens_agents.archetypes.styles import STYLE
from sevens_agents.batch_checks import NO_ACTION, is_stateless
from sevens_agents.neural import sparse_network as sparse
from sevens_agents.neural.cardwise_encoder import encode
from sevens_agents.neural.cardwise_fields import CARD_SIZE, CARD_SLOTS, CONTEXT_SIZE
from sevens_agents.neural.seatwise import compiled as seatwise
from sevens_agents.policy import Policy
from sevens_env import Action, Rules
from sevens_env.arrays import Floats, Ints, Masks, Records
from sevens_env.compiled.decorators import Record, compiled, kernel
from sevens_env.engine.dealing import random_fraction
from sevens_env.engine.state import NOBODY
from sevens_env.rules.structure import MAX_SEATS
from sevens_env.runtime.common_numbers import NO_STREAMS, Streams, common_fraction
from sevens_env.runtime.kernels import step_tables
from sevens_env.runtime.table_batch import Step, TableBatch


class _Kind(IntEnum):
    PYTHON = 0
    RANDOM = 1
    STYLE = 2
    CARDWISE = 3
    SEATWISE = 4


_PLAYER = np.dtype([(name, np.int64) for name in ("kind", "start", "width", "depth")])
_GENERATOR = np.dtype([("rng_state", np.uint64)])


class _Scratch(NamedTuple):
    """Batches of one row."""

    uniform: Floats
    action: Ints
    rewards: Floats
    progress: Ints
    rivals: Records
    context: Floats
    cards: Floats
    actions: Ints
    summary: Floats
    log_probability: Floats


class CompiledSeats:
    """Takes the turns of every policy that it can, and adds them to `action_counts`."""

    def __init__(self, tables: TableBatch, policies: Sequence[Policy], action_counts: Ints) -> None:
        self._tables, self._policies, self._action_counts = tables, policies, action_counts
        self._players = np.zeros(len(policies) + 1, _PLAYER)  # The last is the open seat.
        self._styles, self._odds = np.zeros(len(policies), STYLE), np.zeros(0, ODDS_TABLES)
        self._trained: dict[int, Any] = {}
        for index, policy in enumerate(policies):
            if not _is_unchanged(policy, tables.rules):
                continue
            if isinstance(policy, ScriptedPolicy) and policy.style is None:
                self._players["kind"][index] = _Kind.RANDOM
            elif isinstance(policy, ScriptedPolicy):
                self._players["kind"][index] = _Kind.STYLE
                _, (self._styles[index],), self._odds = policy._records
            elif hasattr(policy, "network"):  # By name, since the class needs PyTorch.
                self._trained[index] = policy
        self._pack_weights()

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledSeats, (self._tables, self._policies, self._action_counts)

    def read_weights(self, seating: Ints) -> None:
        """Take up any change to a network in these seats, since its owner may be training it."""
        for index in self._trained.keys() & np.unique(seating).tolist() if self._trained else ():
            now, packed = self._trained[index].network.sparse_parameters(), self._packed_from[index]
            if len(now) != len(packed) or not all(map(np.array_equal, now, packed)):
                self._pack_weights()

    def _pack_weights(self) -> None:
        self._packed_from: dict[int, list[Floats]] = {}
        cardwise: list[Floats] = []
        valuing: list[list[Floats]] = []
        start = 0
        for index, policy in self._trained.items():
            parameters = list(map(np.copy, policy.network.sparse_parameters()))
            self._packed_from[index], self._players[index] = parameters, 0
            if parameters and policy.network.architecture == "seatwise":
                self._players[index] = _Kind.SEATWISE, len(valuing), 0, 0
                valuing.append(parameters)
            elif parameters:
                width, depth = sparse.shape_of(parameters)
                self._players[index] = _Kind.CARDWISE, start, width, depth
                cardwise += parameters
                start += sparse.packed_rows(width, depth)
        # With None, the kernel is compiled without their code, and so sooner.
        self._weights = sparse.pack(cardwise), seatwise.Networks.of(valuing) if valuing else None
        self._scratch = _new_scratch(self._tables) if self._players["kind"].any() else None

    def play_on(
        self,
        which: Ints,
        step: Step,
        seating: Ints,
        rng: np.random.Generator,
        streams: Streams = NO_STREAMS,
    ) -> None:
        """Bring `step` forward to where another seat must act, a table pauses or an episode ends.

        Each row's random numbers all follow from one that is drawn for it, or else from its
        table's stream.
        """
        if self._scratch:
            tables, generators = self._tables, rng.random(len(which)).view(_GENERATOR)
            players = self._players, self._styles, self._odds, *self._weights
            _play_on(
                tables.records, tables.engine_rules, tables.legal, tables.pause, which, *step,
                seating, *players, generators, streams, self._action_counts, *self._scratch,
            )  # fmt: skip


def _is_unchanged(policy: Policy, rules: Rules) -> bool:
    """Whether it is one of ours, as we made it, and for these very rules."""
    return is_stateless(policy) and policy.rules == rules and "act" not in vars(policy)


def _new_scratch(tables: TableBatch) -> tuple[_Scratch, sparse.Scratch, seatwise.Scratch]:
    slots = CARD_SLOTS if tables.layout.has_picks else 0
    return (
        _Scratch(
            uniform=np.zeros(1, np.float32),
            action=np.zeros(1, np.int64),
            rewards=np.zeros((1, tables.rules.num_players), np.float32),
            progress=np.zeros(2, np.int64),
            rivals=np.zeros(MAX_SEATS, RIVAL),
            context=np.zeros((1, CONTEXT_SIZE), np.float32),
            cards=np.zeros((1, slots, CARD_SIZE), np.float32),
            actions=np.zeros((1, slots + len(Action)), np.int64),
            summary=np.zeros((1, sparse.MAX_WIDTH), np.float32),
            log_probability=np.zeros(1, np.float32),
        ),
        sparse.Scratch.empty(),
        seatwise.Scratch.empty(),
    )


@kernel
def _play_on(
    tables: Records,
    rules: Records,
    legal: Ints,
    pause: int,
    which: Ints,
    observations: Floats,
    masks: Masks,
    seats: Ints,
    rewards: Floats,
    done: np.typing.NDArray[np.bool_],
    seating: Ints,
    players: Records,
    styles: Records,
    odds: Records,
    weights: Floats,
    networks: seatwise.Networks | None,
    generators: Records,
    streams: Streams,
    action_counts: Ints,
    scratch: _Scratch,
    layers: sparse.Scratch,
    units: seatwise.Scratch,
) -> None:
    uniform, action, paid, progress = scratch[:4]
    is_worker = len(which) < 0  # A literal False would have `step_tables` compiled a second time.
    for row in range(len(which)):
        one = slice(row, row + 1)
        seen, mask = observations[one], masks[one]
        while seats[row] != NOBODY and not done[row]:
            index = seating[which[row], seats[row]]
            player = players[index]
            if player["kind"] == _Kind.PYTHON:
                break
            if len(streams):
                uniform[0] = common_fraction(tables[which[row]], streams[which[row]])
            else:
                uniform[0] = random_fraction(generators[row])
            if player["kind"] == _Kind.RANDOM:
                play_at_random(mask, uniform, action)
            elif player["kind"] == _Kind.STYLE:
                style = styles[index : index + 1]
                play_styles(seen, mask, uniform, rules, style, odds, scratch.rivals, action)
            elif player["kind"] == _Kind.CARDWISE:
                action[0] = _cardwise_action(seen, mask, rules, player, weights, scratch, layers)
            elif networks is not None:
                action[0] = seatwise.sample_action(
                    networks, player["start"], seen, mask, rules, uniform[0], units
                )
            if action[0] == NO_ACTION or not mask[0, action[0]]:
                break  # The policy's own `act` gets this turn, and says what is wrong.
            action_counts[index, action[0]] += 1
            progress[0] = progress[1] = 0
            step_tables(
                tables, rules, which[one], action, pause,
                seen, mask, seats[one], paid, done[one], legal, progress, is_worker,
            )  # fmt: skip
            for seat in range(rewards.shape[1]):
                rewards[row, seat] += paid[0, seat]


@compiled
def _cardwise_action(
    observation: Floats,
    mask: Masks,
    rules: Records,
    player: Record,
    weights: Floats,
    scratch: _Scratch,
    layers: sparse.Scratch,
) -> int:
    context, cards, actions, choice = (
        scratch.context,
        scratch.cards,
        scratch.actions,
        scratch.action,
    )
    encode(observation, mask, rules, context, cards, actions)
    sparse.sample_choices(
        weights[player["start"] :], player["width"], player["depth"], context, cards, actions,
        scratch.uniform, layers, scratch.summary, choice, scratch.log_probability,
    )  # fmt: skip
    return NO_ACTION if choice[0] == sparse.NO_CHOICE else int(actions[0, choice[0]])
