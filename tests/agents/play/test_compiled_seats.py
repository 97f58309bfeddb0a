"""Policies that play on in compiled code do what they would do from Python."""

import copy
import pickle

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils import prune

from sevens_agents import Tables, load_policy
from sevens_agents.archetypes.policy import SCRIPTED, ScriptedPolicy
from sevens_agents.neural import TrainedPolicy, make_network
from sevens_agents.play.loop import OPEN_SEAT, GameLoop
from sevens_env import GAMES, Action, SevensError, game_rules
from sevens_env.engine.dealing import random_fraction
from sevens_env.runtime.kernels import Pause
from sevens_env.runtime.table_batch import TableBatch


class RowNumbers:
    """The random numbers that the kernel gives to one row, as a generator for `act`."""

    def __init__(self, first):
        self.state = np.array([first]).view([("rng_state", np.uint64)])

    @np.errstate(over="ignore")  # The generator's arithmetic wraps round on purpose.
    def random(self, shape, dtype=np.float64):
        return np.full(shape, np.float32(random_fraction(self.state[0])), dtype)


def network_policy(rules, width=70, depth=2, seed=0, architecture="cardwise"):
    torch.manual_seed(seed)
    network = make_network(architecture, rules, width, depth)
    network.sharpen(100)
    return TrainedPolicy(network, rules)


def loop_of(rules, policies, seating, deal_seeds, every_turn=False):
    tables = TableBatch(rules, len(seating), pause=Pause.AFTER_EPISODE)
    tables.reset(np.array(deal_seeds, np.uint64))
    return GameLoop(tables, policies, np.array(seating), every_turn=every_turn)


def filled(policy, tables=30):
    seating = np.zeros((tables, policy.rules.num_players), int)
    return loop_of(policy.rules, [policy], seating, range(tables))


def play(loop, rng=None):
    loop.read_weights(loop.seating)
    return sum(1 for _ in loop.turns(rng or np.random.default_rng(0)))


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_given_the_same_random_numbers_they_play_the_same_hands(game):
    rules, tables = game_rules(game, hands=2), 60
    networks = network_policy(rules), network_policy(rules, width=16, depth=3)
    networks += tuple(network_policy(rules, width, architecture="seatwise") for width in (8, 70))
    policies = [*(load_policy(name, rules) for name in SCRIPTED), *networks]
    seating = np.random.default_rng(1).integers(len(policies), size=(tables, rules.num_players))
    together = loop_of(rules, policies, seating, range(tables))
    (turn,) = together.turns(np.random.default_rng(0))
    stacks = together.tables.records["seats"]["stack"][:, : rules.num_players]
    assert (turn.step.rewards == stacks - rules.stack).all()

    counts = 0
    for table, first in enumerate(np.random.default_rng(0).random(tables)):
        alone = loop_of(rules, policies, seating[[table]], [table], every_turn=True)
        play(alone, RowNumbers(first))
        assert alone.tables.records[0] == together.tables.records[table]
        counts += alone.action_counts
    assert (counts == together.action_counts).all()
    assert counts.any(axis=1).all()


@pytest.mark.parametrize("threads", [1, 3])
def test_neither_threads_nor_cached_decisions_change_a_hand(threads):
    """Copies share cards and numbers. They differ in which network sits where, and in a stack."""
    rules, rng = game_rules("passing", num_players=3), np.random.default_rng(0)
    policies = [network_policy(rules, 8, seed=seed, architecture="seatwise") for seed in (0, 1)]
    seating, stacks = rng.integers(2, size=(240, 3)), rng.choice([12, 200], size=(240, 3))
    seeds = np.arange(240, dtype=np.uint64) // np.uint64(8)
    streams = seeds + np.arange(240, dtype=np.uint64) % np.uint64(2)

    def played(rows, threads=1):
        tables = Tables(rules, policies, 0, threads=threads)
        for _ in range(1 + (threads > 1)):  # A kernel's first call runs alone.
            tables.deal(
                seating[rows], seeds=seeds[rows], streams=streams[rows], stacks=stacks[rows]
            )
        return tables.states.records, tables.action_counts // (1 + (threads > 1))

    together, counts = played(slice(None), threads)
    apart = [played(slice(first, None, 8)) for first in range(8)]
    for first, (records, _) in enumerate(apart):
        assert (records == together[first::8]).all()
    assert (sum(each for _, each in apart) == counts).all()


