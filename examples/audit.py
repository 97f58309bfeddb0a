"""The check that each example's `--quick` mode runs on what its learner is about to train on."""

import numpy as np

from sevens_env import ObservationLayout


def audit(rules, reward_scale, observation, action_mask, action, reward, next_observation):
    """Check steps of one-hand episodes, a row each, against what the observations say.

    A seat's last observation holds its final stack, which gives its payoff without the reward.
    """
    layout = ObservationLayout(rules)
    before, after = (
        layout.split(np.asarray(observation)),
        layout.split(np.asarray(next_observation)),
    )
    is_legal = np.asarray(action_mask)[np.arange(len(action)), np.asarray(action, int)]
    assert is_legal.all(), "an action was illegal"

    is_over = after["phase"][:, -1] == 1
    assert is_over.any(), "no hand ended"
    cards_before, cards_after = before["hand"][is_over], after["hand"][is_over]
    assert (cards_before <= cards_after).all(), "a seat was given another seat's ending"

    stacks = after["seat_stack"][is_over, :, 0]
    chips = stacks[:, 0] / stacks.sum(axis=1) * rules.num_players * rules.stack
    payoffs = np.zeros(len(is_over))
    payoffs[is_over] = chips.round() - rules.stack
    received = np.asarray(reward) / reward_scale
    assert np.allclose(received, payoffs, atol=1e-3), "a reward was not the hand's payoff"
    print(f"audited {len(is_over)} legal actions and {is_over.sum()} payoffs")
