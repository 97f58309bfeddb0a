"""Plays the scripted players and small networks on inside one kernel, a table at a time.

It calls the same kernels that the policies and the tables call from Python, with batches of one
row. So a seat still sees nothing but its observation.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sevens_agents.archetypes.kernels import play_at_random, play_styles
from sevens_agents.archetypes.odds_tables import ODDS_TABLES
from sevens_agents.archetypes.opponent_model import RIVAL
from sevens_agents.archetypes.styles import STYLE
from sevens_agents.batch_checks import NO_ACTION, Kernel
from sevens_agents.neural.compiled import NETWORK, SCRATCH, sample_action
from sevens_agents.neural.layers import Words, joined
from sevens_agents.policy import Policy, declared
from sevens_env.actions import FOLD, RAISE, WAIT
from sevens_env.arrays import Flags, Floats, Ints, Masks, Records, aligned_zeros
from sevens_env.compiled.atomics import fetch_and_add
from sevens_env.compiled.decorators import Record, compiled, kernel
from sevens_env.engine.dealing import GENERATOR, mix_bits, random_fraction
from sevens_env.engine.state import NOBODY
from sevens_env.observation.keys import observation_key
from sevens_env.rules.structure import MAX_SEATS
from sevens_env.runtime.common_numbers import Streams, common_fraction
from sevens_env.runtime.kernels import step_tables
from sevens_env.runtime.table_batch import Step, TableBatch
from sevens_env.runtime.thread_pool import JOINED, claim, finish, wait_for_all

_ROWS_PER_CLAIM = 56
"""Enough that the replays of a deal seldom fall to different threads."""
_RECENT_DECISIONS, _ACTION_BITS = 1 << 15, np.uint64(63)
_WORKSPACE = np.dtype(
    [
        ("network", SCRATCH),
        ("recent", np.uint64, _RECENT_DECISIONS),  # Each is a decision's key, and its action.
        # Batches of one row:
        ("action", np.int64, (1,)),  # NumPy 1 reads a bare 1 as a scalar.
        ("progress", np.int64, 2),
        ("uniform", np.float32, (1,)),
        ("rewards", np.float32, (1, MAX_SEATS)),
        ("rivals", RIVAL, MAX_SEATS),
    ],
    align=True,
)


class CompiledSeats:
    """Takes the turns of the policies that declare a `compiled_form`, on the tables' threads.

    It counts their actions in `action_counts`, by thread, policy and action.
    """

    def __init__(self, tables: TableBatch, policies: Sequence[Policy], action_counts: Ints) -> None:
        self._tables, self._policies, self._action_counts = tables, policies, action_counts
        makers = enumerate(declared(policy, "compiled_form") for policy in policies)
        self._makers = {index: make for index, make in makers if make}
        self._forms = {index: make(tables.rules) for index, make in self._makers.items()}
        scripted = Kernel.RANDOM, Kernel.STYLE
        self._trained = {i for i, form in self._forms.items() if form.kernel not in scripted}
        self._turn = 0
        self._lay_out()

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledSeats, (self._tables, self._policies, self._action_counts)

    def read_weights(self, seating: Ints, in_turn: bool) -> None:
        """Take up any change to a network in these seats, since its owner may be training it.

        To compare all of a network's weights takes a millisecond. `in_turn` does that for one
        network in each call, and gives the others only the quick test.
        """
        seated = (
            [i for i in np.unique(seating).tolist() if i in self._trained] if self._trained else []
        )
        if in_turn and seated:
            self._turn = next((index for index in seated if index > self._turn), seated[0])
            seated = [i for i in seated if i == self._turn or self._forms[i].has_changed()]
        before = self._forms
        self._forms = before | {index: self._makers[index](self._tables.rules) for index in seated}
        if any(self._forms[index].record is not before[index].record for index in seated):
            self._lay_out()

    def _lay_out(self) -> None:
        forms, size, self._first_parts = dict(self._forms), len(self._policies), {}
        for index, form in self._forms.items():
            if form.parts:
                forms |= dict(enumerate(form.parts, start=size))
                self._first_parts[index], size = size, size + len(form.parts)
        size += 1  # The last is the open seat.
        kernels, styles, networks = (np.zeros(size, kind) for kind in (np.int64, STYLE, NETWORK))
        odds, words = np.zeros(0, ODDS_TABLES), list[Words]()
        for index, form in forms.items():
            kernels[index] = form.kernel
            if form.kernel == Kernel.STYLE:
                styles[index], odds = form.record[0], form.numbers
            elif form.kernel == Kernel.NETWORK:
                networks[index], networks["start"][index] = form.record[0], sum(map(len, words))
                words.append(form.numbers)
        # With None, the kernel is compiled without the networks' code, and so sooner.
        players = kernels, styles, odds, networks, joined(words) if words else None
        self._players = players if kernels.any() else None
        self._workspaces = aligned_zeros(
            (self._tables.pool.size if kernels.any() else 0,), _WORKSPACE
        )

    def play_on(
        self, which: Ints, step: Step, seating: Ints, rng: np.random.Generator, streams: Streams
    ) -> None:
        """Bring `step` forward to where another seat must act, a table pauses or an episode ends.

        Each row's random numbers all follow from one that is drawn for it, or else from its
        table's stream.
        """
        if self._players:
            tables, generators = self._tables, rng.random(len(which)).view(GENERATOR)
            stand_ins = seating[which]
            for index, first in self._first_parts.items():
                rows, seats = (seating[which] == index).nonzero()
                stand_ins[rows, seats] = first + self._forms[index].part_for(which[rows], seats)
            tables.pool.run(
                _play_on, tables.records, tables.engine_rules, tables.legal, tables.pause, which,
                *step, seating, stand_ins, *self._players, generators, streams,
                self._action_counts, self._workspaces, np.zeros(3, np.int64),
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
    stand_ins: Ints,
    kernels: Ints,
    styles: Records,
    odds: Records,
    networks: Records,
    words: Words | None,
    generators: Records,
    streams: Streams,
    action_counts: Ints,
    workspaces: Records,
    progress: Ints,
    is_worker: bool,
) -> None:
    thread = fetch_and_add(progress, JOINED, 1)
    own, counts = workspaces[thread], action_counts[thread]
    uniform, action, paid = own["uniform"][:], own["action"][:], own["rewards"][:]
    alone = len(which) < 0  # A literal False would have `step_tables` compiled a second time.
    first, end = claim(progress, _ROWS_PER_CLAIM, len(which))
    while first < end:
        for row in range(first, end):
            one = slice(row, row + 1)
            seen, mask = observations[one], masks[one]
            while seats[row] != NOBODY and not done[row]:
                seated = seating[which[row], seats[row]]
                index = seated if mask[0, WAIT] else stand_ins[row, seats[row]]
                if kernels[index] == Kernel.NONE:
                    break
                if len(streams):
                    uniform[0] = common_fraction(tables[which[row]], streams[which[row]])
                else:
                    uniform[0] = random_fraction(generators[row])
                if mask[0, WAIT]:  # It has no memory, and so no use for the end of a hand.
                    action[0] = WAIT
                elif kernels[index] == Kernel.RANDOM:
                    play_at_random(mask, uniform, action)
                elif kernels[index] == Kernel.STYLE:
                    style, rivals = styles[index : index + 1], own["rivals"][:]
                    play_styles(seen, mask, uniform, rules, style, odds, rivals, action)
                elif words is not None:
                    may_repeat = len(streams) > 0
                    action[0] = _ask(words, networks[index], seen, mask, rules, own, may_repeat)
                if action[0] == NO_ACTION or not mask[0, action[0]]:
                    break  # The policy's own `act` gets this turn, and says what is wrong.
                counts[seated, action[0]] += 1
                own["progress"][0] = own["progress"][1] = 0
                step_tables(
                    tables, rules, which[one], action, pause,
                    seen, mask, seats[one], paid, done[one], legal, own["progress"][:], alone,
                )  # fmt: skip
                for seat in range(rewards.shape[1]):
                    rewards[row, seat] += paid[0, seat]
        finish(progress, end - first)
        first, end = claim(progress, _ROWS_PER_CLAIM, len(which))
    wait_for_all(progress, len(which), is_worker)


@compiled
def _ask(
    words: Words,
    network: Record,
    seen: Floats,
    mask: Masks,
    rules: Records,
    own: Record,
    may_repeat: bool,
) -> int:
    """A network's action. Copies of a table often meet the same decision, with the same number."""
    uniform, key, place = own["uniform"][0], np.uint64(0), np.uint64(0)
    if may_repeat:
        asked = (network["start"] << 1 | mask[0, FOLD]) << 1 | mask[0, RAISE]
        key = mix_bits(np.uint64(asked << 24 | int(uniform * (1 << 24))))
        key = mix_bits(key + observation_key(seen[0]))
        place = mix_bits(key) % np.uint64(_RECENT_DECISIONS)
        if own["recent"][place] ^ key <= _ACTION_BITS:
            return int(np.int64(own["recent"][place] ^ key))
    action = sample_action(words, network, seen, mask, rules, uniform, own["network"])
    if may_repeat and action != NO_ACTION:
        own["recent"][place] = key ^ np.uint64(action)
    return action
