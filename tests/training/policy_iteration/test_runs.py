import itertools

import numpy as np
import pytest
import torch

from sevens_agents import load_policy
from sevens_agents.exact import exact_exploitability
from sevens_env import SevensError, game_rules
from sevens_training.learning.config import make_config
from sevens_training.learning.matchmaking import Matchmaker, Shard
from sevens_training.policy_iteration.learner import ValueLearner
from sevens_training.policy_iteration.soap import Soap
from sevens_training.ranks.process_group import ProcessGroup
from sevens_training.training import TrainConfig, resume, train
from sevens_training.workers import JobPool
from tests.training.training.test_runs import at_update, interrupt, learned

SMALL = {"method": "policy_iteration", "width": 8, "tables": 6, "minibatch": 32}


@pytest.mark.parametrize("setting", ["past_share", "magnet_share"])
@pytest.mark.slow
def test_a_stopped_run_goes_on_bit_for_bit(setting, tmp_path):
    config = TrainConfig(**SMALL, steps=500, shards=2, no_fold_steps=200, **{setting: 0.4})
    whole = train(config, tmp_path / "whole")
    assert not train(config, tmp_path / "cut", on_update=at_update(2, interrupt)).finished
    assert learned(resume(tmp_path / "cut").folder) == learned(whole.folder)
    folds = [line["play/folds_per_episode"] for line in learned(whole.folder)[2]]
    assert folds[0] == 0 < folds[-1]


@pytest.mark.parametrize("last", [0, 0.003])
def test_the_learning_rate_falls_in_a_line_to_the_final_one(last):
    config = TrainConfig(**SMALL, game="spit", steps=1000, final_learning_rate=last)
    learner = ValueLearner(config, Matchmaker(config))
    learner.steps = 750
    learner.update(JobPool())
    assert learner.optimizer.param_groups[0]["lr"] == pytest.approx(0.25 * 0.004 + 0.75 * last)


def test_the_final_average_may_change_until_it_begins(tmp_path):
    settings = SMALL | {"game": "spit", "steps": 200}
    whole = train(TrainConfig(**settings, final_average=0.3), tmp_path / "whole")
    cut = train(TrainConfig(**settings), tmp_path / "cut", on_update=at_update(2, interrupt))
    file = cut.folder / "config.toml"
    file.write_text(TrainConfig(**settings, final_average=0.99).to_toml())
    with pytest.raises(SevensError, match=r"final_average was 0\.0"):
        resume(cut.folder)
    file.write_text(whole.config.to_toml())
    assert learned(resume(cut.folder).folder) == learned(whole.folder)


@pytest.mark.parametrize(("magnet", "warmth"), [(0, 1.7), (0.8, 1)])
def test_the_saved_policy_is_the_mean_of_the_last_ones(magnet, warmth, tmp_path):
    settings = SMALL | {"game": "spit", "steps": 150, "keep_every": 1, "magnet_share": magnet}
    plain, averaged = (
        train(TrainConfig(**settings, final_average=share), tmp_path / str(share))
        for share in (0, 0.6)
    )
    kept = sorted(plain.folder.glob("policies/*"))
    late = [now for before, now in itertools.pairwise(kept) if int(before.stem) > 0.4 * 150]
    weights = [load_policy(path, "spit").network.state_dict() for path in late]
    assert 1 < len(late) < len(kept)
    expected = {name: torch.stack([each[name] for each in weights]).mean(0) for name in weights[0]}
    expected["temperatures"] *= warmth
    torch.testing.assert_close(
        dict(load_policy(averaged.folder, "spit").network.state_dict()), expected
    )


@pytest.mark.parametrize(
    ("game", "magnet_share", "shares"),
    [("mini", 0.8, [1, 1, 1]), ("mini", 0, [0.2, 0.5, 1]), ("passing", 0.8, [0.2, 0.5, 1])],
)
def test_a_magnet_warms_the_picks_only_where_they_are_few(game, magnet_share, shares, tmp_path):
    run = train(TrainConfig(**SMALL, game=game, steps=1, magnet_share=magnet_share), tmp_path)
    temperatures = load_policy(run.policy_file, game).network.temperatures
    assert (temperatures / 0.01).tolist() == pytest.approx(shares)


def test_seconds_of_self_play_halve_the_exploitability_of_a_five_card_mini(tmp_path):
    rules = game_rules("mini", deck="As 2c 7c Kc Kd", hand_size=2)
    settings = {"width": 32, "depth": 2, "tables": 96, "learning_rate": 0.01, "magnet_share": 0.8}
    settings |= {"final_temperature": 0.01, "average_span": 0.01}
    config = TrainConfig(game=rules, opponent_share=0, steps=25_000, **settings)
    learned, random = (
        exact_exploitability(policy, game=rules).tokens_per_hand
        for policy in (train(config, tmp_path).policy_file, "random")
    )
    assert learned < random / 2


