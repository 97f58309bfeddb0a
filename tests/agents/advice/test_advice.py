import json
from dataclasses import replace

import numpy as np
import pytest

import sevens_env
from sevens_agents import Field, Tables, advise, load_policy
from sevens_agents.advice import Advisor, decisions_of
from sevens_agents.advice.estimates import estimate_choices
from sevens_agents.advice.likely_worlds import likely_worlds
from sevens_cli.main import main
from sevens_env import GAMES, SevensError, game_rules
from sevens_env.histories import write_hands
from sevens_env.views.table_view import table_view
from tests.env.observation.twins import record_hand, twin_of
from tests.env.play import NEVER_FOLDS, moments

DEALT = "As 2h 3d 7c 8h Qs Kc"
TABLES = [
    *GAMES.values(),
    game_rules(num_players=3, reveal_rounds=2),
    game_rules("stud", num_players=8),
]


def a_record(rules, seed=1):
    env = sevens_env.env(rules)
    for _ in moments(env, seed, NEVER_FOLDS):
        pass
    return env.hand_records()[0]


def worlds_for(advisor, view, n):
    rng = np.random.default_rng(0)
    seating = advisor._seating(view.viewer, n, rng)
    return likely_worlds(
        view, advisor._beliefs, Tables(view.rules, advisor._policies, rng), seating
    )


@pytest.mark.parametrize("rules", TABLES, ids=range(len(TABLES)))
@pytest.mark.slow
def test_every_kind_of_decision_gets_advice_from_worlds_that_fit_the_view(rules):
    advisor = Advisor("reader", "archetypes", rules)
    decisions = decisions_of(a_record(rules), 1)
    for view, played in {(d.view.phase, d.view.round % 3): d for d in decisions}.values():
        choices = advisor.advise(view).choices
        assert played in [choice.action for choice in choices]
        assert sum(choice.probability for choice in choices) == pytest.approx(1)
        assert [c.tokens for c in choices] == sorted((c.tokens for c in choices), reverse=True)
        assert all(c.ci95[0] <= c.tokens <= c.ci95[1] for c in choices)
        folds = [(c.tokens, *c.ci95) for c in choices if c.action == "fold"]
        assert folds in ([], [(-view.seats[1].staked,) * 3])
        assert all(table_view(world, rules, 1) == view for world in worlds_for(advisor, view, 3))


@pytest.mark.parametrize("game", ["passing", "spit"])
def test_cards_that_the_seat_cannot_see_do_not_change_the_advice(game):
    advisor, rng = Advisor("reader", game=game), np.random.default_rng(1)
    hand = record_hand(GAMES[game], 5, NEVER_FOLDS)
    for index in range(1, len(hand.stages) - 1, 3):
        (seat, _), found = hand.stages[index].moves[-1], []
        for each in hand.until(index), twin_of(hand.until(index), seat, rng):
            env = sevens_env.env(game)
            env.reset(seed=each.seed, options=each.setup)
            for _, action in [move for stage in each.stages for move in stage.moves][:-1]:
                env.step(action)
            found.append((env.view(), advisor.advise(replace(env.view(), viewer=seat))))
        assert found[0][0] != found[1][0]
        assert found[0][1] == found[1][1]


def test_sampling_a_policy_with_only_act_finds_its_probabilities():
    class OnlyActs:
        act = load_policy("champion-v1").act

    exact, sampled = (
        {choice.action: choice.probability for choice in advise(DEALT, each, "caller").choices}
        for each in ("champion-v1", OnlyActs())
    )
    assert len(exact) == 35
    assert sampled == pytest.approx(exact, abs=0.08)
    assert max(exact.values()) > 0.2


def test_advice_overrules_a_policy_that_is_plainly_wrong():
    hand = "players: 2; dealer: 0; Ac Ad Ah; up: 2c; bets: complete"
    choices = advise(hand, "random", "caller", game="stud").choices
    assert choices[-1].action == "fold"


def test_luck_does_not_put_an_unlikely_choice_first_and_evidence_does():
    rng, chances = np.random.default_rng(0), np.array([1.0] + [0] * 30)
    for lead, wins in ((-5, 0), (60, 50)):
        tokens = rng.normal(0, 30, (50, 160, 31)) + np.array([0, lead] + [-5] * 29)
        tokens[:, 16:, 1:] = np.nan
        best = [np.argmax([each[0] for each in estimate_choices(t, chances, 10)]) for t in tokens]
        assert np.count_nonzero(best) == pytest.approx(wins, abs=5)


