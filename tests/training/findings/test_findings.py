"""The findings: tallies against set-up deals and a slow recount, intervals, and the command."""

import re
from collections import Counter

import numpy as np
import pytest
from matplotlib.image import imread

from sevens_agents import load_policy
from sevens_agents.registry import load_field
from sevens_cli.main import main
from sevens_env import Action, ObservationLayout, card_name, evaluate, game_rules
from sevens_env.engine.state import Phase
from sevens_env.runtime.kernels import Pause
from sevens_env.runtime.setup import apply_setup, fresh_tables
from sevens_env.runtime.table_batch import TableBatch
from sevens_env.views.table_view import table_view
from sevens_training.evaluation.hands import PlayedHands
from sevens_training.evaluation.intervals import Moments
from sevens_training.findings import cards, claims, phases, piggy, positions, rulings, winners
from sevens_training.findings.hands import DECLARATIONS, Deals, Hands
from sevens_training.findings.ratios import MIN_DEALS, Estimate, Ratio
from sevens_training.findings.results import OUR_RULES, Results, Table
from sevens_training.findings.writing import percent

RULES = game_rules("passing", num_players=6)
FIVE_ACES_AND_SIX_FOUR = "Ac Ad 7d 8d 9d 2c 3c"
FIVE_KINGS = "Kd Kh Ks 7h 9h Jc Td"
SIX_FOUR = "Ah 2d 3h 4d 6h Jd Jh"


def showdown(*seats):
    """The first seats hold (cards, declaration). Seat 0 bets once, and all the others fold."""
    rules = RULES.with_options(passes=())
    tables = TableBatch(rules, 1, pause=Pause.AFTER_HAND)
    tables.records = fresh_tables(rules, [0])
    apply_setup(tables.records[0], rules, {"cards": [held for held, _ in seats], "dealer": 5})
    step = tables.observe()
    while not step.done[0]:
        seat, mask, record = step.seat[0], step.action_mask[0], tables.records[0]
        if record["phase"] == Phase.ORDERING:
            action = mask.argmax()
        elif record["phase"] == Phase.DECLARING:
            action = DECLARATIONS[seats[seat][1]]
        elif seat == record["round"] == 0:
            action = Action.RAISE
        else:
            action = Action.CALL if seat < len(seats) else Action.FOLD
        step = tables.step(tables.everywhere, np.array([int(action)]))
    return Hands(rules, PlayedHands(tables.records, None))


def counted(ratio):
    return ratio.total, ratio.trials


def constant(value):
    return Ratio.of(np.full(MIN_DEALS, value))


@pytest.fixture(scope="module")
def hands():
    return Deals(0, 0, 100).play(RULES, load_field(["archetypes", "caller", "random"], RULES))


@pytest.fixture(scope="module")
def views(hands):
    return [table_view(record, RULES, None) for record in hands.records]


def test_a_plain_mean_has_the_usual_interval_and_batches_add_up():
    samples = np.random.default_rng(0).integers(-50, 90, 200)
    ratio, plain = Ratio.of(samples[:70]) + Ratio.of(samples[70:]), Moments.of(samples)
    assert (ratio.mean.value, ratio.mean.margin) == pytest.approx((plain.mean, plain.margin))
    assert Ratio.of(samples[:, None].repeat(6, 1)).mean == pytest.approx(ratio.mean)


def test_shares_cover_the_truth_when_the_seats_of_a_deal_agree():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(600):
        share = Ratio.of(rng.random((150, 1)) < 0.2, rng.random((150, 7)) < 0.4).share
        covered += share.low < 0.2 < share.high
    assert 0.925 < covered / 600 < 0.975


def test_empty_and_unanimous_cells():
    assert percent(Ratio.of(np.ones(99, bool), np.arange(99) < MIN_DEALS - 1).share) == "too few"
    assert Ratio.of(np.zeros(100, bool)).share == pytest.approx((0, 0, 0.037), abs=1e-3)