@pytest.mark.exhaustive
def test_a_magnet_brings_self_play_near_the_equilibrium_of_mini(tmp_path):
    """Without `magnet_share`, such a run ends at about 2."""
    settings = {"tables": 384, "minibatch": 1024, "final_temperature": 0.01, "average_span": 0.01}
    config = TrainConfig(game="mini", opponent_share=0, steps=900_000, magnet_share=0.8, **settings)
    assert exact_exploitability(train(config, tmp_path).policy_file).tokens_per_hand < 1.1


def test_ppo_can_start_from_its_policy(tmp_path):
    first = train(TrainConfig(**SMALL, game="spit", steps=1), tmp_path / "first")
    config = TrainConfig(game="spit", steps=1, tables=4, start_from=str(first.folder))
    second = train(config, tmp_path / "second")
    before, after = (load_policy(run.folder, "spit").network for run in (first, second))
    change = (after.towers[0].head.weight - before.towers[0].head.weight).abs().max()
    assert 0 < change < 1e-3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"network": "plain"}, "seatwise and rulewise networks, and network is plain"),
        ({"start_from": "champion-v1"}, "rulewise networks, and champion-v1 has cardwise"),
        ({"rules": {"hands": 2}}, "single hands"),
        ({"width": 2000}, "width up to 1024, not 2000"),
        ({"temperature": 0}, "temperature should be greater"),
    ],
)
def test_what_it_cannot_train_is_refused_before_there_is_a_folder(settings, message, tmp_path):
    with pytest.raises(SevensError, match=message):
        train(make_config(SMALL | settings), tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_the_optimiser_is_quicker_than_adam_on_correlated_inputs():
    def final_loss(optimizer_of):
        torch.manual_seed(0)
        inputs = torch.randn(512, 1) + 0.05 * torch.randn(512, 20)
        targets, layer = inputs @ torch.randn(20, 8), torch.nn.Linear(20, 8)
        optimizer = optimizer_of(list(layer.parameters()))
        for step in range(150):
            optimizer.param_groups[0]["lr"] = 0.1 * (1 - step / 150)
            optimizer.zero_grad()
            (loss := (layer(inputs) - targets).square().mean()).backward()
            optimizer.step()
        return loss.item()

    assert final_loss(lambda weights: Soap(weights, 0)) < final_loss(torch.optim.Adam) / 10


def test_an_update_in_which_the_learner_never_acts_does_not_end_the_run(tmp_path):
    heads_up = {"game": "spit", "num_players": 2, "opponents": "random", "opponent_share": 1}
    run = train(TrainConfig(**SMALL | {"tables": 1}, **heads_up, steps=10), tmp_path)
    assert learned(run.folder)[2][0]["steps"] == 0
    assert run.finished


@pytest.mark.parametrize("gradient", [torch.nan, 1e30])
def test_a_gradient_that_overflows_is_reported_as_divergence(tmp_path, monkeypatch, gradient):
    def overflow(_, parameters):
        parameters[0].grad.fill_(gradient)

    monkeypatch.setattr(ProcessGroup, "average_gradients", overflow)
    with pytest.raises(SevensError, match="training diverged"):
        train(TrainConfig(**SMALL, game="spit"), tmp_path)


def test_a_run_that_diverges_is_told_only_of_settings_that_its_method_takes(tmp_path, monkeypatch):
    def overflow(optimizer):
        optimizer.param_groups[0]["params"][0].data.fill_(torch.inf)

    monkeypatch.setattr(Soap, "step", overflow)
    with pytest.raises(SevensError, match=r"Try a smaller learning_rate$"):
        train(TrainConfig(**SMALL, game="spit"), tmp_path)


def test_one_rival_trembles_at_a_share_of_the_tables_of_self_play():
    matchmaker = Matchmaker(TrainConfig(opponents="caller", opponent_share=0.5, tremble_share=0.4))
    present, rng = matchmaker.new_network(), np.random.default_rng(0)
    tables, seating = matchmaker.seat_tables(Shard(0, 1000), [], rng, present)
    _, warm, own = tables.policies
    assert (own.network, present.temperatures.tolist()) == (present, [1, 1, 1])
    assert ((warm.network.temperatures > 5) & (warm.network.temperatures < 30)).all()
    trembling = (seating == 1).sum(axis=1)
    assert (trembling[:500].max(), trembling.max()) == (0, 1)
    assert trembling[500:].mean() == pytest.approx(0.4, abs=0.06)
    with pytest.raises(SevensError, match="no table is one of self-play"):
        TrainConfig(opponent_share=1, tremble_share=0.4)
