"""Seeded tables, decks and players that reach the corners of the rules."""

from tests.reference.actions import BOTH, CALL, FOLD, HIGH, LOW, RAISE
from tests.reference.cards import DECK, low_rank, name, rank

# How often each kind of player takes an action; picks are uniform.
STYLES = [
    {FOLD: 0.01, CALL: 10, RAISE: 1, LOW: 2, HIGH: 2, BOTH: 1},
    {FOLD: 0.2, CALL: 3, RAISE: 6, LOW: 1, HIGH: 1, BOTH: 1},
    {FOLD: 0.01, CALL: 1, RAISE: 1, LOW: 1, HIGH: 1, BOTH: 12},
    {FOLD: 2, CALL: 3, RAISE: 1, LOW: 3, HIGH: 1, BOTH: 1},
]


def random_player(rng):
    style = rng.choice(STYLES)

    def choose(legal):
        actions = sorted(legal)
        return rng.choices(actions, [style.get(action, 1) for action in actions])[0]

    return choose


def random_stacks(rng, rules):
    """Deep, or mixed with stacks that run out at the ante, in the first bet or later."""
    bet = rules.bet if rules.game == "passing" else rules.big_bet
    depths = rng.choice([[None], [None, None, 1, 4], [1, 2, 4, 8], [0, 1, None]])
    if rules.hands > 1 and rng.random() < 0.6:  # or few matches would see a second hand
        return [rng.randint(10, 60) * bet for _ in range(rules.num_players)]
    stacks = []
    for _ in range(rules.num_players):
        depth = rng.choice(depths)
        stacks.append(
            rules.stack if depth is None else rng.randint(1, rules.ante + depth * bet + 1)
        )
    return stacks


def random_cards(rng, rules):
    """What each seat is dealt: left to the seed, or rigged so that several seats tie."""
    if rng.random() < 0.3:
        return [[] for _ in range(rules.num_players)]
    deck = rng.sample(rules.cards, len(rules.cards))
    if rng.random() < 0.5:
        deck.sort(key=lambda card: rng.random() + 0.5 * (low_rank(card) > 8))
    # A table of eight may need what is left for its community card.
    size = getattr(rules, "hand_size", 7 if rules.num_players < 8 else 6)
    model, hands = deck[:size], []
    twins = rng.randint(2, 4)
    for seat in range(rules.num_players):
        hand = []
        for like in model:
            same_rank = [card for card in deck if rank(card) == rank(like)] if seat < twins else []
            hand.append((same_rank or deck)[0])
            deck.remove(hand[-1])
        hands.append(hand if rng.random() < 0.6 else rng.sample(hand, size))
    return [list(map(name, hand)) for hand in rng.sample(hands, len(hands))]


def random_options(rng, game, players=None):
    """House rules, with every option of the game in play."""
    options = {
        "ante": rng.choice([0, 1, 2, 5, 7]),
        "stack": rng.choice([8, 30, 101, 500]),
        "wild_ranks": rng.choice(["", "", "2", "789", "A5K"]),
        "check_raise": rng.random() < 0.5,
    }
    if game in ("passing", "spit"):
        options["piggy_survives_ties"] = rng.random() < 0.5
    if game == "passing":
        bet = rng.choice([1, 3, 10, 15])
        # Passing all seven cards keeps rigged hands whole.
        rounds = rng.choice([[7], [7], [3, 2, 1], [2] * 6, [4, 4, 4], [1, 5]])
        distances = [each for each in (-5, -3, -1, 1, 2, 4) if abs(each) < (players or 7)]
        return options | {
            "reveal_rounds": rng.choice([1, 2, 3, 4, 5, 6, 6, 6]),
            "bet": bet,
            "bet_cap": bet + rng.randint(0, 3 * bet),
            "passes": tuple((cards, rng.choice(distances)) for cards in rounds),
            "composites": rng.random() < 0.5,
        }
    small_bet = rng.choice([1, 2, 5, 10] if game == "spit" else [2, 5, 10])
    options |= {
        "small_bet": small_bet,
        "big_bet": small_bet * rng.randint(1, 3),
        "max_raises": rng.randint(0, 5),
    }
    if game == "spit":
        return options | {"big_last_round": rng.random() < 0.5}
    if game == "stud8":
        options["low_odd_chip"] = rng.choice(["high_card", "low_card"])
    return options | {
        "bring_in": rng.randint(1, small_bet - 1),
        "board_ties": rng.choice(["seat", "suit"]),
        "bring_in_ties": rng.choice(["seat", "suit"]),
    }


def random_small_game(rng, players, hand_size):
    """House rules for `passing` with a short deck. The deal often uses all of it."""
    needed = players * hand_size
    deck = rng.sample(DECK, len(DECK))
    if rng.random() < 0.5:  # Few ranks make ties.
        ranks = rng.sample(range(2, 15), 13)
        deck.sort(key=lambda card: ranks.index(rank(card)))
    sizes = [rng.randint(1, min(hand_size, 4)) for _ in range(rng.randint(0, 3))]
    return random_options(rng, "passing", players) | {
        "deck": " ".join(map(name, deck[: needed + rng.choice([0, 0, 1, 5, 52])])),
        "hand_size": hand_size,
        "reveal_rounds": rng.randint(1, hand_size - 1),
        "passes": tuple(
            (cards, rng.choice([-1, 1]) * rng.randint(1, players - 1))
            for cards in rng.choice([sizes, sizes, [hand_size]])
        ),
    }
