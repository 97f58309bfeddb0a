"""The learner learns, and learns from the right rewards."""

import numpy as np
import pytest
import torch

from sevens_agents import OPEN_SEAT
from sevens_agents.neural import TrainedPolicy
from sevens_env import GAMES, Action, SevensError
from sevens_training import evaluate_policy
from sevens_training.learning.config import TrainConfig
from sevens_training.learning.matchmaking import Matchmaker, Shard
from sevens_training.ppo.learner import PPOLearner
from sevens_training.ppo.rollout import RolloutSetup, Trajectories, collect
from sevens_training.workers import JobPool
from tests.training.ppo import kuhn


def trained(config, matchmaker):
    learner = PPOLearner(config, matchmaker)
    while learner.progress < 1:
        learner.update(JobPool())
    return learner


def test_exploitability_of_known_kuhn_strategies():
    assert kuhn.exploitability(dict.fromkeys(kuhn.STATES, 0.5)) == pytest.approx(11 / 24)
    bets = [0, 1 / 3, 0, 0, 0, 0, 1 / 3, 1 / 3, 0, 1, 1, 1]
    assert kuhn.exploitability(dict(zip(kuhn.STATES, bets, strict=True))) == pytest.approx(0)


@pytest.mark.exhaustive
def test_self_play_comes_close_to_equilibrium_in_kuhn_poker():
    # Without the magnet, the two seats chase each other round the equilibrium for ever.
    steadying = {"magnet": 1, "average_span": 0.2, "entropy": 0.1, "final_entropy": 0.05}
    config = TrainConfig(method="ppo", steps=300_000, tables=256, learning_rate=5e-3, **steadying)
    learner = trained(config, kuhn.KuhnMatchmaker())
    assert kuhn.exploitability(kuhn.betting_chances(learner.average)) < 0.05


@pytest.mark.parametrize("network", ["cardwise", "plain"])
@pytest.mark.slow
def test_a_short_run_plays_stud8_clearly_better(network):
    # Alone among archetypes, as it is scored: a run this short can get stuck raising itself.
    alone = {"opponent_share": 1, "learner_seat_share": 0, "tables": 512}
    config = TrainConfig(
        method="ppo", game="stud8", steps=30_000, minibatch=256, network=network, **alone
    )
    matchmaker = Matchmaker(config)
    before, after = (
        evaluate_policy(TrainedPolicy(learner.average, matchmaker.rules), game="stud8", hands=2000)
        for learner in (PPOLearner(config, matchmaker), trained(config, matchmaker))
    )
    assert after.ci95[0] > before.ci95[1]


@pytest.mark.exhaustive
def test_a_short_run_of_passing_beats_a_policy_that_only_folds():
    class Folder:
        def act(self, observation, action_mask, rng):
            return action_mask.argmax(axis=1)

    config = TrainConfig(
        method="ppo", steps=400_000, num_players=7, width=96, tables=96, minibatch=512
    )
    matchmaker = Matchmaker(config)
    learned = TrainedPolicy(trained(config, matchmaker).average, matchmaker.rules)
    folding, learning = (evaluate_policy(each, hands=3500) for each in (Folder(), learned))
    assert folding.ci95[1] < -4
    assert learning.ci95[0] > -3


class WatchedMatchmaker(Matchmaker):
    """Notes whose each of the learner's decisions was, and what the engine then paid that seat."""

    def seat_tables(self, *args):
        seated = super().seat_tables(*args)
        tables, is_learner = seated[0]._batch, seated[1] == OPEN_SEAT
        step = tables.step
        self.still_to_come = []
        by_seat, unread = {}, []

        def read_rewards():  # Late, since the compiled opponents add theirs to the step's.
            for which, rewards in unread:
                for row, seat in zip(*np.nonzero(rewards), strict=True):
                    for decision in by_seat.get((which[row], seat), []):
                        decision[1] += rewards[row, seat]
            unread.clear()

        def watched_step(which, actions):
            read_rewards()
            for table, action in zip(which.tolist(), actions.tolist(), strict=True):
                seat = int(tables.records["actor"][table])
                if 0 <= action < Action.WAIT and is_learner[table, seat]:
                    self.still_to_come.append([action, 0.0])
                    by_seat.setdefault((table, seat), []).append(self.still_to_come[-1])
            result = step(which, actions)
            unread.append((which, result.rewards))
            return result

        tables.step, self.read_rewards = watched_step, read_rewards
        return seated


@pytest.mark.parametrize("hands", [1, 3])
@pytest.mark.parametrize("game", GAMES)
def test_each_decision_is_credited_with_its_own_seats_payoffs(game, hands):
    config = TrainConfig(method="ppo", game=game, rules={"hands": hands}, width=8)
    matchmaker = WatchedMatchmaker(config)
    learner = PPOLearner(config, matchmaker)
    setup = RolloutSetup(matchmaker, learner.network, learner.critic, [], 0, 1.0, torch.float32)
    batch = collect(setup, Shard(number=0, num_tables=12)).batch
    matchmaker.read_rewards()
    actions, payoffs = np.array(matchmaker.still_to_come).T
    assert batch.actions.tolist() == actions.tolist()
    assert batch.returns.numpy() * matchmaker.reward_unit == pytest.approx(payoffs, abs=1e-2)
    assert (payoffs[actions == Action.FOLD] < 0).any()
    assert (payoffs > 0).any()


def test_the_seats_of_each_table_share_one_weight():
    config = TrainConfig(
        method="ppo", num_players=7, width=8
    )  # In passing, every seat has a decision.
    learner = PPOLearner(config, Matchmaker(config))
    setup = RolloutSetup(
        learner.matchmaker, learner.network, learner.critic, [], 0, 1.0, torch.float32
    )
    batch = collect(setup, Shard(number=0, num_tables=20)).batch
    seats, rows = np.unique(batch.sequences, return_index=True)
    assert np.bincount(seats // 7, batch.table_shares[rows]) == pytest.approx(np.ones(20))
    assert len(set(batch.table_shares.tolist())) > 1


def test_advantages_follow_one_seat_past_the_decisions_of_others():
    trajectories, table = Trajectories(num_tables=1, num_seats=3), np.array([0])
    for seat in (0, 1, 0):
        trajectories.add(table, np.array([seat]), np.zeros((1, 3), np.float32))
    payoffs, values = np.array([[20, -16, -4]], np.float32), np.array([1, 2, 4], np.float32)
    assert trajectories.advantages(values, payoffs, 2, 0.5).tolist() == [
        4 - 1 + 0.5 * 6,
        -8 - 2,
        10 - 4,
    ]


@pytest.mark.parametrize(("share", "tables_with_others"), [(0, 0), (0.4, 40)])
def test_archetypes_sit_at_no_more_than_their_share_of_tables(share, tables_with_others):
    alone = {"learner_seat_share": 0} if share else {}
    matchmaker = Matchmaker(TrainConfig(method="ppo", opponent_share=share, **alone))
    seatings = [
        matchmaker.seat_tables(Shard(turn, 100), [], np.random.default_rng(0))[1] for turn in (0, 1)
    ]
    assert [seating.shape[1] for seating in seatings] == [6, 7]
    for seating in seatings:
        assert (seating != OPEN_SEAT).any(axis=1).sum() == tables_with_others
        assert (seating == OPEN_SEAT).any(axis=1).all()


def test_an_update_that_cannot_fit_in_memory_is_refused():
    config = TrainConfig(method="ppo", tables=10**9)
    with pytest.raises(SevensError, match=r"tables=1,000,000,000 and .* would need"):
        PPOLearner(config, Matchmaker(config))
