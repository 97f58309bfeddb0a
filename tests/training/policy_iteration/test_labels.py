"""The labels are what the choices really win."""

import numpy as np
import pytest
import torch

from sevens_agents.neural.seatwise.fields import SLOTS
from sevens_env import Action, ObservationLayout
from sevens_training.learning.matchmaking import Matchmaker, Shard
from sevens_training.policy_iteration import rollout
from sevens_training.policy_iteration.rollout import Setup, collect
from sevens_training.training import TrainConfig

CALL, RAISE, LOW = (SLOTS + each - Action.FOLD for each in (Action.CALL, Action.RAISE, Action.LOW))


class Folds:
    def act(self, observation, action_mask, rng):
        return action_mask.argmax(axis=1)


def played(opponent, tables=60, trace_decay=1.0, head=None, **settings):
    config = TrainConfig(
        method="policy_iteration", width=8, opponents=opponent, opponent_share=1, **settings
    )
    torch.manual_seed(0)
    network = (matchmaker := Matchmaker(config)).new_network().requires_grad_(False)
    if head is not None:
        for tower in network.towers:
            tower.row_head.weight.zero_()
            tower.head.weight.zero_()
            tower.head.bias.copy_(torch.tensor(head))
        network.sharpen(1e6)
    return collect(Setup(matchmaker, network, [], 0, trace_decay, True), Shard(0, tables))


def chips(result):
    """The labels as chips from here on, and the observations' fields."""
    seen = ObservationLayout(result.rules).split(result.labelled.observation)
    rules = result.rules
    unit = seen["pot"] * 10 * rules.largest_bet + 4 * (rules.bet or rules.small_bet)
    return result.labelled.targets * unit, seen


def test_against_rivals_that_fold_a_bet_wins_exactly_the_pot():
    result = played(f"{__name__}:Folds", num_players=7)
    labels, seen = chips(result)
    may_raise = result.labelled.mask[:, Action.RAISE] == 1
    assert may_raise.sum() > 40
    np.testing.assert_allclose(labels[may_raise, RAISE], 35, atol=1e-3)
    assert np.isnan(labels[~may_raise, RAISE]).all()
    assert (seen["phase"][may_raise, 2] == 1).all()


def test_declarations_are_scored_on_the_same_cards():
    """Heads-up against a player who declares low, high takes half, or the odd chip more."""
    result = played(f"{__name__}:Folds", 200, head=[0, 1, 0, 0, 0, 0, 0], num_players=6)
    labels, seen = chips(result)
    declaring = seen["phase"][:, 3] == 1
    assert declaring.sum() > 50
    low, high, both = labels[declaring, LOW : LOW + 3].T
    rivals = result.labelled.comparisons[declaring, :5]
    np.testing.assert_allclose(high, 15, atol=1e-3)
    has_best_low = ~rivals[:, :, 2:].any(axis=(1, 2))
    assert 0 < has_best_low.sum() < len(rivals)
    np.testing.assert_allclose(both, 30 * has_best_low, atol=1e-3)
    np.testing.assert_allclose(low[rivals[:, :, 2].any(axis=1)], 0, atol=1e-3)


@pytest.mark.parametrize("game", ["passing", "stud8"])
def test_a_choice_has_the_same_label_whether_it_was_played_or_only_tried(game, monkeypatch):
    """The policy always calls, so exploring changes only which choices are play-outs."""
    labels = []
    monkeypatch.setattr(rollout, "_WORSE_LABELLED", 1)
    for share in (0.0, 1.0):
        monkeypatch.setattr(rollout, "_EXPLORATION", np.array([0, 0, share, 0]))
        result = played("reader", trace_decay=0.5, head=[0, 0.3, 0.1, 0, 0.2, 0, 0], game=game)
        rows = np.flatnonzero(result.labelled.mask[:, Action.CALL])
        seen, targets = result.labelled.observation, result.labelled.targets
        labels.append({seen[row].tobytes(): targets[row] for row in rows})
    shared = labels[0].keys() & labels[1].keys()
    assert 50 < len(shared) < len(labels[0])
    for key in shared:
        np.testing.assert_allclose(labels[0][key], labels[1][key], atol=1e-4)


def test_only_a_bet_that_seems_plainly_worse_goes_without_a_label():
    def labelled_share(raise_value):
        batch = played("caller", 200, head=[0, 0.3, raise_value, 0, 0, 0, 0], game="stud8").labelled
        return np.isfinite(batch.targets[batch.mask[:, Action.RAISE] != 0, RAISE]).mean()

    assert labelled_share(0.28) == 1
    assert 0.25 < labelled_share(0.1) < 0.45


def test_the_winnings_are_those_of_the_policy_and_not_of_its_exploration():
    result = played("caller", head=[0, -1, -2, 0, 0, 0, 0], game="spit", num_players=2)
    assert result.labelled.mask[:, Action.HIGH].any(), "it played on to some showdowns"
    assert result.action_chances[Action.RAISE - Action.FOLD] == 0
    np.testing.assert_allclose(result.winnings, -1, atol=1e-4)
