"""The other environments that speed is measured against. All play random legal actions."""

import random
import time
import warnings

import numpy as np
import pokerkit
import pyspiel
from pettingzoo import AECEnv

SECONDS = 0.5
_LIMIT_HOLDEM = {
    "betting": "limit",
    "numPlayers": 4,
    "numRounds": 4,
    "blind": "1 2 0 0",
    "raiseSize": "2 2 4 4",
    "firstPlayer": "3 1 1 1",
    "maxRaises": "3 4 4 4",
    "numSuits": 4,
    "numRanks": 13,
    "numHoleCards": 2,
    "numBoardCards": "0 3 1 1",
}


def aec_rate(env: AECEnv) -> float:
    """Decisions a second in PettingZoo's usual loop, resets included."""
    rng, decisions, started = random.Random(0), 0, time.perf_counter()
    env.reset(seed=0)
    while (elapsed := time.perf_counter() - started) < SECONDS or not decisions:
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(rng.choice(np.flatnonzero(observation["action_mask"])))
                decisions += 1
    return decisions / elapsed


def holdem_rate() -> float:
    with warnings.catch_warnings(action="ignore"):
        from pettingzoo.classic import texas_holdem_v4
    return aec_rate(texas_holdem_v4.env(num_players=6))


def open_spiel_rate() -> float:
    """Decisions a second in `universal_poker`, taking the information state and mask at each."""
    game = pyspiel.load_game("universal_poker", _LIMIT_HOLDEM)
    rng, decisions, started = random.Random(0), 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < SECONDS or not decisions:
        state = game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                state.information_state_tensor()
                state.legal_actions_mask()
                decisions += 1
            state.apply_action(rng.choice(state.legal_actions()))
    return decisions / elapsed


def pokerkit_rate(num_players: int) -> float:
    """Whole Stud/8 hands a second, with all but the betting automated."""
    stud8 = pokerkit.FixedLimitSevenCardStudHighLowSplitEightOrBetter
    game = stud8(tuple(pokerkit.Automation), True, 1, 2, 5, 10)
    rng, hands, started = random.Random(0), 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < SECONDS or not hands:
        state = game(500, num_players)
        while state.status:
            choices = {
                state.post_bring_in: state.can_post_bring_in(),
                state.fold: state.can_fold(),
                state.check_or_call: state.can_check_or_call(),
                state.complete_bet_or_raise_to: state.can_complete_bet_or_raise_to(),
            }
            rng.choice([action for action, is_legal in choices.items() if is_legal])()
        hands += 1
    return hands / elapsed
