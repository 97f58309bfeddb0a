"""A setting changes the run, or it is refused."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest
import torch

from sevens_agents import Style, load_policy
from sevens_agents.neural.tensor_file import read_tensor_file
from sevens_env import SevensError, game_rules
from sevens_training.training import TrainConfig, read_config, resume, train

BASE = {"game": "mini", "steps": 70, "tables": 10, "minibatch": 16, "width": 8, "depth": 1}
CHANGED = {
    "game": "spit",
    "num_players": 3,
    "rules": {"ante": 3},
    "vary": {"ante": [1]},
    "vary_share": 0.9,
    "match_hands": 2,
    "seed": 1,
    "steps": 100,
    "minutes": 1e-6,
    "tables": 11,
    "shards": 2,
    "opponents": "random",
    "opponent_share": 0.8,
    "past_share": 0.5,
    "learner_seat_share": 0.9,
    "network": "plain",
    "width": 9,
    "depth": 2,
    "learning_rate": 0.01,
    "final_learning_rate": 0.5,
    "minibatch": 9,
    "epochs": 2,
    "gae_lambda": 0.1,
    "average_span": 0.9,
    "clip": 1e-4,
    "entropy": 0.5,
    "final_entropy": 0.5,
    "magnet": 1.0,
    "hidden_critic": False,
    "balance_tables": False,
    "temperature": 0.5,
    "final_temperature": 0.5,
    "no_fold_steps": 1000,
    "magnet_share": 0.5,
    "tremble_share": 0.9,
    "final_average": 0.9,
}
EXCEPTIONS = {
    "keep": {"keep_every"},
    "log": {"eval_every", "eval_against", "curve_hands", "eval_match_hands", "exact"},
    "place work": {"processes", "batch_growth"},
}
REFUSED = {
    "ppo": "temperature final_temperature no_fold_steps magnet_share tremble_share final_average",
    "policy_iteration": "network clip entropy final_entropy magnet hidden_critic balance_tables "
    "match_hands",
}


def weights(run):
    tensors, _ = read_tensor_file(run.policy_file, "policy", 3)
    return {name: each.tolist() for name, each in tensors.items()}


@pytest.mark.parametrize("method", REFUSED)
@pytest.mark.slow
def test_each_setting_changes_the_saved_weights_or_is_refused(method, tmp_path):
    def trained(folder, **changes):
        settings = BASE | {"method": method} | changes
        if "minutes" in changes:
            del settings["steps"]
        if "num_players" in changes:  # Only a larger game has other table sizes.
            settings["game"] = CHANGED["game"]
        if changes.keys() & {"vary", "vary_share"}:  # So that a shard draws its rules.
            settings |= {"vary": CHANGED["vary"], "shards": 4}
        return train(TrainConfig(**settings), tmp_path / folder)

    base, found, refused = trained("base"), {}, set()
    assert weights(trained("again", keep_every=1, eval_every=99, curve_hands=2)) == weights(base)
    (other,) = REFUSED.keys() - {method}
    values = CHANGED | {"method": other, "start_from": base.policy_file}
    for name in TrainConfig.model_fields.keys() - set().union(*EXCEPTIONS.values()):
        try:
            found[name] = weights(trained(name, **{name: values[name]}))
        except SevensError:
            refused.add(name)
    assert refused == set(REFUSED[method].split())
    assert [name for name in found if found[name] == weights(base)] == []
    assert found["num_players"] != found["game"]
    assert weights(trained("unvaried", shards=4)) != found["vary"] != found["vary_share"]


IDLE = [
    ("opponents", {"opponents": "caller", "opponent_share": 0}),
    ("opponents", {"opponents": "caller", "tables": 2}),
    ("opponent_share", {"opponent_share": 0.001}),
    ("past_share", {"past_share": 0.001}),
    ("past_share", {"past_share": 0.5, "opponent_share": 0, "learner_seat_share": 1}),
    ("learner_seat_share", {"learner_seat_share": 0.5, "opponent_share": 0}),
    ("learner_seat_share", {"learner_seat_share": 1}),
    ("balance_tables", {"balance_tables": False, "opponent_share": 0}),
    ("balance_tables", {"balance_tables": False, "opponent_share": 1, "learner_seat_share": 0}),
    ("curve_hands", {"curve_hands": 9}),
]


@pytest.mark.parametrize(("name", "settings"), IDLE)
def test_a_setting_that_others_leave_idle_is_refused_except_in_an_old_run(name, settings, tmp_path):
    with pytest.raises(SevensError, match=f"^{name} would have no effect, since"):
        TrainConfig(method="ppo", **settings)
    lines = [f"{key} = {value!r}".lower() for key, value in settings.items()]
    (tmp_path / "old.toml").write_text("\n".join(["format_version = 2", *lines]))
    old = read_config(tmp_path / "old.toml")
    assert getattr(old, name) in (getattr(TrainConfig(method="ppo"), name), 0)
    assert old.opponent_share in (settings.get("opponent_share", 0.4), 0)


@pytest.mark.parametrize(
    ("settings", "is_ppo"),
    [
        ({}, False),
        ({"network": "seatwise", "past_share": 0.9}, False),
        ({"start_from": "champion", "game": "stud"}, False),
        ({"start_from": "champion-v1"}, True),
        ({"start_from": "not_imported:Policy"}, True),
        ({"opponents": ["champion-v1", "equity", Style()]}, False),
        ({"opponents": {"reader": 9, "not_imported:Policy": 1}}, True),
        ({"opponents": Path(__file__).parents[2] / "formats/run_recurrent_v2"}, True),
        ({"network": "recurrent"}, True),
        ({"entropy": 0.1}, True),
        ({"rules": {"hands": 2}}, True),
        ({"width": 2000}, True),
        ({"width": np.int64(2000)}, True),
    ],
)
def test_the_default_is_policy_iteration_unless_only_ppo_can_do_it(settings, is_ppo):
    config = TrainConfig(**settings)
    assert config == TrainConfig(method="ppo" if is_ppo else "policy_iteration", **settings)


def test_a_run_from_a_network_too_wide_for_policy_iteration_uses_ppo(tmp_path):
    first = train(TrainConfig(**BASE | {"steps": 1, "width": 1025}, network="seatwise"), tmp_path)
    for given in ({}, {"network": "seatwise"}):
        assert TrainConfig(start_from=first.policy_file, **given).method == "ppo"


@pytest.mark.parametrize("method", REFUSED)
@pytest.mark.slow
def test_start_from_decides_the_network_and_another_is_refused(method, tmp_path):
    first = train(TrainConfig(**BASE | {"steps": 1}, network="seatwise"), tmp_path / "first")
    settings = {"game": "mini", "steps": 1, "tables": 4, "method": method}
    config = TrainConfig(**settings, start_from=first.policy_file)
    (tmp_path / "my.toml").write_text(config.to_toml())
    run = train(read_config(tmp_path / "my.toml"), tmp_path / "second")
    assert (run.config.network, run.config.width, run.config.depth) == ("seatwise", 8, 1)
    for name, value in {"width": 192, "depth": 3, "network": "cardwise"}.items():
        with pytest.raises(SevensError, match=f"{name} is {value}|only the seatwise"):
            train(
                TrainConfig(**settings, start_from=first.folder, **{name: value}), tmp_path / "no"
            )
    assert not (tmp_path / "no").exists()


def test_threads_act_in_the_callers_process_too(tmp_path):
    seen, config = set(), TrainConfig(**BASE | {"steps": 1})
    train(config, tmp_path, threads=2, on_update=lambda *_: seen.add(torch.get_num_threads()))
    assert (seen, torch.get_num_threads()) == ({2}, 1)


def test_a_config_takes_rules_paths_and_styles(empty_folder):
    rules, style = game_rules("mini", ante=3), Style.of("caller", bluffs=0.5)
    settings = BASE | {"game": rules, "steps": 1}
    train(TrainConfig(**settings), "champion")
    run = train(TrainConfig(**settings, opponents=[Path("champion"), style, "random"]), "run")
    stored = read_config("run/config.toml")
    assert stored == run.config == resume("run").config
    assert stored.opponents == (str(empty_folder / "champion"), style, "random")
    assert stored.table_rules() == [rules]
    both = TrainConfig(game=game_rules("passing", ante=3), num_players=(3, 7)).table_rules()
    assert both == [game_rules("passing", ante=3, num_players=n) for n in (3, 7)]


def test_what_a_run_cannot_store_is_refused_in_plain_words():
    with pytest.raises(SevensError, match="each must be a name, a path, a Style"):
        TrainConfig(opponents=load_policy("caller"))
    with pytest.raises(SevensError, match="no style"):
        TrainConfig(opponents=[dataclasses.asdict(Style()) | {"bluff": 1}])
    with pytest.raises(SevensError, match="not both"):
        TrainConfig(game=game_rules("mini"), rules={"ante": 3})
    with pytest.raises(SevensError, match="clip is a setting of ppo"):
        train(TrainConfig(method="policy_iteration").model_copy(update={"clip": 0.1}))
