from pathlib import Path

import numpy as np
import pytest

import sevens_env
from sevens_agents.advice import read_hand_text
from sevens_cli.commands import advise as command
from sevens_env import GAMES, Action, SevensError, action_name, game_rules
from tests.agents.advice.test_advice import DEALT, TABLES
from tests.env.play import is_over, next_action, weights

PASSED = f"{DEALT}; pass: Qs Kc 3d"
STUD = "players: 3\nAs 2h 3d\nup: Kc 9h\n"


def new_cards(before, view):
    """What a person in seat 0 would write for the cards that have just come, street by street."""
    own, old = view.seats[0], before.seats[0]
    if len(own.sent) > len(old.sent):
        yield f"pass: {' '.join(own.sent[-1])}; received: {' '.join(own.received[-1])}"
    if (before.phase, view.phase) in (("ordering", "betting"), ("ordering", "declaring")):
        yield f"order: {' '.join(own.cards)}"
    if view.shared and not before.shared:
        yield f"shared: {view.shared}"
    yield from (f"dealt: {card}" for card in own.cards[len(old.cards) :])
    boards = [
        [card for card in seat.cards if card][sum(earlier.face_up) :]
        for seat, earlier in zip(view.seats[1:], before.seats[1:], strict=True)
    ]
    yield from (f"up: {' '.join(street)}" for street in zip(*filter(None, boards), strict=True))


def typed_hands(rules, seed):
    """Seat 0's decisions in a hand with folds and short stacks: the text so far, and the view."""
    env, rng = sevens_env.env(rules), np.random.default_rng(seed)
    stacks = rng.integers(rules.ante + 1, (4, 50)[seed % 2] * rules.largest_bet, rules.num_players)
    env.reset(seed=seed, options={"stacks": stacks})
    view = env.view("player_0")
    lines = [
        f"dealer: {view.dealer}",
        f"stacks: {' '.join(map(str, stacks))}",
        " ".join(view.seats[0].cards),
    ]
    if doors := [seat.cards[-1] for seat in view.seats[1:] if seat.cards[-1]]:
        lines.append(f"up: {' '.join(doors)}")
    while not (is_over(env) or view.seats[0].folded):
        if view.actor == 0:
            key, picked = "pass" if view.phase == "passing" else "order", view.seats[0].picked
            yield "\n".join(lines + [f"{key}: {' '.join(picked)}"] * bool(picked)), view
        env.step(action := next_action(env, rng, weights(fold=0.1, raise_=0.4)))
        before, view = view, env.view("player_0")
        if before.phase == "betting":
            lines.append(f"bets: {before.price(action).verb}")
        elif action >= Action.LOW and rules.game == "spit":
            lines.append(f"declare: {action_name(action)}")
        lines += [] if is_over(env) else new_cards(before, view)


@pytest.mark.parametrize(
    "rules", [*TABLES, game_rules("spit", num_players=2)], ids=range(len(TABLES) + 1)
)
@pytest.mark.slow
def test_a_real_hand_typed_out_gives_back_the_seats_view(rules):
    for seed in range(2 if rules.passes else 4):
        decisions = list(typed_hands(rules, seed))
        for text, view in decisions[1::11] + decisions[-1:]:
            assert read_hand_text(text, rules) == view


def test_an_all_in_is_typed_street_by_street():
    streets = "; ".join(
        f"dealt: {own}; up: {up}" for own, up in (("5c", "Kd"), ("7c", "Qd"), ("9c", "Qh"))
    )
    text = f"players: 2; stacks: 2 500; As 2h 3d; up: Kc; bets: bet call; shared: 4c; {streets}"
    assert read_hand_text(f"{text}; dealt: Jd; declare: high", "spit").phase == "declaring"


def test_the_manuals_example_is_a_hand():
    page = (Path(__file__).parents[3] / "docs/advice.md").read_text("utf-8")
    view = read_hand_text(page.split("```text")[1].split("```")[0])
    assert (view.actor, view.level, view.seats[2].folded) == (0, 20, True)


@pytest.mark.parametrize(
    "text", ["As2h3d7c8hQsKc", "[As 2h] 3d 7c* 8h Qs Kc", "As-2h-3d-7c-8h-Qs-Kc", f"{DEALT}."]
)
def test_cards_may_be_spelt_as_in_play(text):
    assert read_hand_text(text) == read_hand_text(DEALT)


@pytest.mark.parametrize(
    "bets", ["bring in, completes, Raises", "brings in for 2 complete to 5,raise 10."]
)
def test_bets_may_be_said_as_at_a_table(bets):
    rules = game_rules("stud", bring_in=2, small_bet=5, big_bet=10)
    plain = read_hand_text(f"{STUD}bets: bring-in complete raise", rules)
    assert read_hand_text(f"{STUD}bets: {bets}", rules) == plain


