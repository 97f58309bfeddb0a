import dataclasses
import pickle

import gymnasium
import numpy as np
import pytest

from sevens_agents import ARCHETYPES, Style, load_policy
from sevens_env import GAMES, SevensError
from sevens_training import evaluate_policy
from sevens_training.learning.fingerprints import policy_fingerprint

BLUFFER = Style(builds_low=0.8, bluffs=0.9)


def score(policy, against="archetypes", game="passing"):
    return evaluate_policy(policy, against, game=game, hands=140)


@pytest.mark.parametrize("name", ARCHETYPES)
def test_an_archetype_is_a_style(name):
    assert score(Style.of(name)) == score(name)


def test_a_style_plays_alike_as_an_object_a_file_an_attribute_and_a_pickle(tmp_path):
    text = 'LIKE = "Low_Builder"\r\nbluffs = 0.9\r\nraises-at = 1\r\n'
    (path := tmp_path / "uncle.TOML").write_bytes(text.encode("utf-8-sig"))
    style = Style.of("low_builder", bluffs=0.9, raises_at=1.0)
    assert score(path) == score(str(path)) == score(style) != score("low_builder")
    assert score(f"{__name__}:BLUFFER") == score(pickle.loads(pickle.dumps(load_policy(BLUFFER))))
    assert score("reader", style) == score("reader", [path])


def test_a_style_is_an_opponent_in_a_single_seat_environment():
    env = gymnasium.make("sevens_agents:sevens/Passing-v0", opponents=BLUFFER)
    assert env.reset(seed=1)[0].any()


def test_a_run_notices_that_a_style_file_has_changed():
    one, other = (policy_fingerprint("a.toml", load_policy(s)) for s in (Style(), BLUFFER))
    assert one != other


def test_settings_do_what_they_say():
    assert score(Style(calls_at=0)).fold_rate == 0 < score(Style()).fold_rate
    assert score(Style(builds_low=5)).low_rate > score(Style(builds_low=-5)).low_rate
    assert score(Style(bluffs=1)).raise_rate > score(Style(bluffs=0)).raise_rate


@pytest.mark.parametrize("game", GAMES)
def test_styles_at_the_ends_of_their_ranges_play_legally(game):
    rng, settings = np.random.default_rng(0), dataclasses.fields(Style)
    styles = [
        Style(**{each.name: rng.choice(each.metadata["range"]) for each in settings})
        for _ in range(30)
    ]
    policies = [load_policy(style, game) for style in styles]
    for policy in policies:  # As objects of the user's, their actions are checked.
        policy.act = policy.act
    assert evaluate_policy(policies[0], policies, game=game, hands=14).hands >= 14


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bluff = 0.1", "no setting 'bluff': choose from like, builds_low, .*bluffs"),
        ("bluffs = 20", "bluffs must be a number from 0 to 1, not 20"),
        ("bluffs = nan", "bluffs must be a number from 0 to 1, not nan"),
        ("bluffs = true", "bluffs must be a number from 0 to 1, not True"),
        ('spite = "0.1"', "spite must be a number from 0 to 5, not '0.1'"),
        ('like = "shark"', "like must be one of 'low_builder'"),
        ("name = 1", "no setting 'name'"),
        ("bluffs = ", "is not TOML"),
    ],
)
def test_a_bad_style_file_is_refused_by_name(text, message, tmp_path):
    (path := tmp_path / "uncle.toml").write_text(text)
    with pytest.raises(SevensError, match=f"uncle.toml.*{message}"):
        load_policy(path)
