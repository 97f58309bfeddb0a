"""The shipped `adaptive` player, its beliefs and its file."""

import copy
import itertools
import pickle
import zlib

import numpy as np
import pytest
import torch

import sevens_env
from sevens_agents import OPEN_SEAT, Tables, load_field, load_policy
from sevens_agents.adaptive import AdaptivePolicy, beliefs, tells_of
from sevens_agents.datasets import collect_dataset
from sevens_agents.neural.tensor_file import read_tensor_file, write_tensor_file
from sevens_env import Action, SevensError, game_rules
from sevens_training import compare_policies, evaluate_policy, play_table

RULES = game_rules()


def ends(rival, hands, rules=RULES):
    """Seat 0's observations of finished hands, among such rivals."""
    field = load_field(rival, rules)
    tables = Tables(rules, [*field, load_policy("champion", rules)], 0)
    seating = field.seating(tables.rng, hands, rules.num_players)
    seating[:, 0] = len(field)
    tables.deal(seating)
    return tables.states.observe(0)[0]


def shown(player, observations, table=0):
    for row in observations:
        player.locate([table], [0])
        player.end_hands(row[None])
    return player.beliefs(table, 0)


def likeliest(shares):
    return max(shares, key=shares.get)


@pytest.fixture(scope="module")
def decisions():
    tables = Tables(RULES, [load_policy("reader")], 0)
    found = tables.collect(np.full((1, 7), OPEN_SEAT), 0)
    return found.observation, found.action_mask


def chances(player, decisions, table=0):
    player.locate(np.full(len(decisions[0]), table), np.zeros(len(decisions[0]), int))
    return player.probabilities(*decisions)


@pytest.mark.parametrize(
    ("rival", "kind"),
    [("archetypes", "scripted"), ("champion-v1", "champion-v1"), ("champion", "champion")],
)
def test_it_knows_a_table_within_ten_hands(rival, kind):
    assert shown(load_policy("adaptive"), ends(rival, 10))[kind] > 0.8


def test_it_notices_when_its_rivals_change():
    player = load_policy("adaptive")
    assert likeliest(shown(player, ends("archetypes", 30))) == "scripted"
    assert likeliest(shown(player, ends("champion", 8))) == "champion"


def test_it_is_the_champion_until_it_knows_better_and_again_once_told_to_forget(decisions):
    player, champion = load_policy("adaptive"), load_policy("champion").probabilities(*decisions)
    np.testing.assert_allclose(chances(player, decisions), champion, atol=2e-3)
    shown(player, ends("archetypes", 10))
    assert np.abs(chances(player, decisions) - champion).max() > 0.5
    np.testing.assert_allclose(chances(player, decisions, table=1), champion, atol=2e-3)
    for twin in (copy.deepcopy(player), pickle.loads(pickle.dumps(player))):
        assert (chances(twin, decisions) == chances(player, decisions)).all()
        twin.end_episodes(np.array([0]))
        np.testing.assert_allclose(chances(twin, decisions), champion, atol=2e-3)
    assert likeliest(player.beliefs(0, 0)) == "scripted"


def test_in_a_pettingzoo_loop_it_learns_from_its_turns_at_the_ends():
    env, rng = sevens_env.env(RULES.for_match(6)), np.random.default_rng(0)
    player, rival = load_policy("adaptive"), load_policy("reader")
    env.reset(seed=0)
    for agent in env.agent_iter():
        seen, _, is_over, *_ = env.last()
        player.locate([0], [0])
        actor = player if agent == "player_0" else rival
        batch = seen["observation"][None], seen["action_mask"][None]
        env.step(None if is_over else actor.act(*batch, rng)[0])
    assert likeliest(player.beliefs(0, 0)) == "scripted"


def test_tables_hold_the_twin_that_plays():
    player = load_policy("adaptive")
    tables = Tables(RULES.for_match(9), [player, load_policy("reader")], 0)
    list(itertools.islice(tables.hands([[0, 1, 1, 1, 1, 1, 1]]), 8))
    assert tables.policies[0].beliefs(0, 0)["scripted"] > 0.8 > player.beliefs(0, 0)["scripted"]


def test_a_dataset_has_its_adapted_play_and_the_ends_that_it_read():
    rules = RULES.for_match(5)
    own, champion = (collect_dataset(p, game=rules, episodes=2) for p in ("adaptive", "champion"))
    assert (own.action == Action.WAIT).sum() == 2 * 5
    assert own.action.tolist() != champion.action.tolist()


def test_without_ends_to_read_it_scores_as_the_champion():
    assert evaluate_policy("adaptive", hands=700) == evaluate_policy("champion", hands=700)


