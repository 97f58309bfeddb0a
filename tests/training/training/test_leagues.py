"""Runs against a `Field`, and the callback that controls a run."""

import json

import numpy as np
import pytest

from sevens_agents import OPEN_SEAT, Field, Style, load_policy
from sevens_agents.neural import TrainedPolicy, make_network
from sevens_cli.main import main
from sevens_env import SevensError, game_rules
from sevens_training import evaluate_policy
from sevens_training.learning.matchmaking import Matchmaker, Shard, opponent_figures
from sevens_training.learning.metrics import short_names
from sevens_training.run_folder import RunFolder
from sevens_training.training import TrainConfig, exploit, read_config, resume, train
from sevens_training.training.runs import CURVE_SEED, _to_store
from tests.training.training.test_runs import learned

THREE = game_rules("spit", num_players=3)
TINY = {"game": THREE, "method": "ppo", "steps": 400, "tables": 16, "width": 4}
FIELD = Field({"caller": 3, Style(bluffs=0.5): 1}, draw="table")


def sevens(line):
    main(line.split())


def stop_at(update, seen):
    def callback(progress, figures, control):
        seen.append(control.policy)
        if figures["update"] == update:
            control.stop()

    return callback


def weights(policy):
    return [each.tolist() for each in policy.network.state_dict().values()]


def assert_a_stopped_run_resumes(config, folder):
    seen, whole = [], train(config, folder / "whole")
    run = train(config, folder / "cut", on_update=stop_at(2, seen))
    assert (run.finished, run.stopped, whole.stopped, len(seen)) == (False, True, False, 2)
    assert len(RunFolder(run.folder).metrics()) == 2
    assert weights(seen[0]) != weights(seen[1]) == weights(load_policy(run.policy_file))
    assert resume(run.folder).finished
    assert learned(run.folder) == learned(whole.folder)
    assert not list(run.folder.glob("*.partial"))


def test_a_callback_sees_the_policy_and_stops_a_run_that_then_resumes_exactly(tmp_path):
    assert_a_stopped_run_resumes(TrainConfig(**TINY, opponents=FIELD), tmp_path)


def test_a_callback_that_needs_only_two_arguments_gets_two(tmp_path):
    extras = []
    train(TrainConfig(**TINY), tmp_path / "a", on_update=lambda _, __, x=1: extras.append(x))
    assert set(extras) == {1}
    with pytest.raises(SevensError, match="on_update must take"):
        train(TrainConfig(**TINY), tmp_path / "b", on_update=lambda figures: None)
    assert not (tmp_path / "b").exists()


