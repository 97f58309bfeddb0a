"""The seat-wise network: its inputs, and the compiled network against PyTorch."""

import zlib

import numpy as np
import pytest
import torch

import sevens_env
from sevens_agents import OPEN_SEAT, Tables, load_policy
from sevens_agents.neural import TrainedPolicy, make_network
from sevens_agents.neural.seatwise import fields
from sevens_env import GAMES, Action, BatchEnv, game_rules, parse_card

CHECKSUMS = {
    "passing": 495910030,
    "stud8": 395781448,
    "spit": 2562885719,
    "makes_it": 4240309346,
    "stud": 1040054584,
    "mini": 3548619675,
}


def decisions(rules):
    batch, rng = BatchEnv(rules, 8), np.random.default_rng(0)
    player, step, seen = load_policy("reader", rules), batch.reset(deal_seeds=range(8)), []
    for _ in range(140):
        seen.append((step.observation.copy(), step.action_mask.copy()))
        step = batch.step(player.act(step.observation, step.action_mask, rng))
    return tuple(map(np.concatenate, zip(*seen, strict=True)))


def network_for(rules, width=16, depth=2, name="seatwise"):
    torch.manual_seed(0)
    network = make_network(name, rules, width, depth).requires_grad_(False)
    for weights in network.parameters():
        weights += 0.05 * torch.randn_like(weights)
    network.sharpen(3)
    return network


@pytest.mark.parametrize("game", GAMES)
def test_the_inputs_never_change(game):
    """Saved policies read them."""
    inputs, actions = network_for(GAMES[game]).inputs_of(*decisions(GAMES[game]), GAMES[game])
    assert min(inputs.context.min(), inputs.cards.min()) == 0
    rounded = [(each * 64).round().short().numpy() for each in inputs[:2]]
    assert zlib.crc32(b"".join(each.tobytes() for each in (*rounded, actions))) == CHECKSUMS[game]


@pytest.mark.parametrize(
    ("rules", "width", "depth"),
    [
        (game_rules("passing"), 130, 3),
        (game_rules("passing", num_players=6, stack=30), 1, 1),
        (game_rules("spit"), 480, 2),  # 15 blocks are summed 8, 4, 2 and 1 at a time.
        (game_rules("stud8", num_players=8), fields.MAX_WIDTH, 1),
    ],
)
@pytest.mark.parametrize("name", ["seatwise", "rulewise"])
def test_compiled_code_computes_what_pytorch_does(rules, width, depth, name):
    network, tables = (
        network_for(rules, width, depth, name),
        Tables(rules, [load_policy("reader", rules)], 0),
    )
    found = tables.collect(np.full((4, rules.num_players), OPEN_SEAT), 0)
    inputs, meanings = network.inputs_of(found.observation, found.action_mask, rules)
    actions, chances, values = network.compiled_copy().values(found.states)
    assert (actions == meanings).all()
    log_probabilities, hidden, _ = network.log_probabilities_of(inputs)
    np.testing.assert_allclose(chances, log_probabilities.exp(), atol=1e-4)
    (staked, unit), legal = network.value_scale(found.states), actions >= 0
    expected = network(inputs.context, inputs.cards)[0].numpy()
    np.testing.assert_allclose(((values + staked) / unit)[legal], expected[legal], atol=1e-4)
    assert (values[:, fields.SLOTS] == -staked[:, 0]).all(), "a fold loses what was staked"
    choices, taken, summaries = network.compiled_copy().sample(inputs, np.random.default_rng(0))
    np.testing.assert_allclose(np.exp(taken), chances[np.arange(len(found)), choices], atol=1e-6)
    np.testing.assert_allclose(summaries, hidden, atol=1e-3)


