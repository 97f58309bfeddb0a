"""No policy that remembers meets a deal twice."""

import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from sevens_agents import load_policy
from sevens_agents.archetypes.policy import ScriptedPolicy
from sevens_env import Action, ObservationLayout, game_rules
from sevens_training import evaluate_policy
from sevens_training.evaluation.tournament import play_tournament
from sevens_training.findings import Study, question_text
from sevens_training.training import TrainConfig, train

RULES = game_rules("stud", num_players=3)


def call_and_remember(boards, observation, mask, rules=RULES):
    """Fails on meeting at the last street the same up-cards as in an earlier hand, in any seats."""
    fields = ObservationLayout(rules).split(observation)
    last_round = fields["round"][:, len(rules.streets) - 1] > 0
    for row in np.flatnonzero(last_round & (mask[:, Action.CALL] > 0)):
        cards = fields["seat_cards"][row, : rules.num_players, 2:6]
        if (cards[:, -1] > 0).sum() >= 3 and not fields["seat_bet"][row].any():
            key = frozenset(cards.ravel().tolist()), tuple(fields["hand"][row].nonzero()[0])
            assert key not in boards, "this deal was played before"
            boards.add(key)
    return np.where(mask[:, Action.CALL], Action.CALL, mask.argmax(1))


class Remembers:
    def __init__(self):
        self.boards = set()

    def act(self, observation, mask, rng):
        return call_and_remember(self.boards, observation, mask)


class OurSubclass(Remembers, ScriptedPolicy):
    __reduce__, __repr__ = object.__reduce__, object.__repr__


class Locked(Remembers):
    def __init__(self):
        self.boards, self.lock = set(), threading.Lock()


class NeverCopied(Remembers):
    def __deepcopy__(self, memo):
        return self


def score(policy, against="caller", **options):
    return evaluate_policy(policy, against, game=RULES, hands=60, **options)


def test_a_memory_outside_the_policy_meets_a_deal_twice_only_if_the_caller_asks():
    boards = set()

    class Global:
        def act(self, observation, mask, rng):
            return call_and_remember(boards, observation, mask)

    assert score("caller", Global()).deals == 60
    boards.clear()
    with pytest.raises(AssertionError, match="played before"):
        score("caller", Global(), duplicate=True)


@pytest.mark.parametrize("kind", [Remembers, OurSubclass])
def test_copies_play_and_the_original_learns_nothing(kind):
    policy = kind()
    plain = score("caller")
    assert score(policy).deals == 60
    for pair in ((policy, "caller"), ("caller", policy), (policy, policy)):
        assert score(*pair, duplicate=True) == plain
    assert (plain.deals, policy.boards) == (20, set())


@pytest.mark.parametrize("make", [Locked, NeverCopied])
def test_a_policy_that_cannot_be_copied_gets_unrelated_deals(make):
    with pytest.warns(UserWarning, match="cannot be copied"):
        assert score("caller", make(), duplicate=True) == score("caller", duplicate=False)


def test_a_policy_that_declares_no_memory_gets_duplicate_deals():
    class Plain:
        has_memory = False

        def act(self, observation, mask, rng):
            return mask.argmax(1)

    assert score(Plain()).deals == 20


def test_unrelated_deals_have_an_interval_by_hand():
    result = score("reader", duplicate=False)
    assert (result.hands, result.deals, result.variance_ratio) == (60, 60, 1)


@pytest.fixture
def named(monkeypatch):
    """Gives one policy object a name that `load_policy` finds."""

    def name(policy):
        monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(policy=policy))
        return "mine:policy"

    return name


@pytest.mark.filterwarnings("ignore:.*cannot be copied")
@pytest.mark.parametrize(("kind", "deals"), [(Remembers, 20), (Locked, 60)])
def test_a_tournament_carries_nothing_between_pairings(named, kind, deals):
    policies = [named(kind()), "caller", f"{__name__}:Remembers"]
    results = play_tournament(policies, game=RULES, hands=60, duplicate=True).results
    assert {result.deals for result in results.values()} == {deals}


@pytest.mark.filterwarnings("ignore:.*cannot be copied")
@pytest.mark.parametrize(
    ("lock", "duplicate"), [(None, None), (None, True), (threading.Lock(), True)]
)
def test_the_findings_carry_nothing_between_tables(named, lock, duplicate):
    class RemembersDeals:
        def __init__(self):
            self.dealt, self.lock, self.caller = set(), lock, load_policy("random")

        def act(self, observation, mask, rng):
            fields = ObservationLayout("passing").split(observation)
            is_first = fields["phase"][:, 0] * fields["round"][:, 0] > fields["picked"].sum(1)
            for hand in map(bytes, fields["hand"][is_first]):
                assert hand not in self.dealt
                self.dealt.add(hand)
            return self.caller.act(observation, mask, rng)

    study = Study(named(RemembersDeals()), deals=2, duplicate=duplicate)
    assert study.duplicate == bool(duplicate and lock is None)
    for question in ("high", "skill", "passes"):
        assert question_text(study, question)


def test_training_gives_each_shard_a_fresh_opponent_as_workers_do(named, tmp_path):
    class Counts:
        calls = 0

        def act(self, observation, mask, rng):
            self.calls += 1
            counts.append(self.calls)
            return mask.argmax(1)

    counts, opponent = [], Counts()
    config = TrainConfig(game="stud", steps=1, shards=2, width=4, opponents=named(opponent))
    assert train(config, tmp_path).finished
    assert (counts.count(1), opponent.calls) == (2, 0)