def test_winners_and_claims_match_a_recount_by_evaluate(hands, views):
    expected = Counter()
    for view in views:
        best = [evaluate(seat.cards) for seat in view.seats]
        shown = [(seat, hand) for seat, hand in zip(view.seats, best, strict=True) if seat.declared]
        if high := next((hand.high for seat, hand in shown if seat.won_high), None):
            expected.update(["highs", high.category, high.ranks])
        if low := next((hand.low for seat, hand in shown if seat.won_low), None):
            expected.update(["lows", f"low {low.ranks}", f"{low.category} {low.ranks[:2]}"])
        expected["shared lows"] += sum(seat.won_low > 0 for seat in view.seats) > 1
        six_fours = sum(seat.declared != "high" and h.low.ranks == "6432A" for seat, h in shown)
        expected.update(six_fours=six_fours, tied=six_fours * (six_fours > 1))
        expected["five held"] += any(hand.high.category == "five_of_a_kind" for hand in best)

    tally = winners.count(hands) | claims.count(hands)
    fives, highs, lows = expected["five_of_a_kind"], expected["highs"], expected["lows"]
    for key, (total, chances) in {
        ("winner", "high", "five aces"): (expected["AAAAA"], highs),
        ("winner", "high", "five of another rank"): (fives - expected["AAAAA"], highs),
        ("winner", "high", "straight flush"): (expected["straight_flush"], highs),
        ("winner", "low", "six-four"): (expected["low 6432A"], lows),
        ("winner", "low", "six-five"): (expected["no_pair 65"], lows),
        ("shared", "low"): (expected["shared lows"], lows),
        ("fives", "played"): (fives, highs),
        ("fives", "held"): (expected["five held"], len(views)),
        ("fives and fours", "played"): (fives + expected["four_of_a_kind"], highs),
        ("six-four ties", "played"): (expected["tied"], expected["six_fours"]),
    }.items():
        assert total > 0, key
        assert counted(tally[key]) == (total, chances), key


def test_settling_again_as_declared_pays_what_was_paid(hands):
    takings = hands.takings(hands.declared)
    piggies = hands.going_high & hands.going_low
    as_declared = np.select(
        [piggies, hands.going_high], [takings["Piggy"], takings["High"]], takings["Low"]
    )
    paid = hands.seats["won_high"] + hands.seats["won_low"]
    assert (as_declared == paid)[hands.declared].all()
    assert hands.busted.any()
    assert (hands.busted == piggies & (hands.matched_high() | hands.matched_low())).all()


@pytest.mark.parametrize(
    ("own", "rivals", "side"),
    [
        (FIVE_ACES_AND_SIX_FOUR, [(FIVE_KINGS, "High"), (SIX_FOUR, "High")], None),
        (FIVE_ACES_AND_SIX_FOUR, [(FIVE_KINGS, "High"), (SIX_FOUR, "Low")], "low only"),
        (claims.EXAMPLE, [(FIVE_KINGS, "High")], "high only"),
        (claims.EXAMPLE, [(FIVE_KINGS, "High"), (SIX_FOUR, "Low")], "both sides"),
    ],
)
def test_the_side_on_which_a_piggy_busts(own, rivals, side):
    tally = piggy.count(showdown((own, "Piggy"), *rivals))
    assert counted(tally["busts", "declared"]) == (side is not None, 1)
    for each in ("high only", "low only", "both sides"):
        assert tally["busts", "declared", each].total == (each == side)


