"""A prompt holds all that its seat knows, and is short."""

from dataclasses import replace

import numpy as np
import pytest

import sevens_env
from sevens_agents import TextPolicy
from sevens_env import GAMES, Question, SevensError, game_rules
from sevens_env.views.table_view import table_view
from sevens_env.words.prompts import rules_text
from sevens_training import evaluate_policy
from tests.agents.text.prompt_reader import SteadyReader, read_table, reply_as_reader
from tests.env.play import NEVER_FOLDS, STEADY, is_over, moments, weights

RAISES = weights(fold=1e-9, raise_=1)
VARIANTS = [
    ("stud", {"num_players": 8}),
    ("stud8", {"num_players": 3, "hands": 3, "stack": 90}),
    ("passing", {"num_players": 3, "check_raise": True, "bet_cap": 60, "reveal_rounds": 3}),
    ("mini", {"passes": [], "bet": 3, "bet_cap": 7, "stack": 100_000_000}),
    ("mini", {"deck": "full", "num_players": 4, "hand_size": 4, "passes": [(2, 1), (4, -1)]}),
]


def from_seat(view, seat):
    """A seat's view, with that seat as seat 0."""

    def place(index):
        return (index - seat) % len(view.seats)

    seats = [*view.seats[seat:], *view.seats[:seat]]
    if view.is_picking:  # The cards have no order yet.
        seats[0] = replace(seats[0], cards=tuple(sorted(seats[0].cards)))
    actions = tuple(each._replace(seat=place(each.seat)) for each in view.actions)
    places = {"dealer": place(view.dealer), "actor": place(view.actor), "viewer": 0}
    return replace(view, seats=tuple(seats), actions=actions, **places)


def check_prompts(rules, seed, liking, stacks=None, share=1.0):
    """Returns how many prompts were read back, and how many of those owned to a doubt."""
    env, rng, counts = sevens_env.env(rules), np.random.default_rng(seed), np.zeros(2, int)
    for _ in moments(env, seed, liking, {"stacks": stacks}):
        if is_over(env) or rng.random() > share:
            continue
        seen, view = env.last()[0], env.view(env.agent_selection)
        prompt = Question(seen["observation"], seen["action_mask"], rules).prompt
        table, has_doubt = read_table(prompt, [rules]), "may have been a raise" in prompt
        (observation,), (mask,) = table.observe(0)
        assert (observation == seen["observation"]).all(), prompt
        assert (mask == seen["action_mask"]).all()
        rebuilt = from_seat(table_view(table.records[0], rules, 0), 0)
        assert has_doubt or rebuilt == from_seat(view, view.viewer), prompt
        counts += 1, has_doubt
    return counts


def short_stacks(rules, seed):
    return np.random.default_rng(seed).integers(1, 8 * rules.largest_bet, rules.num_players)


@pytest.mark.parametrize("game", GAMES)
def test_a_seats_view_can_be_rebuilt_from_its_prompt(game):
    rules, share = game_rules(game), {"passing": 0.06, "mini": 1}.get(game, 0.15)
    assert check_prompts(rules, 1, STEADY, share=share)[0]
    assert check_prompts(rules, 2, RAISES, short_stacks(rules, 2), share)[0]


@pytest.mark.exhaustive
@pytest.mark.parametrize(("game", "options"), [(game, {}) for game in GAMES] + VARIANTS)
def test_every_prompt_of_many_hands_is_complete(game, options):
    rules = game_rules(game, **options)
    for seed, liking in enumerate([STEADY, NEVER_FOLDS, RAISES]):
        read, doubts = check_prompts(rules, seed, liking)
        assert read
        assert not doubts
        check_prompts(rules, seed, liking, short_stacks(rules, seed))


def test_a_prompt_says_when_a_short_all_in_could_have_been_a_call():
    prompts = []
    for bets in ("raise raise raise call", "raise call raise call call"):
        env = sevens_env.text_env("mini", num_players=3, deck="full", passes=[])
        env.reset(seed=1, options={"dealer": 2, "stacks": [500, 18, 500]})
        while env.view().is_picking:
            env.step(env.view(env.agent_selection).seats[env.view().actor].cards[0])
        for bet in bets.split():
            env.step(bet)
        prompts.append(env.observe("player_0"))
    assert prompts[0] == prompts[1]
    assert "A short all-in may have been a raise or a call" in prompts[0]


@pytest.mark.parametrize(
    ("game", "hands"),
    [
        ("mini", 10),
        ("passing", 1),
        *(pytest.param(game, 100, marks=pytest.mark.exhaustive) for game in GAMES),
    ],
)
def test_a_player_that_reads_only_prompts_plays_as_reader_does(game, hands):
    asked = []

    def model(prompts):
        asked.extend(prompts)
        return list(map(reply_as_reader, prompts))

    by_text = evaluate_policy(TextPolicy(model), game=game, hands=hands)
    direct = evaluate_policy(SteadyReader(game), game=game, hands=hands)
    assert by_text == replace(direct, answers=len(asked), unusable_answers=0, passive_moves=0)
    if game == "passing":
        assert len(asked) <= 11 * by_text.hands
        assert max(len(prompt.split()) for prompt in asked) <= 1000


@pytest.mark.exhaustive
def test_the_longest_betting_of_passing_fits_in_a_thousand_words():
    env, round_, turn = sevens_env.text_env("passing"), None, 0
    env.reset(seed=1)
    while (view := env.view()).phase != "declaring":
        turn, round_ = (turn + 1 if view.round == round_ and not view.is_picking else 0), view.round
        if view.is_picking:
            env.step(" ".join(view.seats[view.actor].cards[: view.picks_left]))
            round_ = None
        else:  # Each raise comes as late as it can, so that everyone else acts again.
            env.step("raise" if turn in (4, 6, 12) else "call")
    assert len(view.actions) == 6 * 19
    env.step("nonsense")
    assert len(env.last()[0].split()) <= 1000


def test_the_rules_in_a_prompt_tell_every_option():
    others = {
        "passing": {"num_players": 6, "stack": 400, "hands": 2, "ante": 4, "wild_ranks": "2"}
        | {"check_raise": True, "bet": 5, "bet_cap": 30, "passes": [(1, 1)], "composites": False}
        | {"reveal_rounds": 5, "piggy_survives_ties": True, "hand_size": None, "deck": None},
        "mini": {"hand_size": 2, "deck": "full"},
        "stud8": {"small_bet": 4, "big_bet": 12, "max_raises": 2, "bring_in": 1}
        | {"board_ties": "suit", "bring_in_ties": "seat", "low_odd_chip": "low_card"},
        "spit": {"big_last_round": True, "fresh_stacks": True, "observe_ends": True},
    }
    assert set().union(*others.values()) == {n for each in GAMES.values() for n in each.options}
    for game, options in others.items():
        for name, value in options.items():
            if value is not None:
                changed = game_rules(game, **{name: value})
                assert rules_text(changed) != rules_text(game_rules(game)), name


@pytest.mark.parametrize("game", GAMES)
def test_a_damaged_observation_is_refused_or_read(game):
    env, rng, refused = sevens_env.env(game), np.random.default_rng(0), 0
    for _ in moments(env, 3):
        if is_over(env) or (env.view().is_picking and game == "passing" and rng.random() < 0.9):
            continue
        seen = env.last()[0]
        places = rng.integers(len(seen["observation"]), size=5)
        seen["observation"][places] = rng.choice([0, 0.3, 1, -5, 1e30], 5)
        try:
            Question(seen["observation"], seen["action_mask"], game).prompt  # noqa: B018
        except SevensError:
            refused += 1
        if refused == 8:
            break
    assert refused
