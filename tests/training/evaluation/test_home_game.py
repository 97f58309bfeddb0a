import numpy as np
import pytest

from sevens_agents import EveningTables, load_policy
from sevens_agents.play import evenings
from sevens_env import Action, ObservationLayout, SevensError, game_rules
from sevens_training import play_table

SHORT = game_rules("passing", stack=60)


@pytest.fixture
def hands_played(monkeypatch):
    """Each call's rules, seating and finished tables."""
    calls = []

    class Watched(evenings.Tables):
        def deal(self, seating, **options):
            super().deal(seating, **options)
            calls.append((self.rules, seating, self.states))

    monkeypatch.setattr(evenings, "Tables", Watched)
    return calls


@pytest.mark.parametrize("when_broke", ["leave", "rebuy"])
def test_tokens_are_conserved_and_payments_add_up(when_broke):
    result = play_table(["archetypes"], game=SHORT, hands=12, evenings=40, when_broke=when_broke)
    assert not result.winnings.sum(axis=2).any()
    assert (result.winnings.min() < -60) == (when_broke == "rebuy")
    assert (result.hands_played == 12 * 40) == (when_broke == "rebuy")
    paid = np.array([seat.wins_from for seat in result.seats])
    assert paid == pytest.approx(-paid.T)
    assert paid.sum(axis=1) == pytest.approx([seat.tokens_per_hand for seat in result.seats])
    assert result.any_broke_rate >= max(seat.broke_rate for seat in result.seats) > 0


def test_stacks_carry_over_the_deal_moves_and_broke_players_leave_until_one_is_left(hands_played):
    rules = SHORT.with_options(ante=40, passes=[(2, 3), (1, -2)])
    result = play_table(["caller"] * 4, game=rules, evenings=1)
    stacks, dealer = np.full(4, 60), None
    for table, (players,), played in hands_played:
        assert players.tolist() == np.flatnonzero(stacks).tolist()
        assert table.num_players == len(players)
        (record,) = played.records
        if dealer is not None:
            assert players[record["dealer"]] == min(players, key=lambda p: (p - dealer - 1) % 4)
        dealer = players[record["dealer"]]
        stacks[players] += played.payoffs[0, : len(players)]
        assert stacks[players].tolist() == record["seats"]["stack"][: len(players)].tolist()
    assert sorted(stacks) == [0, 0, 0, 240]
    assert result.winnings[0, -1].tolist() == (stacks - 60).tolist()
    assert [seat.broke_rate for seat in result.seats] == (stacks == 0).tolist()
    assert result.hands_played == len(hands_played) < 60
    assert np.isfinite([seat.ci95 for seat in result.seats]).all()


def test_the_deal_skips_empty_seats():
    seated = np.array([[1, 0, 0, 1], [1, 0, 0, 1], [0, 1, 1, 0]], bool)
    tables = EveningTables(game_rules("stud", num_players=4), 3, rebuys=False)
    tables.stacks *= seated
    assert tables.next_dealers(np.array([0, 3, 0])).tolist() == [3, 0, 1]


def test_each_policy_keeps_its_seat_and_pays_the_one_who_takes_its_chips():
    class Folds:
        def act(self, observation, mask, rng):
            return np.where(
                mask[:, Action.CALL] & ~mask[:, Action.FOLD], Action.CALL, mask.argmax(1)
            )

    class Raises:
        def act(self, observation, mask, rng):
            return np.where(mask[:, Action.RAISE], Action.RAISE, mask.argmax(1))

    result = play_table([Folds(), Raises(), Folds()], hands=4, evenings=3)
    assert [seat.wins_from for seat in result.seats] == [(0, -5, 0), (5, 0, 5), (0, -5, 0)]


def test_our_policy_objects_play_by_the_rules_of_the_smaller_table():
    names = ["reader", "spoiler", "five_chaser", "equity"]
    by_name, as_objects = (
        play_table(players, game=SHORT, hands=6, evenings=4)
        for players in (names, [load_policy(name) for name in names])
    )
    assert by_name.seats == as_objects.seats


def test_a_policy_with_memory_sees_only_its_own_seat():
    class Witness:
        def __init__(self):
            self.seats = set()

        def locate(self, tables, seats):
            self.seats |= set(seats.tolist())
            assert len(self.seats) == 1

        def end_episodes(self, tables):
            pass

        def act(self, observation, mask, rng):
            assert observation.shape[1] == ObservationLayout("stud").size
            return mask.argmax(1)

    assert play_table([Witness()] * 3, game="stud", hands=3, evenings=2).hands_played == 6


@pytest.mark.slow
def test_the_intervals_cover_the_truth_though_an_evenings_hands_depend_on_each_other():
    """Equal players expect nothing. Stacks this short end nearly every evening early."""
    rules = game_rules("stud", stack=12, ante=4)
    seats = [
        play_table(["caller"] * 2, game=rules, hands=16, evenings=60, seed=seed).seats[0]
        for seed in range(200)
    ]
    assert 0.92 < np.mean([seat.ci95[0] < 0 < seat.ci95[1] for seat in seats]) < 0.985
    truth = np.mean([seat.broke_rate for seat in seats])
    assert truth == pytest.approx(0.5, abs=0.02)
    assert 0.92 < np.mean([s.broke_ci95[0] < truth < s.broke_ci95[1] for s in seats]) < 0.985


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"policies": ["reader"]}, "passing seats 2 to 7 players, not 1"),
        ({"policies": ["archetypes"] * 2}, "not 10"),
        ({"hands": 10_001}, "hands must be a whole number from 1 to 10,000"),
        ({"evenings": 0}, "evenings must be a whole number from 1 to 100,000"),
        ({"when_broke": "cry"}, "when_broke must be one of 'leave', 'rebuy'"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(SevensError, match=message):
        play_table(**{"policies": ["reader", "caller"]} | arguments)