def test_a_field_goes_through_a_config_file(tmp_path):
    config = TrainConfig(opponents=FIELD, eval_every=9, eval_against={"archetypes": 1, "caller": 2})
    (file := tmp_path / "config.toml").write_text(config.to_toml())
    assert (
        read_config(file) == config != TrainConfig(**config.model_dump() | {"opponents": [*FIELD]})
    )
    assert read_config(file).opponents == FIELD
    stored = "entries = ['caller', {bluffs = 0.5}]\nweights = [3, 1]\ndraw = 'table'"
    file.write_text(f"format_version = 3\n[opponents]\n{stored}")
    assert read_config(file).opponents == FIELD
    file.write_text("opponents = {caller = 3, reader = 1}")
    assert read_config(file).opponents == Field(["caller", "reader"], [3, 1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("opponents = {caller = -3}", "weight of caller"),
        ("opponents = {caller = nan}", "weight of caller"),
        ("opponents = {}", "the field is empty"),
        ("opponents = []", "the field is empty"),
        ("opponents = {entries = ['caller'], weight = [1]}", "no 'weight'"),
        ("opponents = {entries = ['caller'], draw = 'order'}", "length must be 6, not 1"),
        ("eval_against = 'caller'", "there is no eval_every"),
        ("eval_every = 9\neval_against = 'nobody'", "no policy 'nobody'"),
        ("eval_every = 9\neval_against = {'unimported:Policy' = 1}", "is not imported"),
    ],
)
def test_a_bad_field_starts_no_run(text, message, tmp_path):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(SevensError, match=message):
        train(read_config(tmp_path / "config.toml"), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_run_finds_its_moved_field_and_refuses_other_weights(empty_folder):
    (empty_folder / "old").mkdir()
    (empty_folder / "old/style.toml").write_text("bluffs = 0.5")
    field = {"old/style.toml": 3, "caller": 1}
    config = TrainConfig(**TINY, opponents=field, eval_every=999, eval_against=field, curve_hands=3)
    train(config, "old/run", on_update=stop_at(1, []))
    (empty_folder / "old").rename("new")
    text = (file := empty_folder / "new/run/config.toml").read_text()
    file.write_text(text.replace("3.0", "4.0"))
    with pytest.raises(SevensError, match="has changed since the checkpoint"):
        resume("new/run")
    file.write_text(text)
    assert resume("new/run").finished


def test_the_learner_meets_the_field_in_its_shares_or_its_order():
    def seating(field):
        config = TrainConfig(game=THREE, opponents=field, opponent_share=1, learner_seat_share=0)
        tables, seats = Matchmaker(config).seat_tables(Shard(0, 2000), [], np.random.default_rng(0))
        assert len(tables.policies) == 2
        return seats

    tables = seating(Field(["caller", "random", "caller"], [1, 1, 2], draw="table"))
    assert set(map(tuple, np.sort(tables).tolist())) == {(OPEN_SEAT, 0, 0), (OPEN_SEAT, 1, 1)}
    assert tables.max(axis=1).mean() == pytest.approx(0.25, abs=0.03)
    in_order = seating(Field(["caller", "random"], draw="order"))
    assert set(map(tuple, in_order.tolist())) == {(-1, 0, 1), (1, -1, 0), (0, 1, -1)}


def test_the_figures_count_a_table_once_for_each_seat_of_an_opponent():
    seating = np.array([[0, 0, -1], [-1, 0, 1], [3, -1, 3], [-1, -1, -1]])
    figures = opponent_figures(["a", "b", "c"], [(seating, np.array([3.0, 9, 50, 70]))])
    assert figures == {"met/a": 0.75, "won_from/a": 5, "met/b": 0.25, "won_from/b": 9, "met/c": 0}


def test_the_metrics_shorten_paths_as_far_as_they_stay_apart():
    assert [*short_names(["/runs/a", "reader"]).values()] == ["a", "reader"]
    assert [*short_names(["/runs/x/past", "past"]).values()] == ["x/past", "past"]


def test_the_commands_take_a_field_and_the_metrics_say_who_was_met(empty_folder, capsys):
    sevens(
        "train --game spit --num-players 3 --method ppo --steps 1 --width 4 --processes 1 "
        "--opponents caller=3 random --draw table --past-share 0.4 --eval-every 1 --run-dir "
        "lr=1 --eval-against reader caller --eval-draw order --curve-hands 30 --eval-hands 0"
    )
    folder, order = RunFolder("lr=1"), Field(["reader", "caller"], draw="order")
    assert folder.config().opponents == Field({"caller": 3, "random": 1}, draw="table")
    (line,) = folder.metrics()
    shares = [line[f"met/{name}"] for name in ("caller", "random", "past")]
    assert shares == pytest.approx([0.375, 0.125, 0.5], abs=0.07)
    assert line["won_from/random"] != line["won_from/caller"]
    score = evaluate_policy("lr=1", order, hands=30, seed=CURVE_SEED)
    assert line["eval/tokens_per_hand"] == line["eval_won_from/reader"] == score.tokens_per_hand

    capsys.readouterr()
    sevens("evaluate --policy reader --against lr=1 caller=2 --hands 30 --json --by-deal")
    printed = json.loads(capsys.readouterr().out)
    score = evaluate_policy("reader", {"lr=1": 1, "caller": 2}, hands=30)
    assert printed["by_deal"] == score.by_deal.tolist()
    assert [each["name"] for each in printed["opponents"]] == ["lr=1", "caller"]
    sevens("compare lr=1 reader --versus caller --against caller=2 random --hands 30")
    assert "2 training seeds of A and B as it is" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate --policy reader --against caller=-1", "weight of caller"),
        ("evaluate --policy reader --against caller=many", "'many' is not a number"),
        ("compare reader caller random", "--versus"),
        ("exploit caller reader --draw order", "length must be 6, not 2"),
        ("exploit caller reader --from-weights", "one trained policy"),
        ("play --against caller --draw order", "length must be 6, not 1"),
        ("train --draw table", "--draw goes with --opponents"),
    ],
)
def test_a_command_refuses_a_bad_field(line, message, empty_folder):
    with pytest.raises(SystemExit, match=message):
        sevens(line)
    assert not list(empty_folder.iterdir())


def test_an_exploiter_of_a_field_is_scored_when_its_callback_stops_it(tmp_path):
    found = exploit(FIELD, game=THREE, hands=90, run_dir=tmp_path, on_update=stop_at(1, []))
    assert (found.run.finished, found.run.config.opponents) == (False, FIELD)
    assert found.result == evaluate_policy(found.policy_file, FIELD, hands=90)
    assert [each.name for each in found.result.opponents] == ["caller", "Style"]


def test_a_run_works_out_its_defaults_from_the_policy_that_it_finds_at_its_start(tmp_path):
    def stored(config, network, game):
        rules = game_rules(game)
        TrainedPolicy(make_network(network, rules, 4, 1), rules).save(config.start_from)
        return _to_store(config)

    ahead = TrainConfig(start_from=tmp_path / "a.safetensors")  # A league's next round.
    config = stored(ahead, "seatwise", "spit")
    assert (config.method, config.learning_rate) == ("policy_iteration", 4e-3)
    copied = TrainConfig(method="ppo").model_copy(update={"start_from": tmp_path / "b.safetensors"})
    config = stored(copied, "cardwise", "stud")
    assert (config.game, config.learner_seat_share) == ("stud", 0)
    assert "width" not in config.model_dump()