def test_a_blunder_costs_what_it_loses_and_a_lucky_fold_does_not_come_first():
    rng = np.random.default_rng(0)
    tokens = rng.normal(0, 20, (160, 31)) + np.array([20] + [-6] * 30)
    tokens[16:, 1:] = np.nan
    values = [each[0] for each in estimate_choices(tokens, np.array([1.0] + [0] * 30), 10)]
    assert np.mean(values[1:]) == pytest.approx(-6, abs=3)
    calls = rng.normal(0, 60, 400)
    for mean, is_fold_best in ((-16, False), (-25, True), (-40, True)):
        tokens = np.column_stack([np.full(400, -15.0), calls - calls.mean() + mean])
        fold, call = estimate_choices(tokens, np.array([0, 1.0]), 10)
        assert (fold, fold[0] > call[0]) == ((-15, -15, -15), is_fold_best)
        assert call[0] == pytest.approx(mean - 0.065 * calls.std()) or not is_fold_best


def test_the_interval_holds_the_models_error_however_many_worlds_there_are():
    calls = np.tile([-30.0, 30.0], 50_000)
    tokens = np.column_stack([np.full(len(calls), -15.0), calls])
    fold, (value, low, high) = estimate_choices(tokens, np.array([0, 1.0]), 10)
    assert fold == (-15, -15, -15)
    assert value == pytest.approx(-0.065 * 30)
    assert (high - low) / 2 == pytest.approx(1.96 * 0.06 * 30, abs=0.01)


@pytest.mark.parametrize(("mean", "expected"), [(-20, -20), (0, -1), (20, 20 - 0.065 * 30)])
def test_optimism_takes_at_most_a_fifth_of_the_gain_over_folding(mean, expected):
    tokens = np.column_stack([np.full(400, -5.0), np.tile([-30.0, 30.0], 200) + mean])
    _, (value, *_) = estimate_choices(tokens, np.array([0, 1.0]), 10, staked=5)
    assert value == pytest.approx(expected)


def test_bets_are_named_as_players_name_them():
    choices = advise("players: 3; As 2h 3d; up: Kc 9h", "caller", game="stud8").choices
    assert {c.action: c.words for c in choices} == {
        "call": "bring in for 2",
        "raise": "complete to 5",
    }


def test_a_seat_that_is_not_to_act_and_a_view_of_all_cards_are_refused():
    env = sevens_env.env("stud")
    env.reset(seed=1)
    with pytest.raises(SevensError, match="has no decision to make"):
        advise(env.view(f"player_{(env.view().actor + 1) % 7}"), "caller")
    with pytest.raises(SevensError, match="one seat's view"):
        advise(env.view(), "caller")


def test_the_command_takes_cards_a_text_file_and_a_recorded_decision(capsys, empty_folder):
    def ask(*words):
        main(["advise", *words, "--policy", "reader", "--json"])
        return json.loads(capsys.readouterr().out)

    (empty_folder / "hand.txt").write_bytes(f"# Friday\r\nDealt: {DEALT}\r\n".encode("utf-8-sig"))
    assert ask(DEALT) == ask(*DEALT.split()) == ask("hand.txt")
    assert list(ask(DEALT)["choices"][0]) == ["action", "words", "probability", "tokens", "ci95"]
    assert ask(DEALT.replace("s", "♠") + " #" + "♠" * 99) == ask(DEALT)
    write_hands("hands.jsonl", [record := a_record(GAMES["stud8"])])
    assert (
        ask("hands.jsonl", "--seat", "2", "--decision", "3")["played"]
        == decisions_of(record, 2)[2].action
    )
    with pytest.raises(SystemExit, match="with --decision:\n  1 betting round 1 of 5"):
        ask("hands.jsonl")
    main(["advise", DEALT, "--policy", "reader"])
    assert "The others play as reader would" in capsys.readouterr().out


def test_advice_takes_a_fields_weights():
    rules = game_rules("stud", num_players=2)
    advisor = Advisor("caller", Field({"caller": 0, "random": 1}), rules)
    seating = advisor._seating(0, 50, np.random.default_rng(0))
    assert {advisor._policies[index].name for index in seating[:, 1]} == {"random"}


def test_the_command_takes_a_fields_weights_and_draw(monkeypatch):
    def stop(view, policy, against, seed):
        raise LookupError(against)

    monkeypatch.setattr("sevens_cli.commands.advise.advise", stop)
    with pytest.raises(LookupError) as asked:
        main(["advise", DEALT, "--against", "caller=3", "reader", "--draw", "table"])
    assert asked.value.args == (Field({"caller": 3, "reader": 1}, draw="table"),)
    with pytest.raises(SystemExit, match="--draw goes with --against"):
        main(["advise", DEALT, "--draw", "order"])


def test_advice_does_not_name_a_rival_without_weight():
    rules = game_rules("mini", deck="As 2c 7c Kc Kd", hand_size=2)
    advice = Advisor("caller", {"caller": 0, "random": 1}, rules).advise("As 2c")
    assert advice.assumes.startswith("The others play as random would")
