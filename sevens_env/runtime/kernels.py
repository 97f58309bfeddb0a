"""The engine's entry points from Python. Each works on the tables listed in `which`.

Row `i` of every other array belongs to table `which[i]`. Nothing here checks an index: the
callers do.
"""

from enum import IntEnum

from sevens_env.actions import WAIT
from sevens_env.arrays import Flags, Floats, Ints, Masks, Records
from sevens_env.compiled.bitsets import has, lowest
from sevens_env.compiled.decorators import Record, atomic_kernel, compiled, kernel
from sevens_env.compiled.prefetch import prefetch
from sevens_env.engine.flow import (
    act,
    advance,
    end_observed,
    is_last_hand,
    is_simultaneous,
    legal_actions,
    prepare_next_hand,
)
from sevens_env.engine.showdown import payoff
from sevens_env.engine.state import TABLE, Phase
from sevens_env.observation.simd import write_actions
from sevens_env.observation.writer import write_hidden, write_observation
from sevens_env.runtime.thread_pool import claim, finish, wait_for_all

NO_MOVE = -1
"""In place of an action: play nothing, but deal if a deal is due."""
_ROWS_PER_CLAIM = 128
_ROWS_AHEAD = 2
_BUSY_BYTES = TABLE.fields["log"][1] + 64  # type: ignore[index]
"""The part of a table that most steps touch: up to the start of its log."""


class Pause(IntEnum):
    """When a table stops with its hand over, instead of dealing the next."""

    NEVER = 0
    AFTER_EPISODE = 1
    AFTER_HAND = 2


@kernel
def step_tables(
    tables: Records,
    rules: Records,
    which: Ints,
    actions: Ints,
    pause: int,
    observations: Floats,
    masks: Masks,
    seats: Ints,
    rewards: Floats,
    done: Flags,
    legal: Ints,
    progress: Ints,
    is_worker: bool,
) -> None:
    """Play each actor's action, deal again where a hand ends, and observe the next actor.

    `WAIT` is `NO_MOVE`, except in a turn to observe a hand's end. A table that pauses has no actor.
    `legal` is indexed by table, not by row. Threads that are given the same `progress`, two zeros,
    share out the rows; each returns when all the rows are done.
    """
    game, num_rows = rules[0], len(which)
    first, end = claim(progress, _ROWS_PER_CLAIM, num_rows)
    while first < end:
        for row in range(first, end):
            prefetch(tables, which[min(row + _ROWS_AHEAD, num_rows - 1)], _BUSY_BYTES)
            table, paid = tables[which[row]], rewards[row]
            _play(table, game, table["actor"], actions[row])
            done[row] = False
            for index in range(game["num_players"]):
                paid[index] = 0
            while not table["to_act"]:
                if table["phase"] != Phase.OVER:
                    advance(table, game)
                    if table["phase"] == Phase.OVER:
                        for index in range(game["num_players"]):
                            paid[index] += payoff(table["seats"][index])
                    if table["to_act"]:
                        break
                done[row] |= is_last_hand(table, game)
                if pause == Pause.AFTER_HAND or (pause == Pause.AFTER_EPISODE and done[row]):
                    break
                prepare_next_hand(table, game)
            seats[row] = table["actor"]
            observer = max(table["actor"], 0)
            legal[which[row]] = legal_actions(table, game, observer)
            write_actions(masks[row], 0, legal[which[row]])
            write_observation(observations[row], table, game, observer)
        finish(progress, end - first)
        first, end = claim(progress, _ROWS_PER_CLAIM, num_rows)
    wait_for_all(progress, num_rows, is_worker)


@compiled
def _play(table: Record, rules: Record, index: int, action: int) -> None:
    if table["phase"] != Phase.OVER:
        if action != WAIT and action != NO_MOVE:
            act(table, rules, index, action)
    elif not table["to_act"]:
        prepare_next_hand(table, rules)
    elif action == WAIT:
        end_observed(table)


@kernel
def step_seats(tables: Records, rules: Records, which: Ints, seats: Ints, actions: Ints) -> int:
    """Play an action for a given seat, which keeps the turn if it may decide again in private.

    Stops at the first row whose action is not legal, and returns it, or else -1.
    """
    for row in range(len(which)):
        table, seat, action = tables[which[row]], seats[row], actions[row]
        if not (0 <= action < WAIT and has(legal_actions(table, rules[0], seat), action)):
            return row
        act(table, rules[0], seat, action)
        advance(table, rules[0])
        if is_simultaneous(table, rules[0]) and has(table["to_act"], seat):
            table["actor"] = seat
    return -1


@kernel
def give_turns(tables: Records, rules: Records, which: Ints, seat_sets: Ints, given: Flags) -> None:
    """Where the seats decide in private, one of the set goes next, if any has yet to decide."""
    for row in range(len(which)):
        table = tables[which[row]]
        waiting = table["to_act"] & seat_sets[row]
        given[row] = waiting != 0 and is_simultaneous(table, rules[0])
        if given[row]:
            table["actor"] = lowest(waiting)


@atomic_kernel
def first_illegal(legal: Ints, which: Ints, actions: Ints, start: int) -> int:
    """The first row from `start` on whose action is not legal, or -1."""
    for row in range(start, len(which)):
        if not (0 <= actions[row] <= WAIT and legal[which[row]] >> actions[row] & 1):
            return row
    return -1


@atomic_kernel
def step_table(tables: Records, rules: Records, index: int, action: int) -> tuple[int, int]:
    """Play one seat's action at one table, and stop if the hand ends.

    Waiting starts the next hand if nobody is to act. Returns the next actor and its legal actions.
    """
    table, game = tables[0], rules[0]
    _play(table, game, index, action)
    advance(table, game)
    return table["actor"], legal_actions(table, game, max(table["actor"], 0))


@atomic_kernel
def hand_result(tables: Records, rules: Records, payoffs: Ints) -> bool:
    """Add the payoffs of a hand that is over. Returns whether it ends the episode."""
    for index in range(len(payoffs)):
        payoffs[index] += payoff(tables[0]["seats"][index])
    return is_last_hand(tables[0], rules[0])


@atomic_kernel
def observe_seat(
    tables: Records, rules: Records, number: int, index: int, observation: Floats, mask: Masks
) -> int:
    """Write what one seat of table `number` knows and may do. Returns its legal actions."""
    legal = legal_actions(tables[number], rules[0], index)
    write_actions(mask, 0, legal)
    write_observation(observation, tables[number], rules[0], index)
    return legal


@kernel
def observe_seats(
    tables: Records, rules: Records, which: Ints, seats: Ints, observations: Floats, masks: Masks
) -> None:
    """`observe_seat` at many tables. Here all the arrays but `which` have a row for each table."""
    for number in which:
        observe_seat(tables, rules, number, seats[number], observations[number], masks[number])


@kernel
def observe_hidden(tables: Records, rules: Records, which: Ints, seats: Ints, out: Floats) -> None:
    for row in range(len(which)):
        write_hidden(out[row], tables[which[row]], rules[0], seats[row])
