"""The check that each example's `--quick` mode runs on what its learner is about to train on."""

import numpy as np

from sevens_env import ObservationLayout


def audit(rules, reward_scale, observation, action_mask, action, reward, next_observation):
    """Check steps of one-hand episodes, a row each, against what the observations say.

    A seat's last observation holds its final stack, which gives its payoff without the reward.
    The observations may be raw or features.
    """
    is_raw = np.shape(observation)[-1] == ObservationLayout(rules).size
    read = read_raw if is_raw else read_features
    _, cards_before, _ = read(rules, np.asarray(observation))
    is_over, cards_after, chips = read(rules, np.asarray(next_observation))
    is_legal = np.asarray(action_mask)[np.arange(len(action)), np.asarray(action, int)]
    assert is_legal.all(), "an action was illegal"

    assert is_over.any(), "no hand ended"
    assert (cards_before <= cards_after)[is_over].all(), "a seat was given another seat's ending"

    payoffs = np.where(is_over, chips.round() - rules.stack, 0)
    received = np.asarray(reward) / reward_scale
    assert np.allclose(received, payoffs, atol=1e-3), "a reward was not the hand's payoff"
    print(f"audited {len(is_over)} legal actions and {is_over.sum()} payoffs")


def read_raw(rules, observation):
    """For each row: whether the hand is over, the seat's cards, and its chips if it is over."""
    fields = ObservationLayout(rules).split(observation)
    stacks = fields["seat_stack"][:, :, 0]
    chips = stacks[:, 0] / stacks.sum(axis=1) * rules.num_players * rules.stack
    return fields["phase"][:, -1] == 1, fields["hand"], chips


def read_features(rules, observation):
    """The same from features, which give a stack of x bets as x / (x + 50)."""
    fields = ObservationLayout(rules, "features").split(observation)
    stack, cards = fields["stack"][:, 0], fields["card_held"] + fields["card_played"]
    return fields["phase"][:, -1] == 1, cards, 50 * stack / (1 - stack) * rules.largest_bet
