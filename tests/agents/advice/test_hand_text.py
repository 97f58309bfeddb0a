from dataclasses import replace
from pathlib import Path

import pytest

from sevens_agents.advice import decisions_of, read_hand_text
from sevens_env import GAMES, SevensError, action_name, game_rules
from sevens_env.histories import replay
from tests.agents.advice.test_advice import DEALT, TABLES, a_record

PASSED = f"{DEALT}; pass: Qs Kc 3d"
STUD = "players: 3\nAs 2h 3d\nup: Kc 9h\n"


def progress(view):
    phase = ["passing", "ordering", "betting", "declaring", "over"].index(view.phase)
    return phase, view.round, len(view.actions)


def typed(views):
    """What a person would write down from these views of seat 0."""
    first = views[0]
    lines = [
        f"dealer: {first.dealer}",
        "stacks: " + " ".join(str(s.stack + s.staked) for s in first.seats),
    ]
    before = None
    for view in views:
        own, old = view.seats[0], before and before.seats[0]
        if before is None:
            lines.append(" ".join(own.cards))
        elif len(own.sent) > len(old.sent):
            lines += [f"pass: {' '.join(own.sent[-1])}", f"received: {' '.join(own.received[-1])}"]
        elif (before.phase, view.phase) == ("ordering", "betting"):
            lines.append(f"order: {' '.join(own.cards)}")
        for _, _, action in view.actions[len(before.actions) if before else 0 :]:
            lines.append(f"{'declare' if action > 54 else 'bets'}: {action_name(action)}")
        if before and len(own.cards) > len(old.cards):
            lines.append(f"dealt: {own.cards[-1]}")
        if view.shared and not before.shared:
            lines.append(f"shared: {view.shared}")
        shown = [[card for card in seat.cards if card] for seat in view.seats]
        earlier = [sum(seat.face_up) for seat in before.seats] if before else [0] * len(shown)
        if new := [cards[-1] for cards, n in zip(shown[1:], earlier[1:], strict=True) if cards[n:]]:
            lines.append(f"up: {' '.join(new)}")
        before = view
    picked = [f"order: {' '.join(own.picked)}"] if own.picked and view.phase == "ordering" else []
    return "\n".join(lines + picked)


@pytest.mark.parametrize(
    "rules", [*TABLES, game_rules("spit", stack=30)], ids=range(len(TABLES) + 1)
)
def test_a_real_hand_typed_out_gives_back_the_seats_view(rules):
    record = a_record(rules, seed=2)
    frames = [frame.view for frame in replay(record, 0)]
    decisions = decisions_of(record, 0)
    for view, _ in decisions[::4] + decisions[-1:]:
        earlier = [each for each in frames if progress(each) < progress(view)]
        read = read_hand_text(typed([*earlier, view]), rules)
        assert replace(read, actor=0) == view


def test_the_manuals_example_is_a_hand():
    page = (Path(__file__).parents[3] / "docs/advice.md").read_text("utf-8")
    view = read_hand_text(page.split("```text")[1].split("```")[0])
    assert (view.actor, view.level, view.seats[2].folded) == (0, 20, True)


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
        ("passing", f"dealer: 7; {DEALT}", "dealer must be a whole number from 0 to 6"),
        ("passing", "hand: As", "the word before a colon must be one of"),
        ("passing", "x" * 10_001, "at most 10,000 characters"),
        ("stud", "As 2h 3d", "add `up:`"),
        ("stud", "players: 3; As 2h 3d; up: Kc 2h", "line 1.*2h is already in your own hand"),
        ("stud", STUD + "bets: fold", "line 4.*'fold': seat 0 may only call or raise"),
        ("stud", STUD + "bets: bring-in check", "'check': seat 1 may only fold or call or raise"),
        ("stud", STUD + "bets: bring-in", "it is the turn of seat 1"),
        ("stud", STUD + "bets: bring-in call call check", "'check': `dealt:` must come next"),
        ("stud", STUD + "bets: bring-in raise call fold", "no decision left"),
        ("stud", STUD + "bets: limp", "a bet must be one of"),
    ],
    ids=lambda text: text[-25:],
)
def test_an_impossible_hand_is_refused_with_the_card_or_the_action(game, text, message):
    with pytest.raises(SevensError, match=message):
        read_hand_text(text, GAMES[game])