def test_the_command_tells_a_slip_in_a_hand_from_a_missing_file(empty_folder):
    for text in ("As 2h 3d.", "As/2h/3d", "As 2h. 3d", "As.2h.3d", f"{DEALT}; bets: bet 2.5"):
        with pytest.raises(SevensError, match=r"^line 1"):
            command.run((text,))
    for name in ("hand.txt", "my hand.txt", "hands/friday", "3d.txt"):
        with pytest.raises(FileNotFoundError):
            command.run((name,))


@pytest.mark.parametrize(
    ("game", "text", "message"),
    [
        ("passing", "", "the hand is empty"),
        ("passing", "As 2h 3d", "give 7 cards, not 3"),
        ("passing", "As 2h 3d 7c 8h Qs As", "As is given twice"),
        ("passing", "As 2h 3d 7c 8h Qs Kx", "'Kx' is not a card"),
        ("passing", f"{DEALT}; pass: Qs Kc 4d", "you cannot pick 4d"),
        ("passing", PASSED, "add `received:`"),
        ("passing", f"{PASSED}; received: As 4c 5c", "As is already in your own hand"),
        (
            "passing",
            f"{PASSED}; received: 4c 5c 6c; pass: 4c 5c; received: Qs Jd",
            "no legal hand brings Qs there",
        ),
        ("passing", f"{DEALT}; bets: call", "`pass:` must come next"),
        ("passing", f"{DEALT}; players: 3", "give players once, before any cards"),
        ("passing", f"dealer: x; {DEALT}", "dealer takes a whole number"),
        ("passing", f"dealer: 7; {DEALT}", "'dealer: 7': dealer must be .* from 0 to 6"),
        ("passing", f"players: 9\n{DEALT}", "^line 1, 'players: 9': players in passing must"),
        ("passing", f"dealer: 3; players: 3; {DEALT}", "'dealer: 3': dealer must be"),
        ("passing", f"stacks: 5 5; dealer: 1; {DEALT}", "'stacks: 5 5': stacks must list 7"),
        ("passing", f"{PASSED}; received: Qs 4c 5c", "you have just passed Qs"),
        ("passing", f"{DEALT}; pass: Qs; pass: Qs", "already picked Qs: choose from [^Q]*$"),
        ("passing", f"{DEALT}; pass: Qs; pass: As 2h 3d", "give 2 more cards, not 3"),
        ("passing", "hand: As", "the word before a colon must be one of"),
        ("passing", "x" * 10_001, "at most 10,000 characters"),
        ("stud", "As 2h 3d", "add `up:`"),
        ("stud", "players: 3; As 2h 3d; up: Kc 2h", "line 1.*2h is already in your own hand"),
        ("stud", STUD + "bets: fold", "line 4.*'fold': seat 0 may only bring-in or complete"),
        (
            "stud",
            STUD + "bets: bring-in check",
            "'check': seat 1 may only fold or call or complete",
        ),
        ("stud", STUD + "bets: bring-in", "it is the turn of seat 1"),
        ("stud", STUD + "bets: bring-in call call check", "'check': `dealt:` must come next"),
        ("stud", STUD + "bets: bring-in raise call fold", "no decision left"),
        ("stud", STUD + "bets: bring-in bring-in", "'bring-in': seat 1 may only"),
        ("stud", STUD + "bets: complete bet", "'bet': seat 1 may only fold or call or raise"),
        ("stud", "stacks: 1,500 2,500", "without commas"),
        ("stud", STUD + "bets: complete raise to 1,000", "'raise to 1,000': the amount is wrong"),
        ("stud", STUD + "bets: bring-in fold 5", "'fold 5': the amount is wrong"),
        ("stud", STUD + "bets: limp", "a bet must be one of"),
    ],
    ids=lambda text: text[-25:],
)
def test_an_impossible_hand_is_refused_with_the_card_or_the_action(game, text, message):
    with pytest.raises(SevensError, match=message):
        read_hand_text(text, GAMES[game])


@pytest.mark.parametrize(
    "text",
    [
        "As 2c 9h",
        "As 2c 7c; pass: 2c; received: 9h",
        "As 2c 7c; pass: 2c; received: Kd; order: As; up: 9h",
    ],
)
def test_a_card_that_the_deck_lacks_is_refused(text):
    with pytest.raises(SevensError, match="9h is not in the deck"):
        read_hand_text(text, "mini")
