import pickle

import numpy as np
import pytest

from sevens_agents import ARCHETYPES, OPEN_SEAT, Field, Style, load_field
from sevens_env import SevensError


class Unhashable:
    __hash__ = None

    def act(self, observation, action_mask, rng):
        return action_mask.argmax(axis=1)


@pytest.mark.parametrize("draw", ["seat", "table"])
def test_the_drawn_shares_match_the_weights(draw):
    field = Field({"spoiler": 0, "caller": 6, "random": 0, "reader": 3, "equity": 1}, draw=draw)
    seating = field.seating(np.random.default_rng(0), 40_000, 7)
    shares = np.bincount(seating.ravel(), minlength=5) / seating.size
    assert field.shares == (0, 0.6, 0, 0.3, 0.1)
    assert shares == pytest.approx(field.shares, abs=0.008)
    assert shares[0] == shares[2] == 0
    alike = (seating == seating[:, :1]).all(axis=1).mean()
    assert alike == (1 if draw == "table" else pytest.approx(0.6**7, abs=0.004))


def test_without_weights_the_seats_are_drawn_as_plain_integers():
    expected = np.random.default_rng(1).integers(3, size=(9, 7))
    for field in (Field(["a", "b", "a"]), Field(["a", "b", "c"], [2, 2, 2])):
        assert (field.seating(np.random.default_rng(1), 9, 7) == expected).all()


def test_the_archetypes_share_a_weight_and_count_five_times_without_one():
    assert Field({"archetypes": 1, "caller": 1}).shares == pytest.approx((0.1,) * 5 + (0.5,))
    assert Field(["archetypes", "caller"]).shares == pytest.approx((1 / 6,) * 6)
    assert Field({"archetypes": 1}).names == ARCHETYPES


def test_an_order_starts_on_the_left_of_your_seat():
    field = Field(["a", "b", "c"], draw="order")
    seating = field.seating(np.random.default_rng(0), 2, 4, own=[0, 2])
    assert seating.tolist() == [[OPEN_SEAT, 0, 1, 2], [1, 2, OPEN_SEAT, 0]]


def test_repeats_are_loaded_once_and_keep_their_places():
    one, other = Unhashable(), Unhashable()
    entries = ["caller", one, Style(), "caller", other, one, Style()]
    field = load_field(Field(entries, np.arange(7, dtype=np.float32), draw="table"), "stud")
    policies, places = field.distinct()
    assert [field[0], one, field[2], other] == policies
    assert places[[*range(7), OPEN_SEAT]].tolist() == [0, 1, 2, 0, 3, 1, 2, OPEN_SEAT]
    assert (field.weights, field.draw) == (tuple(range(7)), "table")
    assert field.names[:5] == ("caller", "Unhashable", "Style", "caller", "Unhashable #2")
    assert Field(field).names == field.names


def test_a_field_is_a_value():
    field = Field({"caller": 3, Style(bluffs=0.5): 1}, draw="table")
    assert field == Field(field) == pickle.loads(pickle.dumps(field)) == eval(repr(field))
    assert len({field, Field(field), Field(field, draw="seat"), Field(field, [1, 1])}) == 3


@pytest.mark.parametrize(
    ("make", "message"),
    [
        *(
            (lambda bad=bad: Field({"caller": 1, "reader": bad}), "weight of reader .* negative")
            for bad in (-1, float("nan"), np.float32("inf"), 10**400, "3", None, True, [1])
        ),
        (lambda: Field({}), "the field is empty"),
        (lambda: Field([]), "the field is empty"),
        (lambda: Field({"caller": 0}), "every weight of the field is 0"),
        (lambda: Field(["caller", "reader"], [1]), "2 entries need as many weights"),
        (lambda: Field(["caller"], "table"), "as many weights, in a list, not 'table'"),
        (lambda: Field(["caller", "reader"], {3, 1}), "need as many weights"),  # It has no order.
        (lambda: Field({"caller": 1}, [1]), "not both"),
        (lambda: Field("caller", draw="tables"), "draw must be one of"),
        (lambda: Field({"caller": 1, "reader": 2}, draw="order"), "can have no weights"),
        (lambda: load_field(Field("archetypes", draw="order"), "stud"), "must be 6, not 5"),
        (lambda: Field("caller", draw="order").seating(None, 1, 2), "needs your own seat"),
    ],
)
def test_a_bad_field_is_refused(make, message):
    with pytest.raises(SevensError, match=message):
        make()