def test_a_forced_piggy_gains_the_other_half_or_loses_its_own():
    holding = "Six-four, five of a kind, no low threat"
    scoop = piggy.count(showdown((FIVE_ACES_AND_SIX_FOUR, "Low"), (FIVE_KINGS, "High")))
    assert counted(scoop["Piggy gain", holding, "Low"]) == (25, 1)  # of a pot of 50
    assert counted(scoop["Piggy gain", holding, "High"]) == (0, 1)
    tied = piggy.count(showdown((FIVE_ACES_AND_SIX_FOUR, "High"), (SIX_FOUR, "Low")))
    assert counted(tied["Piggy gain", holding.replace("no low", "a low"), "High"]) == (-25, 1)
    assert counted(tied["busts", "forced", "low only"]) == (1, 1)
    assert counted(tied["busts", "declared"]) == (0, 0)


def test_piggy_beats_both_sides_only_where_both_are_contested():
    own, six_five = (FIVE_ACES_AND_SIX_FOUR, "Low"), ("Ah 2d 3h 5s 6h Qc Qs", "Low")
    assert piggy.count(showdown(own, (FIVE_KINGS, "High")))["Piggy is best",].total == 0
    assert piggy.count(showdown(own, (FIVE_KINGS, "High"), six_five))["Piggy is best",].total == 1


@pytest.mark.parametrize(("last", "is_seen"), [("Ah Kd", False), ("8h Kd", True)])
def test_a_hidden_card_is_no_low_threat(last, is_seen):
    hands = showdown((FIVE_KINGS.replace("Kd", "Kc"), "High"), (f"2d 3d 4d Jd Qd {last}", "Low"))
    assert piggy.faces_low_threat(hands)[0, :2].tolist() == [is_seen, False]


def test_a_hand_like_the_example_is_settled_with_its_values():
    six_high_straight, seven_high_straight = "As 2h 3d 4s 5h 6s Qd", "3c 4c 5d 6d 9h Qc Kh"
    tally = claims.count(showdown((six_high_straight, "Low"), (seven_high_straight, "High")))
    takings = {name: counted(tally["example takes", name]) for name in DECLARATIONS}
    assert takings == {"Low": (25, 1), "High": (50, 1), "Piggy": (50, 1)}
    tally = claims.count(showdown((claims.EXAMPLE, "High"), (FIVE_KINGS, "High")))
    misses = {name: tally["example misses", name].total for name in DECLARATIONS}
    assert misses == {"Low": 0, "High": 1, "Piggy": 1}
    assert tally["Low is safer than", "High"].total == 1


@pytest.mark.parametrize(
    ("share", "verdict"),
    [(0.5, "fails: fewer"), (0.6, "unclear"), (0.63, "holds"), (0.9, "fails: more")],
)
def test_a_verdict_needs_the_whole_interval(share, verdict):
    estimate = Estimate(share, share - 0.01, share + 0.01)
    assert claims.share_verdict(claims.CLAIMS["fives and fours"], estimate) == verdict


def test_positions_count_from_the_dealer():
    tally = positions.count(showdown((FIVE_KINGS, "High"), (SIX_FOUR, "High")))
    assert [ratio.total for ratio in tally.values()] == [35, -15, -5, -5, -5, -5]
    summary = positions.summary({key: constant(ratio.total) for key, ratio in tally.items()}, 6)
    assert summary == ["left 1<br>+35.0 ± 0.0", "left 2<br>-15.0 ± 0.0", "**yes**"]


def test_cards_match_a_recount_of_the_tables(hands, views):
    seats = [seat for view in views for seat in view.seats]
    passed = Counter(card[0] for seat in seats for sent in seat.sent for card in sent)
    kept = Counter(card[0] for seat in seats for card in seat.cards)
    hidden = Counter(card_name(card)[0] for card in hands.seats["cards"][..., 6].flat)
    lows = Counter(card[0] for seat in seats if seat.declared == "low" for card in seat.cards)
    tally = cards.count(hands)
    for rank in "27KA":
        assert counted(tally["passed", rank]) == (passed[rank], passed[rank] + kept[rank])
        assert counted(tally["hidden", rank]) == (hidden[rank], kept[rank])
        assert counted(tally["kept for Low", rank]) == (lows[rank], lows.total())
    assert counted(tally["seventh", "789"]) == (sum(hidden[rank] for rank in "789"), len(seats))


