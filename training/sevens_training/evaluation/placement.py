"""Chooses where some policies will play: in this process, on other cores, or on Ray."""

import sys
from collections.abc import Collection, Iterable, Sequence
from functools import partial

from sevens_agents import Policy, PolicySpec, load_policy
from sevens_agents.batch_checks import is_ours
from sevens_env import Rules, SevensError
from sevens_env.errors import whole_number
from sevens_training.workers import RayWorkers, Workers
from sevens_training.workers.cores import usable_cores
from sevens_training.workers.pools import MAX_WORKERS
from sevens_training.workers.processes import ProcessWorkers


def choose_workers(
    workers: Workers | None,
    processes: int | None,
    rules: Rules,
    specs: Iterable[PolicySpec],
    policies: Collection[Policy],
    *,
    self_contained: bool,
) -> Workers:
    """Ray's workers if given, or else `processes` on this machine: with None, one for each core.

    `policies` were loaded from `specs`. They are `self_contained` if all their memory is in
    themselves and can be copied. Otherwise users' policies stay in one process, so that what
    they remember does not depend on the cores.
    """
    if processes is not None:
        processes = whole_number("processes", processes, 1, MAX_WORKERS)
    if isinstance(workers, RayWorkers):
        if processes not in (None, 1):
            raise SevensError("give either Ray workers or processes, not both")
        return workers
    are_ours = all(map(is_ours, policies))
    if processes == 1 or not (are_ours or self_contained):
        return workers or Workers()
    makers = [spec for spec in specs if isinstance(spec, str) and ":" in spec]
    return ProcessWorkers(
        processes or usable_cores(),
        fork=are_ours and all(map(_has_no_users_network, policies)) and sys.platform == "linux",
        prepare=partial(_load_again, () if are_ours else makers, rules),
    )


def _has_no_users_network(policy: Policy) -> bool:
    """A user's code may have started threads, which a fork would lack."""
    return not hasattr(policy, "network") or ":" not in policy.network.architecture


def _load_again(names: Sequence[str], rules: Rules) -> None:
    """A function that makes a policy may also set up its module, which no pickle carries."""
    for name in names:
        load_policy(name, rules)
