"""Builds each world's deal and actions from a seat's view, and has the engine play them."""

from collections.abc import Iterable, Sequence

import numpy as np

from sevens_env.actions import BOTH, HIGH, LOW
from sevens_env.arrays import Ints, Records
from sevens_env.cards import NO_CARD, NUM_CARDS, parse_card
from sevens_env.compiled.bitsets import has
from sevens_env.compiled.decorators import kernel
from sevens_env.engine.flow import act, advance, is_simultaneous, legal_actions
from sevens_env.engine.state import TABLE
from sevens_env.errors import SevensError, whole_number
from sevens_env.hands.card_sets import CARD_BITS
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules
from sevens_env.rules.structure import CARDS_PER_SEAT, Declaration
from sevens_env.runtime.common_numbers import random_seeds
from sevens_env.runtime.memory import require_memory
from sevens_env.runtime.setup import fresh_tables
from sevens_env.runtime.table_batch import MAX_TABLES
from sevens_env.views.table_view import TableView
from sevens_env.worlds.lows import draw_lows
from sevens_env.worlds.passes import Seen, draw_passes
from sevens_env.worlds.resampling import NO_WORLD

_DECLARATIONS = {"low": LOW, "high": HIGH, "both": BOTH}
_WORKING_BYTES = 8000
"""Temporary memory for each world, on top of its record."""

_Moves = list[tuple[int, Ints | int]]
"""Each is a seat, and its action in each world or in all."""


def draw_worlds(
    rules: Rules, view: TableView, seat: int, n: int, rng: np.random.Generator
) -> Records:
    """Draw uniformly from the hands that fit all that `seat` has seen. Other cards are not read.

    In a pass, ordering or blind declaration that is not over, no rival has chosen yet, and `seat`
    acts first.
    """
    seat = whole_number("seat", seat, 0, rules.num_players - 1)
    n = whole_number("the number of worlds", n, 1, MAX_TABLES)
    if view.viewer not in (None, seat):
        raise SevensError(f"this is the view of seat {view.viewer}, not of seat {seat}")
    if view.phase == "over":
        raise SevensError("the hand is over, so there is no decision to sample worlds for")
    require_memory(n * (TABLE.itemsize + _WORKING_BYTES), f"sampling {n:,} worlds")

    if not rules.reveal_rounds:
        return replay_worlds(rules, view, seat, _stud_deals(rules, view, seat, n, rng), [], rng)
    own = view.seats[seat]
    held = [[card for card in cards if card != NO_CARD] for cards in _known_cards(view, seat)]
    seen = Seen(seat, held, list(map(_numbers, own.sent)), list(map(_numbers, own.received)))
    deals, picks, hands = draw_passes(rules, seen, n, rng)
    if view.phase not in ("passing", "ordering"):
        picks.append(hands[..., : engine_rules(rules)[0]["num_reveals"]])
    return replay_worlds(rules, view, seat, deals, picks, rng)


def _known_cards(view: TableView, seat: int) -> list[list[int]]:
    """By seat and place: the card, or `NO_CARD` if `seat` cannot see it."""
    return [
        [
            parse_card(name) if name and (is_up or index == seat) else NO_CARD
            for name, is_up in zip(each.cards, each.face_up, strict=True)
        ]
        for index, each in enumerate(view.seats)
    ]


def replay_worlds(
    rules: Rules,
    view: TableView,
    seat: int,
    deals: Ints,
    picks: Sequence[Ints],
    rng: np.random.Generator,
) -> Records:
    """`replay_picks`, and then all else that `seat` has seen or done."""
    own = view.seats[seat]
    moves: _Moves = [(each.seat, int(each.action)) for each in view.actions]
    moves += [(seat, card) for card in _numbers(own.picked)]
    if own.declared and rules.declaration == Declaration.BLIND:
        moves.append((seat, _DECLARATIONS[own.declared]))
    records = replay_picks(rules, view, deals, picks, rng)
    fits = _play(rules, records, moves, seat) and (records["pot"] == view.pot).all()
    has_turn = view.phase == "betting" and view.actor is not None
    if not fits or (has_turn and (records["actor"] != view.actor).any()):
        raise SevensError(_why_no_world(view, records))
    return records


