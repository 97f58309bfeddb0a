"""Our stud against PokerKit's, where the rules agree: deep stacks and pots that divide evenly."""

import random
from collections import Counter
from dataclasses import replace

import pokerkit
import pytest

from sevens_env import Action, game_rules
from sevens_env.compiled.bitsets import members_of
from sevens_env.histories import read_hands, write_hands
from sevens_env.runtime.table import Table
from tests.env.histories.playing import choose, play_episode, with_folded_cards_unknown

# Half of any pot divides among any number of winners up to six.
STAKES = {"ante": 120, "bring_in": 240, "small_bet": 600, "big_bet": 1200}
DEEP = 100_000
DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
BY_HAND = (pokerkit.Automation.HOLE_DEALING, pokerkit.Automation.CARD_BURNING)
AUTOMATIONS = tuple(step for step in pokerkit.Automation if step not in BY_HAND)


class Stud8WithFiveWagers(pokerkit.FixedLimitSevenCardStudHighLowSplitEightOrBetter):
    max_completion_betting_or_raising_count = 5


def deal(state, cards):
    while state.can_burn_card("??") or state.hole_dealee_index is not None:
        if state.can_burn_card("??"):
            state.burn_card("??")
        else:
            player = state.hole_dealee_index
            state.deal_hole(cards[player][len(state.hole_cards[player])])


def moves(state):
    """What PokerKit allows, by our action."""
    pairs = [
        (Action.FOLD, state.can_fold, state.fold),
        (Action.CALL, state.can_check_or_call, state.check_or_call),
        (Action.CALL, state.can_post_bring_in, state.post_bring_in),
        (Action.RAISE, state.can_complete_bet_or_raise_to, state.complete_bet_or_raise_to),
    ]
    return {action: move for action, is_allowed, move in pairs if is_allowed()}


def compare_hand(seed):
    """Play one random hand on both engines. Returns what it came to."""
    rng = random.Random(seed)
    players, deck = rng.randint(2, 6), rng.sample(DECK, len(DECK))
    dealer, fold_weight = rng.randrange(players), rng.choice([0.02, 0.1, 0.5])
    cards = [deck[7 * seat : 7 * seat + 7] for seat in range(players)]
    seats = [(dealer + 1 + player) % players for player in range(players)]
    rules = game_rules("stud8", num_players=players, stack=DEEP, **STAKES)
    table = Table(rules, seed, {"cards": cards, "dealer": dealer})
    state = Stud8WithFiveWagers(AUTOMATIONS, True, *STAKES.values())([DEEP] * players, players)
    was_capped = False
    while not table.hand_is_over:
        deal(state, [cards[seat] for seat in seats])
        legal, theirs = list(members_of(table.legal)), moves(state)
        assert (seats[state.actor_index], sorted(theirs)) == (table.actor, legal), seed
        was_capped |= Action.RAISE not in legal
        action = choose(legal, rng, fold_weight)
        theirs[action]()
        table.play(table.actor, action)
    assert not state.status, seed
    assert list(state.payoffs) == [table.payoffs()[seat] for seat in seats], seed
    live = [seat for seat in table.view().seats if not seat.folded]
    return Counter(
        decisions=len(table.history),
        showdowns=len(live) > 1,
        lows=any(seat.won_low for seat in live),
        ties=max(sum(s.won_low > 0 for s in live), sum(s.won_high > 0 for s in live)) > 1,
        capped=was_capped,
    )


@pytest.mark.parametrize("hands", [300, pytest.param(10_000, marks=pytest.mark.exhaustive)])
def test_the_same_seat_to_act_legal_actions_and_payouts(hands):
    seen = sum(map(compare_hand, range(hands)), Counter())
    print(dict(seen))
    assert seen["showdowns"] > hands / 2
    assert min(seen["lows"], seen["capped"]) > hands / 20


def written_hands(game):
    """Up to eight players, with at most four wagers a round. Some run out of chips together."""
    rng, hands = random.Random(game), []
    for seed in range(70):
        players, stack = 2 + seed % 7, rng.choice([DEEP, DEEP, 720])
        rules = game_rules(game, num_players=players, stack=stack, max_raises=3, **STAKES)
        hands += play_episode(Table(rules, seed), rng, rng.choice([0, 0.1, 0.5]))
    # Where anyone has folded, PokerKit deals the mucked cards again in place of a community card.
    return [
        hand for hand in hands if not (hand.shared and Action.FOLD in dict(hand.actions).values())
    ]