def test_they_stop_at_an_open_seat_and_show_it_only_its_own_observation():
    rules = game_rules("passing")
    seating = np.where(np.eye(7, dtype=bool), OPEN_SEAT, 0)
    loop = loop_of(rules, [load_policy("reader", rules)], seating, range(7))
    (turn,) = loop.turns(np.random.default_rng(0))
    assert turn.step.seat.tolist() == list(range(7))
    observations, masks = map(np.zeros_like, turn.step[:2])
    loop.tables.observe(np.arange(7), np.arange(7), observations, masks)
    assert (turn.step.observation == observations).all()
    assert (turn.step.action_mask == masks).all()


def test_a_change_to_the_weights_is_played_from_the_next_call_on():
    policy = network_policy(game_rules("stud"))
    loop, head = filled(policy), policy.network.head
    with torch.no_grad():
        head.weight.zero_()
        head.bias[Action.RAISE - Action.WAIT - 1] = -50
        play(loop)
        assert loop.action_counts[0, Action.RAISE] == 0
        head.bias.neg_()
    play(loop)
    assert loop.action_counts[0, Action.RAISE] > 0


def test_among_many_networks_a_change_is_seen_at_once_or_in_its_turn():
    rules = game_rules("stud", num_players=3)
    policies = [network_policy(rules, 4, seed=seed) for seed in range(3)]
    loop = loop_of(rules, policies, [[0, 1, 2]], [0])

    def changed_after_a_call():
        before = dict(loop._compiled._forms)
        loop.read_weights(loop.seating, in_turn=True)
        return [i for i, now in loop._compiled._forms.items() if now.record is not before[i].record]

    for policy in policies:
        policy.network.sharpen(2)
    assert changed_after_a_call() == [0, 1, 2]
    for policy in policies:
        policy.network.head.bias.data += 1
    assert sorted(i for _ in policies for i in changed_after_a_call()) == [0, 1, 2]


def test_a_subclass_or_a_replaced_act_is_called():
    calls = []

    class Counting(ScriptedPolicy):
        def act(self, *batch):
            calls.append("subclass")
            return super().act(*batch)

    rules = game_rules("stud")
    patched, plain = ScriptedPolicy("reader", rules), ScriptedPolicy("reader", rules)
    patched.act = lambda *batch: calls.append("replaced") or plain.act(*batch)
    play(filled(Counting("reader", rules)))
    play(filled(patched))
    assert set(calls) == {"subclass", "replaced"}


@pytest.mark.parametrize(
    "change",
    [
        lambda network: network.trunk.__setitem__(1, nn.Tanh()),
        lambda network: setattr(network, "forward", network.forward),
        lambda network: network.head.register_forward_hook(lambda *_: None),
        lambda network: prune.l1_unstructured(network.head, "weight", 0.5),
        lambda network: setattr(network, "head", nn.Sequential(nn.Linear(70, 8), nn.Linear(8, 31))),
        lambda network: setattr(network, "head", nn.Linear(70, 31, bias=False)),
    ],
)
def test_a_network_whose_layers_were_changed_plays_from_python(change):
    policy = network_policy(game_rules("stud"))
    loop = filled(policy)
    assert play(loop) == 1
    change(policy.network)
    assert play(loop) > 1


def test_a_network_that_is_too_wide_plays_from_python():
    assert play(filled(network_policy(game_rules("stud"), width=400))) > 1


@pytest.mark.parametrize("architecture", ["cardwise", "seatwise"])
def test_a_network_that_overflows_gets_its_own_error(architecture):
    policy = network_policy(game_rules("stud"), architecture=architecture)
    with torch.no_grad():
        for weights in policy.network.parameters():
            weights.mul_(1e20)
    with pytest.raises(SevensError, match="overflows"):
        play(filled(policy))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_plays_on_as_the_original_does(duplicate):
    loop = filled(network_policy(game_rules("passing")))
    play(loop)
    twin = duplicate(loop)
    assert play(loop) == play(twin) == 1
    assert (twin.tables.records == loop.tables.records).all()
    assert (twin.action_counts == loop.action_counts).all()
