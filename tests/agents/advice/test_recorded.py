from pathlib import Path

import pytest
import tomli_w

from sevens_agents.advice import Advisor, decisions_of
from sevens_cli.commands import advise as command
from sevens_env import SevensError
from sevens_env.envs.sampling import sample_worlds
from sevens_env.histories import read_hands
from tests.env.histories.test_rooms import DEAL, OPEN_PAIR, THREE, fields

KITCHEN = Path(__file__).parents[2] / "formats/hand.phh"
EQUAL_BOARDS = f"{DEAL}; p1 pb; p2 cc; d dh p1 9d; d dh p2 3d"


@pytest.fixture
def views(tmp_path):
    def views(actions, seat, stacks=(1000, 1000)):
        (tmp_path / "in.phh").write_text(tomli_w.dumps(fields(actions, stacks)))
        return [view for view, _ in decisions_of(*read_hands(tmp_path / "in.phh"), seat)]

    return views


def refusal(view):
    with pytest.raises(SevensError) as error:
        Advisor("caller", game=view.rules).advise(view)
    return str(error.value)


def test_an_up_card_that_is_not_recorded_is_named():
    view, _ = decisions_of(*read_hands(KITCHEN), 1)[0]
    assert refusal(view).startswith("an up card of seat 2 is not recorded")


def test_an_unrecorded_up_card_is_refused_only_if_it_could_move_the_turn(views):
    (view,) = views("d dh p1 KsKd2c; d dh p2 ??????; p1 pb; p2 f", 0)
    assert view.room_rule is None
    sample_worlds(view, 0, 200, seed=0)
    (view,) = views("d dh p1 KsKd3c; d dh p2 ??????; p1 pb; p2 f", 0)
    with pytest.raises(SevensError, match="up card of seat 1 is not recorded"):
        sample_worlds(view, 0, 200, seed=0)


@pytest.mark.parametrize(
    ("actions", "stacks", "cause"),
    [
        (f"{OPEN_PAIR}; p1 cbr 50; p2 f", (999, 999), "size of seat 0's bet in betting round 2"),
        (
            f"{THREE}; p1 pb; p2 cbr 25; p3 cbr 30; p1 cbr 55; p2 cbr 80; p1 f; "
            "d dh p2 4d5d6d7d; d dh p3 4h5h6hJh",
            (999, 999, 35),
            "size of seat 0's raise in betting round 1",
        ),
        (
            f"{DEAL}; p1 pb; p2 cbr 25; p1 cbr 50; p2 cbr 75; p1 cbr 100; p2 cbr 125; "
            "p1 cbr 150; p2 f",
            (999, 999),
            "seat 0's raise past the cap in betting round 1",
        ),
        (
            f"{THREE}; p1 pb; p2 cc; p3 cc; d dh p1 4d; d dh p2 Jc; d dh p3 5h; "
            "p3 f; p1 cbr 25; p2 f",
            (999, 999, 999),
            "seat 2's fold to no bet in betting round 2",
        ),
    ],
    ids=["open pair", "short all-in", "no cap", "free fold"],
)
def test_a_card_rooms_action_is_named_and_earlier_decisions_stand(views, actions, stacks, cause):
    first, *_, last = views(actions, 1, stacks)
    assert first.room_rule is None
    assert refusal(last).endswith(cause)


def test_a_card_rooms_opener_is_named(views):
    ours, rooms = (f"{EQUAL_BOARDS}; p{a} cbr 25; p{b} f" for a, b in ("12", "21"))
    assert views(ours, 0)[-1].room_rule is None
    for seat in (0, 1):
        assert refusal(views(rooms, seat)[-1]).endswith("seat 1 to act first in betting round 2")


def test_decisions_are_listed_as_players_say_them():
    with pytest.raises(SevensError) as error:
        command.run((str(KITCHEN),), seat=1)
    said = [line.rpartition(": ")[2] for line in str(error.value).splitlines()[1:]]
    assert said == ["complete to 5", "bet 5", "check", "bet 10", "check"]
