"""The scripted players are as strong, and as different, as their names promise."""

import functools

import numpy as np
import pytest

from sevens_agents import Tables
from sevens_agents.archetypes import ARCHETYPES, scripted_policy
from sevens_agents.archetypes.styles import STYLES, Style
from sevens_env import GAMES, Action, BatchEnv, ObservationLayout, parse_cards
from sevens_training.evaluation.scores import evaluate_policy

SIX_FOUR, FIVE_DEUCES = 0x64321, 0x922222


@functools.cache
def results(game):
    return {name: evaluate_policy(name, game=game, hands=4200) for name in ARCHETYPES}


def ranked(rate, game="passing"):
    """The archetypes, from the least of a rate to the most."""
    return sorted(ARCHETYPES, key=lambda name: getattr(results(game)[name], rate))


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("name", ARCHETYPES)
@pytest.mark.slow
def test_each_archetype_beats_random(name, game):
    hands = 140 if game == "passing" else 4200
    assert evaluate_policy(name, "random", game=game, hands=hands).ci95[0] > 0


@pytest.mark.parametrize("game", GAMES)
def test_the_reader_beats_callers(game):
    assert evaluate_policy("reader", "caller", game=game, hands=1400).ci95[0] > 0


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_no_archetype_loses_a_quarter_of_a_bet_a_hand_to_the_others(game):
    least = min(result.tokens_per_hand for result in results(game).values())
    assert least > -GAMES[game].largest_bet / 4


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_betting_styles(game):
    assert "spoiler" in ranked("fold_rate", game)[-2:]
    assert ranked("raise_rate", game)[-1] == "five_chaser"
    assert "low_builder" in ranked("raise_rate", game)[:2]


@pytest.mark.slow
def test_declaring_styles():
    assert ranked("low_rate")[-1] == "low_builder"
    assert ranked("high_rate")[-1] == "five_chaser"
    assert ranked("piggy_rate")[-1] == ranked("piggy_rate", "spit")[-1] == "piggy_hunter"
    assert 0.2 < results("passing")["piggy_hunter"].piggy_bust_rate < 0.8


def test_the_caller_never_folds_or_raises_and_declares_either_side():
    caller = evaluate_policy("caller", hands=700)
    assert caller.fold_rate == caller.raise_rate == 0
    assert min(caller.low_rate, caller.high_rate) > 0.3


def test_the_spoiler_stays_in_to_tie_likely_piggies(monkeypatch):
    def piggies_tied():
        policies = [scripted_policy(name, "passing") for name in ("spoiler", "piggy_hunter")]
        seating = np.tile([0, 1, 1, 1, 1, 1, 1], (2500, 1))
        tables = Tables("passing", policies, 0)
        tables.deal(seating, seeds=np.arange(2500, dtype=np.uint64))
        hands = tables.states
        six_fours, fives = hands.low == SIX_FOUR, hands.high >= FIVE_DEUCES
        could_tie = six_fours[:, 0] & (six_fours & fives)[:, 1:].any(axis=1)
        return np.mean(hands.going_low[could_tie, 0])

    with_spite = piggies_tied()
    monkeypatch.setitem(STYLES, "spoiler", Style.of("spoiler", spite=0))
    assert with_spite > piggies_tied()


def test_only_the_reader_avoids_the_side_that_its_senders_are_building():
    batch, rng = BatchEnv("passing", 256, seed=3), np.random.default_rng(3)
    step, caller = batch.reset(), scripted_policy("caller", "passing")
    while not step.action_mask[0, Action.HIGH]:
        step = batch.step(caller.act(*step[:2], rng))

    def lows_after_receiving(name, cards):
        observation = step.observation.copy()
        received = ObservationLayout("passing").split(observation)["received"]
        received[:, :7] = (np.array(parse_cards(cards)) + 1) / 52
        actions = scripted_policy(name, "passing").act(observation, step.action_mask, rng)
        return np.sum(actions == Action.LOW)

    from_highs, from_lows = "2c 3c 4c 2d 3d 4d 2h", "Qc Kc Kd Qd Kh Ks Qh"
    assert lows_after_receiving("reader", from_highs) > lows_after_receiving("reader", from_lows)
    assert lows_after_receiving("caller", from_highs) == lows_after_receiving("caller", from_lows)
