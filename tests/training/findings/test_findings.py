"""The findings: tallies against set-up deals and a slow recount, intervals, and the command."""

import re
from collections import Counter

import numpy as np
import pytest
from matplotlib.image import imread

from sevens_agents import load_policy
from sevens_agents.registry import load_field
from sevens_cli.main import main
from sevens_env import Action, ObservationLayout, TableStates, evaluate, game_rules
from sevens_env.engine.state import Phase
from sevens_env.runtime.kernels import Pause
from sevens_env.runtime.setup import apply_setup, fresh_tables
from sevens_env.runtime.table_batch import TableBatch
from sevens_env.views.table_view import table_view
from sevens_training.evaluation.intervals import Estimate, Moments
from sevens_training.findings import (
    QUESTIONS,
    Study,
    claims,
    house_rules,
    piggy,
    positions,
    question_text,
    skills,
    strategy,
    winners,
)
from sevens_training.findings.hands import DECLARATIONS, Deals, Hands
from sevens_training.findings.ratios import MIN_DEALS, Ratio
from sevens_training.findings.writing import percent

RULES = game_rules("passing", num_players=6)
FIVE_ACES_AND_SIX_FOUR = "Ac Ad 7d 8d 9d 2c 3c"
FIVE_KINGS = "Kd Kh Ks 7h 9h Jc Td"
SIX_FOUR = "Ah 2d 3h 4d 6h Jd Jh"
COURTS = ("KKKKK", "QQQQQ", "JJJJJ")


def showdown(*seats):
    """The first seats hold (cards, declaration). Seat 0 bets once, and all the others fold."""
    rules = RULES.with_options(passes=())
    tables = TableBatch(rules, 1, pause=Pause.AFTER_HAND)
    tables.records = fresh_tables(rules, [0])
    apply_setup(tables.records[0], rules, {"cards": [held for held, _ in seats], "dealer": 5})
    step = tables.deal()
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
        step = tables.step(tables.all_tables, np.array([int(action)]))
    return Hands(TableStates(rules, tables.records))


def counted(ratio):
    return ratio.total, ratio.trials


def constant(value):
    return Ratio.of(np.full(MIN_DEALS, value))


@pytest.fixture(scope="module")
def hands():
    return Deals(0, 0, 100).play(RULES, load_field(["archetypes", "caller", "random"], RULES))


@pytest.fixture(scope="module")
def views(hands):
    return [table_view(record, RULES, None) for record in hands.states.records]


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
        six_fours = sum(seat.declared != "high" and h.low.ranks == "6432A" for seat, h in shown)
        expected.update(six_fours=six_fours, tied=six_fours * (six_fours > 1))

    tally = winners.count(hands)
    fives, highs, lows = expected["five_of_a_kind"], expected["highs"], expected["lows"]
    for key, (total, chances) in {
        ("winner", "high", "five aces"): (expected["AAAAA"], highs),
        ("winner", "high", "five of another rank"): (fives - expected["AAAAA"], highs),
        ("winner", "high", "straight flush"): (expected["straight_flush"], highs),
        ("winner", "low", "six-four"): (expected["low 6432A"], lows),
        ("winner", "low", "six-five"): (expected["no_pair 65"], lows),
        ("fives",): (fives, highs),
        ("fives and fours",): (fives + expected["four_of_a_kind"], highs),
        ("six-four ties",): (expected["tied"], expected["six_fours"]),
    }.items():
        assert total > 0, key
        assert counted(tally[key]) == (total, chances), key


def test_settling_again_as_declared_pays_what_was_paid(hands):
    takings = hands.takings(hands.declared)
    piggies = hands.going_high & hands.going_low
    as_declared = np.select(
        [piggies, hands.going_high], [takings["Piggy"], takings["High"]], takings["Low"]
    )
    paid = hands.states.won_high + hands.states.won_low
    assert (as_declared == paid)[hands.declared].all()


def test_a_forced_piggy_gains_the_other_half_or_loses_its_own():
    holding = piggy.SITUATIONS[0]
    scoop = piggy.count(showdown((FIVE_ACES_AND_SIX_FOUR, "Low"), (FIVE_KINGS, "High")))
    assert counted(scoop[holding, "Low"]) == (25, 1)  # of a pot of 50
    assert counted(scoop[holding, "High"]) == (0, 1)
    tied = piggy.count(showdown((FIVE_ACES_AND_SIX_FOUR, "High"), (SIX_FOUR, "Low")))
    assert counted(tied[piggy.SITUATIONS[1], "High"]) == (-25, 1)


