"""Has kernels compiled before they are needed, in parts that several processes can share out.

Each part just uses some of Sevens briefly. The kernels' cache sees that none is compiled twice.
"""

import numpy as np

import sevens_env
from sevens_agents.equity import EQUITY
from sevens_agents.play.loop import OPEN_SEAT
from sevens_agents.play.tables import Tables
from sevens_agents.registry import CHAMPION, load_policy
from sevens_env import (
    NUM_ACTIONS,
    Action,
    BatchEnv,
    ObservationLayout,
    TableStates,
    game_rules,
    parse_cards,
)
from sevens_env.runtime.setup import fresh_tables
from sevens_env.worlds.lows import draw_lows

_HAND = "As 2h 3d 7c 8h Qs Kc"


def compile_for_training(rank: int) -> None:
    """What a run needs after its tables, for processes to make while the leader makes those."""
    for part in (_networks, _states) if rank % 2 else (_states, _networks):
        part()


def _networks() -> None:
    import torch

    from sevens_agents.neural import make_network

    rules = game_rules("passing")
    blank = np.zeros((1, ObservationLayout(rules).size), np.float32)
    for name in ("cardwise", "seatwise"):
        with torch.random.fork_rng(devices=[]):
            network = make_network(name, rules, 1, 1)
        network.inputs_of(blank, np.ones((1, NUM_ACTIONS), np.int8), rules)
    if compiled := network.compiled_copy():
        compiled.values(_no_tables())


def _states() -> None:
    _no_tables().with_turn(0).after(np.zeros(0, np.int64)).observe()


def _no_tables() -> TableStates:
    return TableStates(rules := game_rules("passing"), fresh_tables(rules, []))


def _environments() -> None:
    env = sevens_env.env("stud8", observation="features")
    env.reset(seed=0)
    env.state()
    for agent in env.agent_iter():
        seen, _, is_over, *_ = env.last()
        env.step(None if is_over else Action.CALL + (not seen["action_mask"][Action.CALL]))
        env.view(agent)
    batch = BatchEnv(observation="features")
    batch.step(batch.reset().action_mask.argmax(axis=1))
    sevens_env.evaluate(_HAND)


def _players() -> None:
    from sevens_agents.neural import TrainedPolicy

    rules, rng = game_rules("passing"), np.random.default_rng(0)
    policies = [load_policy(name, rules) for name in ("random", "reader", EQUITY, CHAMPION)]
    for size in (3, 4):  # Tables with no network have a kernel of their own.
        tables = Tables(rules, policies[:size], rng)
        seating = [[OPEN_SEAT, *np.arange(rules.num_players - 1) % size]]
        decisions = tables.deal(seating, streams=np.ones(1, np.uint64))
    decisions.states.hidden_state()
    seen = decisions.observation, decisions.action_mask
    for policy in policies:
        policy.act(*seen, rng)
        if isinstance(policy, TrainedPolicy) and (compiled := policy.network.compiled_copy()):
            compiled.sample(policy.network.inputs_of(*seen, rules)[0], rng)


def _advice() -> None:
    from sevens_agents.advice import advise

    env = sevens_env.env("spit")
    env.reset(seed=0)
    advise(env.view(env.agent_selection), "caller")
    board, unseen = parse_cards("As 2h 3d 4c"), range(12, 48)
    draw_lows(env.rules, [board], list(unseen), 1, np.random.default_rng(0))


def _small_games() -> None:
    from sevens_agents.exact import solve

    solve(game_rules("mini", deck="As 2c 7c Kc Kd", hand_size=2), iterations=1)


PARTS = _players, _networks, _environments, _states, _small_games, _advice
"""Together they compile all that the commands and the environments use. The longest is first."""
