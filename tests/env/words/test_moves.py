import pytest

from sevens_env import Action, SevensError, card_name, game_rules
from sevens_env.runtime.table import Table
from sevens_env.words.moves import parse_move

FOLD, CALL, RAISE = Action.FOLD, Action.CALL, Action.RAISE


def after(*actions):
    rules = game_rules("stud", num_players=2, stack=9000, small_bet=500, big_bet=1000, bring_in=2)
    table = Table(rules, 0)
    for action in actions:
        table.play(table.actor, action)
    return table.view(table.actor)


@pytest.mark.parametrize(
    ("earlier", "spellings", "action"),
    [
        ([], ["b", "Bring in for 2", "bring-in", "brings in 2", "call"], CALL),
        ([], ["c", "complete 500", "completes to 500", "raise", "bet 500"], RAISE),
        ([RAISE], ["r", "raise to 1,000", "Raise 1000", "raises"], RAISE),
        ([RAISE], ["f", "folds"], FOLD),
        ([CALL, CALL], ["c", "checks", "call"], CALL),
    ],
)
def test_a_bet_has_many_spellings(earlier, spellings, action):
    assert [parse_move(text, after(*earlier)) for text in spellings] == [[action]] * len(spellings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("c", "could mean several things: type fold, call 2 or complete to 500"),
        ("check", "is not a choice"),
        ("", "is not a choice"),
        ("piggy", "is not a choice"),
        ("call call", "is not a choice"),
        ("complete to 7", "it would be `complete to 500`"),
    ],
)
def test_a_wrong_bet_is_refused(text, message):
    with pytest.raises(SevensError, match=message):
        parse_move(text, after(CALL))


def test_a_declaration_may_be_shortened():
    cards = ["Ac 2d 3h 4s 6c Kc Kd", "Ad 2h 3s 4c 6d Qc Jd"]
    table = Table(game_rules("spit", num_players=2), 0, {"cards": cards})
    while (view := table.view(table.actor)).phase == "betting":
        table.play(table.actor, CALL)
    spellings = {"l": Action.LOW, "HIGH": Action.HIGH, "both ways": Action.BOTH, "pig": Action.BOTH}
    assert {text: parse_move(text, view)[0] for text in spellings} == spellings


def test_with_all_cards_open_the_picks_are_those_of_the_actor():
    table = Table(game_rules("passing"), 0, {"dealer": 2})
    table.play(3, card := table.view().legal[0])
    with pytest.raises(SevensError, match="have already picked"):
        parse_move(card_name(card), table.view())