@pytest.mark.parametrize(("last", "is_seen"), [("Ah Kd", False), ("8h Kd", True)])
def test_a_hidden_card_is_no_low_threat(last, is_seen):
    hands = showdown((FIVE_KINGS.replace("Kd", "Kc"), "High"), (f"2d 3d 4d Jd Qd {last}", "Low"))
    assert piggy.faces_low_threat(hands)[0, :2].tolist() == [is_seen, False]


def test_a_hand_like_the_example_is_settled_with_its_values():
    six_high_straight, seven_high_straight = "As 2h 3d 4s 5h 6s Qd", "3c 4c 5d 6d 9h Qc Kh"
    tally = claims.count_example(
        showdown((six_high_straight, "Low"), (seven_high_straight, "High"))
    )
    takings = {name: counted(tally["example takes", name]) for name in DECLARATIONS}
    assert takings == {"Low": (25, 1), "High": (50, 1), "Piggy": (50, 1)}
    tally = claims.count_example(showdown((claims.EXAMPLE, "High"), (FIVE_KINGS, "High")))
    misses = {name: tally["example misses", name].total for name in DECLARATIONS}
    assert misses == {"Low": 0, "High": 1, "Piggy": 1}


@pytest.mark.parametrize(
    ("share", "verdict"),
    [(0.5, "overstated"), (0.6, "unsettled"), (0.63, "right"), (0.9, "understated")],
)
def test_a_verdict_needs_the_whole_interval(share, verdict):
    estimate = Estimate(share, share - 0.01, share + 0.01)
    assert claims.share_verdict(claims.CLAIMS["fives and fours"], estimate) == verdict


def test_positions_count_from_the_dealer():
    tally = positions.count_positions(showdown((FIVE_KINGS, "High"), (SIX_FOUR, "High")))
    assert [ratio.total for ratio in tally.values()] == [35, -15, -5, -5, -5, -5]


def test_a_neighbour_is_compared_with_the_same_players_other_opponents():
    hands = showdown((FIVE_KINGS, "High"), (SIX_FOUR, "High"))  # +35, -15, and -5 for the rest
    hands.seating = np.array([[9, 4, 9, 9, 9, 9]])
    tally = positions.count_neighbours(hands)
    assert counted(tally["reader", "right"]) == (4 * (35 - -5), 4)
    assert counted(tally["reader", "left"]) == (4 * -5 - (35 - 5 - 5 - 5), 4)


@pytest.mark.parametrize(
    ("means", "words"),
    [
        (
            [1.1, 0, -1.1],
            "no seat is shown to gain or lose, and none does by more than 2.1",
        ),  # One interval in three may miss zero.
        ([5, 0, -5], "the best seat is 0 (+5.0 ± 1.0) and the worst is 2 (-5.0 ± 1.0)"),
        ([5, 4, -9], "(+5.0 ± 1.0, with others close)"),
    ],
)
def test_a_seat_is_called_best_only_as_far_as_the_intervals_go(means, words):
    estimates = {str(seat): Estimate.around(mean, 1) for seat, mean in enumerate(means)}
    assert words in positions.best_and_worst(estimates)


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        (11, 9, "no rule clearly changes it"),
        (0, 12, "a lowers it most"),
        (0, 19, "a lowers it most, with others close"),
    ],
)
def test_a_rule_is_said_to_matter_most_only_as_far_as_the_intervals_go(a, b, words):
    means = {"no change": 10, "a": a, "b": b}
    assert (
        house_rules.biggest_change({k: Estimate.around(v, 1) for k, v in means.items()}, "it")
        == words
    )


def test_the_strategy_counts_match_a_recount_of_the_tables(hands, views):
    seats = [seat for view in views for seat in view.seats]
    passed = Counter(card[0] for seat in seats for sent in seat.sent for card in sent)
    kept = Counter(card[0] for seat in seats for card in seat.cards)
    tally = strategy.count_passes(hands) | strategy.count_folds(hands)
    for rank in "27KA":
        assert counted(tally["passed", rank]) == (passed[rank], passed[rank] + kept[rank])
    best = [evaluate(seat.cards) for seat in seats]
    for name, fits in {
        "five aces": lambda hand: hand.high.ranks == "AAAAA",
        "a six-four with a lesser high": lambda h: (
            h.low.ranks == "6432A" and len(set(h.high.ranks)) > 1
        ),
        "five of a court card": lambda h: h.low.ranks != "6432A" and h.high.ranks in COURTS,
    }.items():
        folds = [seat.folded for seat, hand in zip(seats, best, strict=True) if fits(hand)]
        assert counted(tally["folded", name]) == (sum(folds), len(folds)) != (0, 0)


