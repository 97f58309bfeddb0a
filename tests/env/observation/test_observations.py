"""Observations hold what their fields say."""

import numpy as np
import pytest

import sevens_env
from sevens_env import Action, ObservationLayout, SevensError, card_name, game_rules
from sevens_env.hands.values import HIGH_CATEGORIES
from tests.env.play import NEVER_FOLDS, STEADY, frozen, is_over, moments, next_action, seats_for

PHASES = ["passing", "ordering", "betting", "declaring", "over"]
STAKES = ("stack", "ante", "bet", "bet_cap", "small_bet", "big_bet", "bring_in")


def decoded(codes):
    return [card_name(code - 1) if code else None for code in np.rint(codes * 52).astype(int)]


def marked(plane):
    return {card_name(card) for card in np.flatnonzero(plane)}


def whole(values, scale):
    return np.rint(values * scale).astype(int).tolist()


def rank_names(values):
    return "".join(" A23456789TJQKA"[rank] for rank in whole(values, 14)).strip()


def sightings(game, seed, liking=STEADY, **options):
    """A seat's fields and its view, at every moment of an episode. The seat keeps changing."""
    env, layout = sevens_env.env(game, **options), ObservationLayout(game)
    for count, _ in enumerate(moments(env, seed, liking)):
        agent = env.possible_agents[count * 5 // 4 % env.rules.num_players]
        observation = env.observe(agent)
        assert env.observation_space(agent).contains(observation)
        yield layout.split(observation["observation"]), env.view(agent)


def test_the_fields_agree_with_the_view(game):
    rules = game_rules(game)
    small = {"num_players": rules.min_players, "hands": 2, "stack": 8 * rules.largest_bet}
    for fields, view in [
        *sightings(game, 1, NEVER_FOLDS, **seats_for(game, rules.max_players)),
        *sightings(game, 2, **small),
    ]:
        check_situation(fields, view)
        check_seats(fields, view)
        if rules.reveal_rounds:
            check_picks(fields, view.seats[view.viewer])


def check_situation(fields, view):
    own, bet, players = view.seats[view.viewer], view.rules.largest_bet, len(view.seats)
    assert marked(fields["hand"]) - {view.shared} == set(own.cards)
    assert own.folded or view.shared is None or view.shared in marked(fields["hand"])
    assert decoded(fields["shared"]) == [view.shared]
    assert np.flatnonzero(fields["phase"]).tolist() == [PHASES.index(view.phase)]
    assert np.flatnonzero(fields["round"]).tolist() == [view.round]
    assert whole(fields["pot"], 10 * bet) == [view.pot]
    assert whole(fields["num_live"], 8) == [sum(not seat.folded for seat in view.seats)]
    assert whole(1 / fields["hands_left"], 1) == [view.rules.hands - view.hand_number]
    in_turn = view.phase == "betting" or (view.phase, view.rules.game) == ("declaring", "spit")
    assert whole(fields["actor"], 8) == [(view.actor - view.viewer) % players + 1 if in_turn else 0]
    call = 0 if own.folded else min(view.level - own.bet, own.stack)
    assert whole(fields["to_call"], bet) == [call]
    assert fields["pot_odds"][0] == pytest.approx(call / (view.pot + call))


def check_seats(fields, view):
    seats, bet = view.seats[view.viewer :] + view.seats[: view.viewer], view.rules.largest_bet
    for name, values in fields.items():
        assert not (name.startswith("seat_") and values[len(seats) :].any())

    def column(name, scale=1):
        return whole(fields[f"seat_{name}"][: len(seats), 0], scale)

    assert all(column("seated"))
    assert column("live") == [not seat.folded for seat in seats]
    assert np.flatnonzero(column("dealer")).tolist() == [(view.dealer - view.viewer) % len(seats)]
    assert column("stack", 100 * bet) == [seat.stack for seat in seats]
    assert column("staked", 10 * bet) == [seat.staked for seat in seats]
    assert column("going_high") == [seat.declared in ("high", "both") for seat in seats]
    assert column("going_low") == [seat.declared in ("low", "both") for seat in seats]
    if view.phase == "betting":
        assert column("bet", bet) == [seat.bet for seat in seats]
    for block, seat in enumerate(seats):
        antes = seat.staked - sum(whole(fields["seat_bets"][block], bet))
        assert antes == view.rules.ante or (seat.stack == 0 and antes == seat.staked)
        visible = list(seat.cards)
        if view.phase in ("passing", "ordering"):  # Only the cards put in order have a place.
            visible = visible[: len(seat.picked) if view.phase == "ordering" else 0]
        assert decoded(fields["seat_cards"][block]) == visible + [None] * (7 - len(visible))


def check_picks(fields, own):
    assert marked(fields["picked"]) == set(own.picked)
    for name, passes in (("sent", own.sent), ("received", own.received)):
        cards = [card for each in passes for card in sorted(each, key=sevens_env.parse_card)]
        assert decoded(fields[name]) == cards + [None] * (12 - len(cards))


def test_the_strengths_are_those_of_the_cards(game):
    checked = 0
    for fields, _ in sightings(game, 3, NEVER_FOLDS):
        if len(cards := marked(fields["hand"])) == game_rules(game).hand_size and checked < 20:
            best, checked = sevens_env.evaluate(sorted(cards), game), checked + 1
            assert HIGH_CATEGORIES[fields["high_category"].argmax()] == best.high.category
            assert rank_names(np.r_[fields["hand_rank"], fields["high_kickers"]]) == best.high.ranks
            assert rank_names(fields["low_ranks"]) == (best.low.ranks if best.low else "")
    assert checked


def test_a_raise_costs_what_to_raise_said_and_the_wagers_say_who_made_it(game):
    env, layout, rng = sevens_env.env(game), ObservationLayout(game), np.random.default_rng(0)
    env.reset(seed=0)
    raises = 0
    while not is_over(env):
        agent, action = env.agent_selection, next_action(env, rng, NEVER_FOLDS)
        before = layout.split(env.observe(agent)["observation"])
        env.step(action)
        if action == Action.RAISE:
            after, raises = layout.split(env.observe(agent)["observation"]), raises + 1
            paid = 10 * (after["seat_staked"][0] - before["seat_staked"][0])
            assert paid == pytest.approx(before["to_raise"], abs=1e-4)
            round_ = before["round"].argmax()
            gained = after["seat_wagers"][:, round_] - before["seat_wagers"][:, round_]
            assert gained[0] == (1 - before["seat_wagers"][:, round_].sum()) / 2
            assert not gained[1:].any()
    assert raises


def test_multiplying_all_stakes_and_stacks_changes_no_observation(game):
    options = game_rules(game).options
    richer = {name: 1000 * value for name, value in options.items() if name in STAKES}
    envs = sevens_env.env(game), sevens_env.env(game, **richer)
    for _ in zip(*(moments(env, 4) for env in envs), strict=True):
        if not is_over(envs[0]):  # The odd chips of a split are worth less at the richer table.
            plain, rich = (env.last()[0] for env in envs)
            assert np.allclose(plain["observation"], rich["observation"], rtol=1e-6, atol=0)
            assert frozen(plain["action_mask"]) == frozen(rich["action_mask"])


def test_the_deepest_stacks_at_the_smallest_stakes_stay_inside_the_spaces():
    env = sevens_env.env("spit", stack=100_000_000, ante=99_999_990, big_bet=1, num_players=7)
    for _ in moments(env, 5, NEVER_FOLDS):
        assert env.state_space.contains(env.state())
    assert sum(env.rewards.values()) == 0


def test_only_the_seat_to_act_has_a_choice(game):
    env = sevens_env.env(game)
    for _ in moments(env, 6):
        for agent in env.agents:
            mask = env.observe(agent)["action_mask"]
            if agent == env.agent_selection and not is_over(env):
                assert mask.any()
                assert not mask[Action.WAIT]
            else:
                assert np.flatnonzero(mask).tolist() == [Action.WAIT]


def test_a_showdown_opens_the_live_hands_and_declarations(game):
    env = sevens_env.env(game)
    for _ in moments(env, 7, NEVER_FOLDS):
        pass
    for seen, held in zip(env.view("player_0").seats, env.view().seats, strict=True):
        assert (seen.cards, seen.declared) == (held.cards, held.declared)
        assert (seen.declared is not None) == (game in ("passing", "spit", "mini"))


def test_the_state_is_seat_0s_observation_and_then_everyones_cards(game):
    env, layout = sevens_env.env(game), ObservationLayout(game)
    env.reset(seed=8)
    state = env.state()
    assert frozen(state[: layout.size]) == frozen(env.observe("player_0")["observation"])
    blocks = state[layout.size :].reshape(layout.num_seats, -1)
    for block, seat in zip(blocks, env.view().seats, strict=False):
        assert set(decoded(block[:8])) - {None} == set(seat.cards)


def test_an_observation_that_was_handed_out_is_never_written_again(game):
    env = sevens_env.env(game)
    kept = [(seen := env.last()[0], frozen(seen)) for _ in moments(env, 9)]
    assert all(frozen(observation) == copy for observation, copy in kept)


@pytest.mark.parametrize("wrong", [np.zeros(5), np.float32(0), {"observation": []}, [0.0], None])
def test_split_refuses_what_is_no_observation_of_the_game(wrong):
    with pytest.raises(SevensError, match=r"array of \d+ values"):
        ObservationLayout("stud8").split(wrong)