@pytest.mark.parametrize("game", ["stud8", "stud"])
def test_pokerkit_reaches_our_stacks_from_our_files(game, tmp_path):
    hands = written_hands(game)
    assert any(hand.shared for hand in hands)
    write_hands(tmp_path / "hands.phhs", hands)
    write_hands(tmp_path / "hand.phh", hands[:1])
    with (tmp_path / "hands.phhs").open("rb") as many, (tmp_path / "hand.phh").open("rb") as one:
        histories = [*pokerkit.HandHistory.load_all(many), pokerkit.HandHistory.load(one)]
    assert len(histories) == len(hands) + 1
    for history in histories:
        steps = list(history.state_actions)
        assert steps[-1][0].stacks == history.finishing_stacks
        # PokerKit mends a faulty history with checks, folds and shows of its own: none was needed.
        assert [action for _, action in steps[1:]] == history.actions


def test_the_note_at_export_counts_the_hands_that_pokerkit_refuses(tmp_path):
    rules, rng = game_rules("stud8", num_players=4, stack=DEEP, **STAKES), random.Random(0)
    hands = [hand for seed in range(20) for hand in play_episode(Table(rules, seed), rng, 0.1)]
    with pytest.warns(UserWarning, match="max_raises=3") as notes:
        write_hands(tmp_path / "hands.phhs", hands)
    refused = 0
    for history in pokerkit.HandHistory.loads_all((tmp_path / "hands.phhs").read_text()):
        try:
            list(history)
        except ValueError:
            refused += 1
    assert str(notes[0].message).startswith(f"{refused} of 20 hands")


def test_pokerkit_reads_our_unknown_cards(tmp_path):
    for hand in written_hands("stud8")[:20]:
        unknown = with_folded_cards_unknown(hand).cards
        cards = [(*hidden[:2], *own[2:]) for hidden, own in zip(unknown, hand.cards, strict=True)]
        write_hands(tmp_path / "hand.phh", [replace(hand, cards=cards)], overwrite=True)
        history = pokerkit.HandHistory.loads((tmp_path / "hand.phh").read_text())
        assert list(history)[-1].stacks == history.finishing_stacks


@pytest.mark.filterwarnings("error:left out")
@pytest.mark.parametrize(
    "stacks", [[DEEP], [60, 240, 240, 240, 360, 480, 1800]], ids=["deep", "short"]
)
def test_we_reach_pokerkits_stacks_from_its_files(stacks, tmp_path):
    """PokerKit mucks the hands that cannot win, and may deal a card at a time."""
    kind = pokerkit.FixedLimitSevenCardStudHighLowSplitEightOrBetter
    if stacks != [DEEP]:  # It may pay a side pot that has no low otherwise.
        kind = pokerkit.FixedLimitSevenCardStud
    game = kind(AUTOMATIONS, True, *STAKES.values())
    rng, histories = random.Random(0), []
    for number in range(60):
        players, deck = rng.randint(2, 6), rng.sample(DECK, len(DECK))
        state = game(rng.choices(stacks, k=players), players)
        while state.status:
            deal(state, [deck[7 * player :] for player in range(players)])
            if allowed := moves(state):
                allowed[choose(sorted(allowed), rng, 0.1)]()
        histories.append(
            pokerkit.HandHistory.from_game_state(
                game, state, bool(number % 2), finishing_stacks=state.stacks
            )
        )
    (tmp_path / "hands.phhs").write_text(pokerkit.HandHistory.dumps_all(histories))
    hands = read_hands(tmp_path / "hands.phhs")
    assert [list(hand.finishing_stacks) for hand in hands] == [
        history.finishing_stacks for history in histories
    ]
    assert sum(bool(hand.mucked) for hand in hands) > 10 or stacks != [DEEP]
    assert any(hand.raises for hand in hands) == (stacks != [DEEP])