def _why_no_world(view: TableView, records: Records) -> str:
    """An up card that a history left out is dealt at random, which can change who opens."""
    is_up = (records["seats"]["up_cards"] != NO_CARD).any(0)
    unrecorded = [
        f"seat {index}"
        for index, seat in enumerate(view.seats)
        if (is_up[index, : len(seat.face_up)] > np.array(seat.face_up)).any()
    ]
    if not unrecorded:
        return NO_WORLD
    return (
        f"an up card of {' and of '.join(unrecorded)} is not recorded, "
        "and the order of the betting depends on it"
    )


def replay_picks(
    rules: Rules, view: TableView, deals: Ints, picks: Sequence[Ints], rng: np.random.Generator
) -> Records:
    """Deal the view's hand, and play each pass or ordering. The arrays are by world and seat."""
    n, shared = len(deals), NO_CARD if view.shared is None else parse_card(view.shared)
    stacks = [seat.stack + seat.staked for seat in view.seats]
    records = fresh_tables(rules, random_seeds(rng, n), view.dealer, stacks)
    records["hand_number"] = view.hand_number
    records["seats"]["deal"][:, : rules.num_players, : deals.shape[2]] = deals
    records["shared_deal"] = shared
    placed = np.append(deals.reshape(n, -1), np.full((n, 1), shared), axis=1)
    records["preset"] = (CARD_BITS[placed] * (placed != NO_CARD)).sum(1)
    in_turn = np.roll(np.arange(rules.num_players), -view.dealer - 1).tolist()
    moves: _Moves = [(s, cards) for each in picks for s in in_turn for cards in each[:, s].T]
    if not _play(rules, records, moves, in_turn[0]):
        raise SevensError(NO_WORLD)
    return records


def _play(rules: Rules, records: Records, moves: _Moves, first: int) -> bool:
    seats = np.array([seat for seat, _ in moves], np.int64)
    actions = np.empty((len(records), len(moves)), np.int64)
    for turn, (_, action) in enumerate(moves):
        actions[:, turn] = action
    return _replay(records, engine_rules(rules), seats, actions, first)


def _numbers(names: Iterable[str]) -> list[int]:
    return [parse_card(name) for name in names]


def _stud_deals(rules: Rules, view: TableView, seat: int, n: int, rng: np.random.Generator) -> Ints:
    """The known cards in their places. The engine deals those that nothing is known of."""
    known = _known_cards(view, seat)
    shared = NO_CARD if view.shared is None else parse_card(view.shared)
    deals = np.full((n, rules.num_players, CARDS_PER_SEAT), NO_CARD)
    for index, cards in enumerate(known):
        deals[:, index, : len(cards)] = cards
    lows = [s for _, s, action in view.actions if action in (LOW, BOTH) and s != seat]
    if lows:
        boards = [[card for card in (*known[s], shared) if card != NO_CARD] for s in lows]
        unseen = sorted(set(range(NUM_CARDS)).difference(*known, [shared]))
        down_cards = draw_lows(rules, boards, unseen, n, rng)
        for column, index in enumerate(lows):
            deals[:, index, deals[0, index] == NO_CARD] = down_cards[:, column]
    return deals


@kernel
def _replay(tables: Records, rules: Records, seats: Ints, actions: Ints, first: int) -> bool:
    """Deal, and play the actions. Returns whether all were legal.

    If the seats are then deciding in private, `first` becomes the one to act.
    """
    game = rules[0]
    for row in range(len(tables)):
        table = tables[row]
        advance(table, game)
        for turn in range(len(seats)):
            if not has(legal_actions(table, game, seats[turn]), actions[row, turn]):
                return False
            act(table, game, seats[turn], actions[row, turn])
            advance(table, game)
        if is_simultaneous(table, game) and has(table["to_act"], first):
            table["actor"] = first
    return True