def test_a_declaration_is_best_only_if_it_leads_both_others():
    tally = strategy.count_declarations(showdown((SIX_FOUR, "Low"), (FIVE_KINGS, "High")))
    assert strategy.best_declaration(tally, "a six-four with a lesser high") is None
    many = {key: constant(ratio.total) for key, ratio in tally.items()}
    assert strategy.best_declaration(many, "a six-four with a lesser high") == "Low"
    assert strategy.best_declaration(many, "five of a court card") == "High"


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
    swap = skills.PhaseSwap(own, other, Phase(phase), RULES)
    Deals(0, 0, 8).play(RULES, load_field("caller", RULES), swap)
    assert (own.phases, other.phases) == ({0, 1, 2, 3} - {phase}, {phase})
    assert own.ended == 8


def test_changes_are_paired_by_deal_and_find_what_matters():
    study = Study("caller", game=RULES, deals=300)
    field, reader = load_field("archetypes", RULES), load_policy("reader", RULES)
    changed = {
        "unread passes": skills.ForgetsPasses(study.policy, RULES),
        "betting": skills.PhaseSwap(study.policy, reader, Phase.BETTING, RULES),
    }
    own = skills.PhaseSwap(study.policy, study.policy, Phase.BETTING, RULES)
    tally = skills.costs(study, field, own, changed)
    assert tally["edge",].mean.high < 0
    assert tally["cost", "unread passes"].mean == (0, 0, 0)
    assert tally["cost", "betting"].mean.high < 0
    forgets = skills.costs(study, field, reader, {"": skills.ForgetsPasses(reader, RULES)})
    assert forgets["cost", ""].mean.margin > 0


@pytest.mark.slow
def test_the_command_writes_the_pages_and_each_sections_command_repeats_it(empty_folder, capsys):
    line = "findings --policy spoiler --deals 32 --seed 5 --out a/b --num-players 6"
    main(line.split())
    folder = empty_folder / "a/b"
    page = "".join((folder / name).read_text("utf-8") for name in ("findings.md", "strategy.md"))
    linked = {folder / path for path in re.findall(r"!\[.*\]\((.*)\)", page)}
    assert linked == set(folder.glob("images/*"))
    assert [imread(path).std() > 0 for path in linked] == [True] * 3
    assert not re.search(r"\b(nan|inf|None|champion)\b", page)
    assert "Too few hands were played to say" in page
    commands = re.findall(r"^    sevens (.*)", page, re.MULTILINE)
    assert len(commands) == len(QUESTIONS)
    for command in (commands[0], commands[-1]):
        main(command.split())
        assert capsys.readouterr().out in page


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--deals", "0"], "deals must be a whole number"),
        (["--seed", "-1"], "seed must be a whole number"),
        (["--question", "why"], "question must be one of 'high'"),
        (["--policy", "nobody"], "there is no policy 'nobody'"),
        (["--out", "findings.md/docs"], "'findings.md' to be a folder"),
        (["--out", "."], "exists: give another --out"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(empty_folder, flags, message):
    (empty_folder / "findings.md").write_text("mine")
    with pytest.raises(SystemExit, match=message):
        main(["findings", *flags])
    assert [path.read_text() for path in empty_folder.iterdir()] == ["mine"]


def test_knowing_the_table_is_answered_only_where_it_can_be():
    assert "Too few hands were played to say" in question_text(Study(deals=100), "table")
    with pytest.warns(UserWarning, match="was trained with"):
        house = Study(game=game_rules(wild_ranks="2"))
    assert "does not adapt under these rules" in question_text(house, "table")
    assert "use `sevens compare --match-hands 60`" in question_text(Study("reader"), "table")


@pytest.mark.parametrize("duplicate", [True, False])
def test_knowing_the_table_replays_deals_only_if_it_may(duplicate, monkeypatch):
    """In a match's first hand `adaptive` is the champion, so only other deals set them apart."""
    monkeypatch.setattr("sevens_training.findings.knowing.MIN_DEALS", 0)
    monkeypatch.setattr("sevens_training.findings.knowing._HANDS", 2)
    text = question_text(Study(deals=10, duplicate=duplicate), "table")
    assert ("| 1 | +0.0 ± 0.0 |" in text) == duplicate


@pytest.mark.exhaustive
def test_knowing_the_table_is_worth_much_among_archetypes_and_nothing_among_champions():
    text = " ".join(question_text(Study(deals=2520), "table").split())
    home, strong = map(float, re.findall(r"([+-]\d+\.\d) ±", text)[:2])
    assert (home > 5, abs(strong) < 0.5) == (True, True)
    assert "three quarters of its final gain by hand" in text