def test_compiled_play_is_that_of_its_act():
    class InPython(AdaptivePolicy):
        keeps_seats_apart, act = True, AdaptivePolicy.act

    rules = RULES.for_match(6)
    player = load_policy("adaptive", rules)
    scores = (
        evaluate_policy(each, hands=420, match_hands=6).by_deal_and_hand
        for each in (player, InPython(player.repertoire, rules), "champion")
    )
    compiled, in_python, champion = scores
    assert (compiled == in_python).mean() > 0.9 > 0.5 > (compiled == champion).mean()


@pytest.mark.slow
def test_in_matches_it_wins_far_more_from_the_archetypes():
    result = compare_policies("adaptive", "champion", hands=12_600, match_hands=60)
    assert result.ci95[0] > 5
    assert result.first.by_hand[0] == pytest.approx(result.second.by_hand[0], abs=0.5)
    assert evaluate_policy("adaptive", hands=12_600, match_hands=60, processes=2) == result.first


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*was trained with")
def test_it_adapts_over_an_evening_from_which_rivals_leave():
    def won(name):
        seats = [name, "archetypes", "reader"]
        return play_table(seats, hands=30, evenings=200).seats[0]

    assert won("adaptive").ci95[0] > won("champion").ci95[1]


def test_under_other_rules_it_says_that_it_does_not_adapt(decisions):
    rules = game_rules(piggy_survives_ties=True)
    with pytest.warns(UserWarning, match=r"piggy_survives_ties=False \(now True\).*does not adapt"):
        player = load_policy("adaptive", rules)
    before = chances(player, decisions)
    shown(player, ends("archetypes", 10))
    assert (chances(player, decisions) == before).all()
    with pytest.raises(SevensError, match="stud has no adaptive"):
        load_policy("adaptive", "stud")


def test_a_batch_needs_its_places_and_legal_actions(decisions):
    player, (seen, masks) = load_policy("adaptive"), decisions
    with pytest.raises(SevensError, match="call locate"):
        player.probabilities(seen, masks)
    with pytest.raises(SevensError, match="no legal action"):
        chances(player, (seen, 0 * masks))
    waits = np.eye(masks.shape[1], dtype=np.int8)[[Action.WAIT]]
    player.locate([0], [0])
    assert player.act(ends("reader", 1), waits, np.random.default_rng(0)) == [Action.WAIT]


def test_the_tells_never_change():
    """Saved players read them."""
    tables = Tables(RULES, [load_policy("random")], 0)
    tables.deal(np.zeros((20, 7), int))
    tells = tells_of(tables.states.observe(0)[0], RULES)
    assert zlib.crc32((tells * 64).round().astype(np.int16).tobytes()) == 3832126462


def test_beliefs_are_bayes_rule_over_every_table(monkeypatch):
    monkeypatch.setattr(beliefs, "_CHANGE", 1e-12)
    hands, found = np.random.default_rng(0).random((4, 1, 3, 2)), beliefs.Beliefs.at_first(1, 3, 2)
    for likelihoods in hands:
        found = found.after(likelihoods)
    tables = np.array([*itertools.product(range(2), repeat=3)])
    prior = 0.4 / 8 + 0.3 * (tables == tables[:, :1]).all(axis=1)
    weights = prior * hands.prod(axis=0)[0, np.arange(3), tables].prod(axis=1)
    assert found.shares[0, 1] == pytest.approx(np.average(tables.mean(axis=1), weights=weights))


def test_a_saved_player_opens_whole_and_a_damaged_one_is_refused(decisions, tmp_path):
    player, path = load_policy("adaptive"), tmp_path / "policy.safetensors"
    player.repertoire.save(path)
    state = torch.get_rng_state()
    loaded, hands = load_policy(tmp_path), ends("champion-v1", 8)
    assert (torch.get_rng_state() == state).all()
    assert shown(loaded, hands) == shown(player, hands)
    assert (chances(loaded, decisions) == chances(player, decisions)).all()
    tensors, facts = read_tensor_file(path, "policy", 3)
    for broken in (
        (tensors | {"gains": torch.zeros(3)}, facts),
        (tensors | {"reader.0.bias": tensors["reader.0.bias"] * np.nan}, facts),
        ({name: tensors[name] for name in [*tensors][:-1]}, facts),
        (tensors, facts | {"kinds": "[]"}),
        (tensors, facts | {"kinds": '{"a": ["os:system", "passing", 1, 1]}'}),
    ):
        write_tensor_file(path, "policy", 3, *broken)
        with pytest.raises(SevensError, match="is damaged"):
            load_policy(path)