def test_a_rival_s_row_holds_the_cards_that_passed_between_the_two_seats():
    env = sevens_env.env("passing", passes=[(1, 1)])
    hands = ["2c 3c 4c Kc Kd Kh Ks", "2d 3d 4d Qc Qd Qh Qs", *[""] * 4, "5h 6h Th Ac Ad Ah As"]
    env.reset(seed=1, options={"cards": hands, "dealer": 6})
    while env.view().phase != "betting":
        env.step(int(env.last()[0]["action_mask"].argmax()))
    seen, rules = env.last()[0], env.unwrapped.rules
    (context, rows, _), _ = network_for(rules).inputs_of(
        seen["observation"][None], seen["action_mask"][None], rules
    )

    def ranks(slot, field):
        return rows[0, slot, field : field + fields.NUM_RANKS].nonzero().flatten().tolist()

    # Seat 0 sent its deuce to seat 1, which shows it first, and was passed a five by seat 6.
    assert [ranks(slot, fields.RECEIVED_FROM) for slot in (0, 5)] == [[], [parse_card("5h") // 4]]
    assert rows[0, :6, fields.SENT_SHOWN].tolist() == [0.5, 0, 0, 0, 0, 0]
    assert rows[0, :, fields.STILL_TO_ACT].tolist() == [1] * 6 + [0]
    assert context[0, fields.POSITION] == context[0, fields.RIVALS + 5] == 1


def test_the_rulewise_inputs_never_change():
    rules = game_rules(num_players=5, reveal_rounds=4, check_raise=True, composites=False)
    inputs, _ = network_for(rules, name="rulewise").inputs_of(*decisions(rules), rules)
    rounded = [(each * 64).round().short().numpy() for each in inputs[:2]]
    assert zlib.crc32(b"".join(each.tobytes() for each in rounded)) == 1527700539


@pytest.mark.parametrize(
    "option",
    [
        {"piggy_survives_ties": True},
        {"check_raise": True},
        {"composites": False},
        {"reveal_rounds": 4},
    ],
)
def test_only_the_rulewise_network_is_told_a_house_rule(option):
    usual, house = game_rules(), game_rules(**option)
    seen = [each[:8] for each in decisions(house)]

    def told(name):
        network = network_for(usual, name=name)
        one, other = (network.inputs_of(*seen, each)[0].context for each in (usual, house))
        return (one != other)[:, fields.STAGE + 1 :].any(1).tolist()

    assert (told("seatwise"), told("rulewise")) == ([False] * 8, [True] * 8)


def test_the_rulewise_network_knows_which_hidden_cards_a_rival_passed_it():
    env = sevens_env.env("passing", passes=[(2, 1)])
    hands = ["2c 3c 4c Kc Kd Kh Ks", *[""] * 5, "5h 7h Th Ac Ad Ah As"]
    env.reset(seed=1, options={"cards": hands, "dealer": 6})
    while env.view().phase != "betting" or env.view().round < 1 or env.view().actor:
        mask = env.last()[0]["action_mask"]
        env.step(Action.CALL if mask[Action.CALL] else int(mask.argmax()))
    seen, rules = env.last()[0], env.unwrapped.rules
    (_, rows, _), _ = network_for(rules, name="rulewise").inputs_of(
        seen["observation"][None], seen["action_mask"][None], rules
    )
    # Seat 6 passed a five and a seven. The four and the five are now face up.
    known = rows[0, :, fields.KNOWS : fields.KNOWS + fields.NUM_RANKS].nonzero().tolist()
    assert known == [[5, parse_card("7h") // 4]]
    assert rows[0, :, fields.KNOWS_WILDS].tolist() == [0, 0, 0, 0, 0, 1, 0]


def test_a_saved_policy_plays_as_it_did(tmp_path):
    rules = game_rules("passing")
    policy, batch = TrainedPolicy(network_for(rules), rules), decisions(rules)
    policy.save(tmp_path / "policy.safetensors")
    chances = load_policy(tmp_path).probabilities(*batch)
    assert (chances == policy.probabilities(*batch)).all()
    assert chances[:, Action.RAISE].any()


def test_observations_that_no_table_gives_stay_within_bounds():
    """CI runs this with bounds checks too."""
    rng = np.random.default_rng(0)
    for rules in GAMES.values():
        seen, masks = decisions(rules)
        wild = rng.choice([-3, 0, 0.3, 1, 1e9], seen.shape).astype(np.float32)
        seen[:, 52:] = np.where(rng.random(seen.shape) < 0.3, wild, seen)[:, 52:]
        inputs, _ = network_for(rules, name="rulewise").inputs_of(seen, masks, rules)
        assert all(0 <= each.min() <= each.max() < 100 for each in inputs[:2])
