"""`sample_worlds`: the start of any search that may not look at hidden cards."""

from typing import Any

import numpy as np

from sevens_env.envs.base import MultiAgentTable
from sevens_env.envs.batch import BatchEnv, settings_of
from sevens_env.errors import MAX_SEED, SevensError, brief, one_of, whole_number
from sevens_env.views.table_view import TableView, seat_name
from sevens_env.worlds import draw_worlds


def sample_worlds(env: Any, agent: str | int, n: int, *, seed: int | None = None) -> BatchEnv:
    """A batch of hands that one seat cannot tell from the real one, at the same decision.

    The worlds depend only on what the seat knows, and the seed. Every deal, pass and order that
    fits what it has seen is equally likely: a rival's bets are not taken as evidence.
    Where the seats decide in private, this one acts first and no rival has chosen yet.

    Args:
        env: An AEC or Parallel environment, wrapped or not, whose `observation`, `reward_scale`
            and `on_illegal` the batch inherits. Or a `TableView`, such as `batch.view(0, seat)`.
        agent: The seat, as a name such as "player_3" or as a number.
        n: How many worlds.
        seed: Chooses the worlds; None takes a seed from the system.

    Raises:
        SevensError: If there is no such seat, or no hand is in progress.

    >>> import sevens_env
    >>> env = sevens_env.env("stud8")
    >>> env.reset(seed=1)
    >>> worlds = sample_worlds(env, env.agent_selection, 256, seed=1)
    >>> bool((worlds.observe().observation == env.last()[0]["observation"]).all())
    True
    """
    source = getattr(env, "unwrapped", env)
    if not isinstance(source, MultiAgentTable | TableView):
        raise SevensError(
            "sample_worlds takes a Sevens AEC or Parallel environment, or a view such as "
            f"batch.view(table, seat), not {brief(env):.60}"
        )
    rules = source.rules
    names = [seat_name(seat) for seat in range(rules.num_players)]
    if isinstance(agent, str):
        agent = names.index(one_of("agent", agent, names))
    seat = whole_number("seat", agent, 0, rules.num_players - 1)
    rng = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0, MAX_SEED))
    if isinstance(source, TableView):
        view, settings = source, {}
    else:
        view, settings = source.view(names[seat]), settings_of(source)
    records = draw_worlds(rules, view, seat, n, rng)
    worlds = BatchEnv(rules, len(records), **settings)
    worlds._start_from(records)
    return worlds