class Witness:
    """Plays as `caller`, and notes what it is told."""

    def __init__(self):
        self.phases, self.ended = set(), 0

    def locate(self, tables, seats):
        self.seats = seats

    def end_episodes(self, tables):
        self.ended += len(tables)

    def act(self, observation, action_mask, rng):
        assert self.seats.tolist() == [0] * len(observation)
        self.phases |= set(ObservationLayout(RULES).split(observation)["phase"].argmax(1))
        return load_policy("caller", RULES).act(observation, action_mask, rng)


@pytest.mark.parametrize("phase", range(4))
def test_a_swap_hands_over_exactly_one_phase(phase):
    own, other = Witness(), Witness()
    own.__deepcopy__, other.__deepcopy__ = lambda _: own, lambda _: other
    swap = phases.PhaseSwap(own, other, Phase(phase), RULES)
    Deals(0, 0, 8).play(RULES, load_field("caller", RULES), swap)
    assert (own.phases, other.phases) == ({0, 1, 2, 3} - {phase}, {phase})
    assert own.ended == 8


def test_swaps_are_paired_by_deal_and_find_the_phase_that_matters():
    caller, field = load_policy("caller", RULES), load_field("archetypes", RULES)
    swaps = {"nothing": caller, "betting": phases.swaps(caller, RULES)["betting"]}
    tally = phases.count(RULES, field, caller, swaps, Deals(0, 0, 300))
    assert tally["edge",].mean.high < 0
    assert tally["cost", "nothing"].mean == (0, 0, 0)
    assert tally["cost", "betting"].mean.high < 0


def test_only_clear_verdicts_count_as_changed(hands):
    ours = claims.count(hands) | piggy.count(hands) | {("fives", "played"): constant(True)}
    results, table = Results("reader", 1, 0), Table("random", 6)
    results.tallies[OUR_RULES] = {table: ours}
    results.tallies["reversed"] = {table: ours | {("fives", "played"): constant(False)}}
    results.tallies["unplayed"] = {table: ours | {("fives", "played"): Ratio()}}
    assert rulings.changes(results, "reversed") == [
        "Five of a kind usually wins high: now **fails: fewer** at random, 6"
    ]
    assert rulings.changes(results, "unplayed") == []


def test_the_command_writes_the_page_and_its_plots(empty_folder):
    main(["findings", "--policy", "spoiler", "--deals", "32", "--seed", "5", "--out", "a/b"])
    page = (empty_folder / "a/b/findings.md").read_text("utf-8")
    linked = {empty_folder / "a/b" / path for path in re.findall(r"!\[.*\]\((.*)\)", page)}
    assert linked == set(empty_folder.glob("a/b/images/*"))
    assert [imread(path).std() > 0 for path in linked] == [True] * 6
    assert "    sevens findings --policy spoiler --deals 32 --seed 5\n" in page
    assert not re.search(r"\b(nan|inf|None|champion)\b", page)
    assert "too few" in page

    own_table = Deals(5, 0, 32).play(RULES, load_field("spoiler", RULES))
    stayed = next(line for line in page.splitlines() if line.startswith("| Seats that stay"))
    assert stayed.split(" | ")[3] == percent(Ratio.of(own_table.declared).share)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--deals", "0"], "deals must be a whole number"),
        (["--seed", "-1"], "seed must be a whole number"),
        (["--policy", "nobody"], "there is no policy 'nobody'"),
        (["--out", "findings.md/docs"], "'findings.md' to be a folder"),
        (["--out", "."], "was not written by this command"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(empty_folder, flags, message):
    (empty_folder / "findings.md").write_text("mine")
    with pytest.raises(SystemExit, match=message):
        main(["findings", *flags])
    assert [path.read_text() for path in empty_folder.iterdir()] == ["mine"]
