"""The deal and the passes of a world, drawn uniformly from those that fit what one seat has seen.

Only a card that the seat sent has a known place at two times, so only those need a route. The rest
follows by filling the final hands with unseen cards, and undoing the passes at random.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens_env.arrays import Ints
from sevens_env.cards import NUM_CARDS
from sevens_env.errors import SevensError
from sevens_env.rules.options import Rules
from sevens_env.worlds.resampling import NO_WORLD, resampled

_STAYS, _MOVES = 0, 1
"""What a card does in a pass. After the last pass, to move is to be shown."""


class Seen(NamedTuple):
    """What a seat knows of the cards."""

    seat: int
    cards: list[list[int]]
    """For each seat, those that it is known to hold now."""
    sent: list[list[int]]
    """For each pass that is over."""
    received: list[list[int]]


class _Routes(NamedTuple):
    """The routes that a card may have taken since the pass in which the seat sent it."""

    card: int
    stages: Ints
    """The later passes, and then the present, or only those until the card came back."""
    holders: Ints
    """By route and stage."""
    moves: Ints


def draw_passes(
    rules: Rules, seen: Seen, n: int, rng: np.random.Generator
) -> tuple[Ints, list[Ints], Ints]:
    """By world and seat: the cards dealt, those sent in each pass so far, and those held now.

    Of the cards held now, the known ones come first, in the order given.
    """
    now, worlds = len(seen.sent), np.arange(n)[:, None]
    routes = [_routes(rules, seen, at, card) for at in range(now) for card in seen.sent[at]]
    room = np.empty((now + 1, rules.num_players, 2), np.int64)
    room[:now, :, _MOVES] = np.array([size for size, _ in rules.passes[:now]])[:, None]
    room[now, :, _MOVES] = [len(cards) for cards in seen.cards]
    room[..., _STAYS] = rules.hand_size - room[..., _MOVES]
    taken = resampled(lambda how_many: _propose(routes, room, how_many, rng), n, rng)

    # A hand's cards with the lowest keys are those that came in that pass.
    keys = rng.random((now + 1, n, NUM_CARDS), np.float32)
    hidden_at = np.full((n, NUM_CARDS), -1)
    for each, route in zip(routes, taken.T, strict=True):
        keys[each.stages, worlds, each.card] = np.where(each.moves[route] == _MOVES, -1, 2)
        if each.stages[-1] == now:
            is_hidden = each.moves[route, -1] == _STAYS
            hidden_at[is_hidden, each.card] = each.holders[route[is_hidden], -1]
    held = hands = _present_hands(rules, seen, hidden_at, rng)

    passed: list[Ints] = []
    for at in reversed(range(now)):
        size, distance = rules.passes[at]
        keys[at][:, seen.sent[at] + seen.received[at]] = -1
        hands = np.take_along_axis(hands, keys[at][worlds[..., None], hands].argsort(2), 2)
        passed.insert(0, np.roll(hands[..., :size], -distance, axis=1))
        hands[..., :size] = passed[0]
    return hands, passed, held


def _routes(rules: Rules, seen: Seen, sent_in: int, card: int) -> _Routes:
    now, seats = len(seen.sent), rules.num_players
    back_in = next((at for at in range(sent_in + 1, now) if card in seen.received[at]), now)
    distances = np.array([distance for _, distance in rules.passes[sent_in:back_in]])
    moves = np.array(list(itertools.product((_STAYS, _MOVES), repeat=back_in - sent_in)))
    arrivals = np.insert(moves[:, :-1], 0, _MOVES, axis=1)
    holders = (seen.seat + (arrivals * distances).cumsum(1)) % seats

    ends, moves_last = holders[:, -1], moves[:, -1] == _MOVES
    shown_by = [index for index, cards in enumerate(seen.cards) if card in cards]
    if back_in < now:
        fits = moves_last & ((ends + rules.passes[back_in][1]) % seats == seen.seat)
    else:
        fits = moves_last & (ends == shown_by[0]) if shown_by else ~moves_last
    fits &= (holders != seen.seat).all(1)
    if not fits.any():
        raise SevensError(NO_WORLD)
    return _Routes(card, np.arange(sent_in + 1, back_in + 1), holders[fits], moves[fits])


def _propose(
    routes: Sequence[_Routes], room: Ints, n: int, rng: np.random.Generator
) -> tuple[Ints, NDArray[np.float64]]:
    """Route one card after another through the places that are left, with importance weights."""
    left, worlds = np.tile(room, (n, 1, 1, 1)), np.arange(n)[:, None]
    taken, weights = np.empty((n, len(routes)), np.int64), np.ones(n)
    for column, (_, stages, holders, moves) in enumerate(routes):
        wanted = left[:, stages, holders, moves].clip(0)
        other = left[:, stages, holders, 1 - moves]
        totals = (wanted / (wanted + other).clip(1)).prod(2).cumsum(1)
        route = (totals > rng.random((n, 1)) * totals[:, -1:]).argmax(1)
        left[worlds, stages, holders[route], moves[route]] -= 1
        taken[:, column] = route
        weights *= totals[:, -1]
    return taken, weights


def _present_hands(rules: Rules, seen: Seen, hidden_at: Ints, rng: np.random.Generator) -> Ints:
    """Each seat's known cards, then its hidden ones in random order: sent cards and unseen."""
    n, seats = len(hidden_at), len(seen.cards)
    ever_seen = [card for cards in (*seen.cards, *seen.sent) for card in cards]
    unseen = np.setdiff1d(rules.deck_cards, ever_seen)
    deck, drawn = rng.permuted(np.tile(unseen, (n, 1)), axis=1), np.zeros((n, 1), np.int64)
    deck = np.pad(deck, ((0, 0), (0, 1)))  # A short deck may be used up. The padding is not dealt.
    hands = np.empty((n, seats, rules.hand_size), np.int64)
    for index, known in enumerate(seen.cards):
        hands[:, index, : len(known)] = known
        hidden = hands[:, index, len(known) :]
        worlds, cards = np.nonzero(hidden_at == index)
        is_sent = np.arange(hidden.shape[1]) < np.bincount(worlds, minlength=n)[:, None]
        places = drawn + (~is_sent).cumsum(1) - 1
        hidden[...] = np.take_along_axis(deck, places, 1)
        hidden[is_sent] = cards
        hidden[...] = rng.permuted(hidden, axis=1)
        drawn += (~is_sent).sum(1, keepdims=True)
    return hands
