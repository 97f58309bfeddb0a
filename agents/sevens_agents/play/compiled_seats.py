"""Plays the scripted players and small networks on inside one kernel, a table at a time.

It calls the same kernels that the policies and the tables call from Python, with batches of one
row. So a seat still sees nothing but its observation.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sevens_agents.archetypes.kernels import play_at_random, play_styles
from sevens_agents.archetypes.odds_tables import ODDS_TABLES
from sevens_agents.archetypes.opponent_model import RIVAL
from sevens_agents.archetypes.styles import STYLE
from sevens_agents.batch_checks import NO_ACTION, Kernel
from sevens_agents.neural.compiled import NETWORK, Scratch, sample_action
from sevens_agents.neural.layers import Words, joined
from sevens_agents.policy import Policy, declared
from sevens_env.arrays import Flags, Floats, Ints, Masks, Records
from sevens_env.compiled.decorators import kernel
from sevens_env.engine.dealing import GENERATOR, random_fraction
from sevens_env.engine.state import NOBODY
from sevens_env.rules.structure import MAX_SEATS
from sevens_env.runtime.common_numbers import Streams, common_fraction
from sevens_env.runtime.kernels import step_tables
from sevens_env.runtime.table_batch import Step, TableBatch


class _Scratch(NamedTuple):
    """Batches of one row."""

    uniform: Floats
    action: Ints
    rewards: Floats
    progress: Ints
    rivals: Records


class CompiledSeats:
    """Takes the turns of the policies that declare a `compiled_form`, and counts their actions."""

    def __init__(self, tables: TableBatch, policies: Sequence[Policy], action_counts: Ints) -> None:
        self._tables, self._policies, self._action_counts = tables, policies, action_counts
        makers = enumerate(declared(policy, "compiled_form") for policy in policies)
        self._makers = {index: make for index, make in makers if make}
        self._forms = {index: make(tables.rules) for index, make in self._makers.items()}
        scripted = Kernel.RANDOM, Kernel.STYLE
        self._trained = {i for i, form in self._forms.items() if form.kernel not in scripted}
        self._scratch = _Scratch(
            uniform=np.zeros(1, np.float32),
            action=np.zeros(1, np.int64),
            rewards=np.zeros((1, tables.rules.num_players), np.float32),
            progress=np.zeros(2, np.int64),
            rivals=np.zeros(MAX_SEATS, RIVAL),
        ), Scratch.empty(tables.layout.has_picks)  # fmt: skip
        self._lay_out()

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledSeats, (self._tables, self._policies, self._action_counts)

    def read_weights(self, seating: Ints) -> None:
        """Take up any change to a network in these seats, since its owner may be training it."""
        seated = self._trained.intersection(np.unique(seating).tolist()) if self._trained else ()
        now = {index: self._makers[index](self._tables.rules) for index in seated}
        if any(form.record is not self._forms[index].record for index, form in now.items()):
            self._forms |= now
            self._lay_out()

    def _lay_out(self) -> None:
        size = len(self._policies) + 1  # The last is the open seat.
        kernels, styles, networks = (np.zeros(size, kind) for kind in (np.int64, STYLE, NETWORK))
        odds, words = np.zeros(0, ODDS_TABLES), list[Words]()
        for index, form in self._forms.items():
            kernels[index] = form.kernel
            if form.kernel == Kernel.STYLE:
                styles[index], odds = form.record[0], form.numbers
            elif form.kernel == Kernel.NETWORK:
                networks[index], networks["start"][index] = form.record[0], sum(map(len, words))
                words.append(form.numbers)
        # With None, the kernel is compiled without the networks' code, and so sooner.
        players = kernels, styles, odds, networks, joined(words) if words else None
        self._players = players if kernels.any() else None

    def play_on(
        self, which: Ints, step: Step, seating: Ints, rng: np.random.Generator, streams: Streams
    ) -> None:
        """Bring `step` forward to where another seat must act, a table pauses or an episode ends.

        Each row's random numbers all follow from one that is drawn for it, or else from its
        table's stream.
        """
        if self._players:
            tables, generators = self._tables, rng.random(len(which)).view(GENERATOR)
            _play_on(
                tables.records, tables.engine_rules, tables.legal, tables.pause, which, *step,
                seating, *self._players, generators, streams, self._action_counts, *self._scratch,
            )  # fmt: skip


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
    done: Flags,
    seating: Ints,
    kernels: Ints,
    styles: Records,
    odds: Records,
    networks: Records,
    words: Words | None,
    generators: Records,
    streams: Streams,
    action_counts: Ints,
    scratch: _Scratch,
    units: Scratch,
) -> None:
    uniform, action, paid, progress = scratch[:4]
    is_worker = len(which) < 0  # A literal False would have `step_tables` compiled a second time.
    for row in range(len(which)):
        one = slice(row, row + 1)
        seen, mask = observations[one], masks[one]
        while seats[row] != NOBODY and not done[row]:
            index = seating[which[row], seats[row]]
            if kernels[index] == Kernel.NONE:
                break
            if len(streams):
                uniform[0] = common_fraction(tables[which[row]], streams[which[row]])
            else:
                uniform[0] = random_fraction(generators[row])
            if kernels[index] == Kernel.RANDOM:
                play_at_random(mask, uniform, action)
            elif kernels[index] == Kernel.STYLE:
                style = styles[index : index + 1]
                play_styles(seen, mask, uniform, rules, style, odds, scratch.rivals, action)
            elif words is not None:
                network = networks[index]
                action[0] = sample_action(words, network, seen, mask, rules, uniform[0], units)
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
