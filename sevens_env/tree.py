"""The whole tree of a small game, listed by the engine, in sequence form.

A *sequence* is one seat's choice at one of its information sets, which stands for all its earlier
choices too. Sequence 0 is the empty one. An ending then needs only each seat's last sequence.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sevens_env.arrays import Floats, Ints, Masks
from sevens_env.cards import NO_CARD
from sevens_env.engine.dealing import mix_bits
from sevens_env.engine.state import Phase
from sevens_env.errors import SevensError
from sevens_env.hands.card_sets import CARD_BITS
from sevens_env.observation.keys import observation_keys
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import Rules
from sevens_env.runtime.memory import require_memory
from sevens_env.runtime.setup import fresh_tables
from sevens_env.runtime.states import TableStates
from sevens_env.runtime.table_batch import TableBatch, step_seats

MAX_ENDINGS = 10**9
_SAMPLED_HANDS = 2048
_TABLES_AT_ONCE = 1024
_BYTES_PER_ENDING_AND_SEAT = 40


@dataclass(frozen=True, eq=False)
class GameTree:
    """One hand, from every deal. The last seat deals, so seat 0 opens.

    An observation counts seats from its own, so every other dealer's tree is this one, rotated.
    """

    rules: Rules
    num_deals: int
    """All are equally likely."""
    observations: Floats
    """By information set: the raw observation. Sets are in order of depth."""
    action_masks: Masks
    """Likewise. A set's sequences are its legal actions, in order."""
    seats: Ints
    """By information set: who is to act."""
    parents: Ints
    """By information set: that seat's sequence so far."""
    levels: list[slice]
    """The information sets at which a seat has made no decision before, then one, and so on."""
    endings: NDArray[np.int32]
    """By seat and ending: its last sequence."""
    payoffs: NDArray[np.int32]
    """By seat and ending: its net chips."""


def game_tree(game: str | Rules) -> GameTree:
    """Walk one hand of a game.

    Raises:
        SevensError: At once, if the tree has over a billion endings or would not fit in memory.
    """
    rules = game_rules(game).with_options(hands=1)
    _require_room(rules)
    walk, deals = _Walk(rules), _deals(rules.deck_cards, rules.num_players, rules.hand_size)
    while some := list(itertools.islice(deals, _TABLES_AT_ONCE)):
        sequences = np.zeros((len(some), rules.num_players), np.int32)
        walk.visit(_dealt(rules, np.array(some)), sequences, np.zeros(len(some), np.uint64))
    return walk.tree()


def _num_deals(rules: Rules) -> int:
    """Hands that are passed and ordered are sets. In stud the order of the cards matters too."""
    cards, size = len(rules.deck_cards), rules.hand_size
    deals = math.perm(cards, min(cards, rules.num_players * size))
    return deals // math.factorial(size) ** rules.num_players if rules.reveal_rounds else deals


def _require_room(rules: Rules) -> None:
    """By Knuth's estimate (1975): a random path stands for the product of its numbers of choices."""
    rng, seats = np.random.default_rng(0), rules.num_players
    states, paths, endings = _dealt(rules, None), np.ones(_SAMPLED_HANDS), 0.0
    hands = _num_deals(rules)
    while len(states):
        _, masks = states.observe()
        paths *= masks.sum(axis=1)
        states = states.after((masks * rng.random(masks.shape)).argmax(axis=1))
        is_over = states.phase == Phase.OVER
        endings += paths[is_over].sum() * hands / _SAMPLED_HANDS
        states, paths = states[~is_over], paths[~is_over]
    size = f"the tree of {rules.game} with these rules has about {endings:.2g} endings"
    if endings > MAX_ENDINGS:
        raise SevensError(
            f"{size}, and the limit is {MAX_ENDINGS:.0e}: try mini, a shorter deck or smaller hands"
        )
    require_memory(int(endings * seats * _BYTES_PER_ENDING_AND_SEAT), f"{size}, which")


def _deals(cards: list[int], seats: int, size: int) -> Iterator[tuple[tuple[int, ...], ...]]:
    if not seats:
        yield ()
        return
    for hand in itertools.combinations(cards, size):
        rest = [card for card in cards if card not in hand]
        yield from ((hand, *others) for others in _deals(rest, seats - 1, size))


def _dealt(rules: Rules, hands: Ints | None) -> TableStates:
    """A table for each deal, which is by seat and place; or else a sample of deals."""
    count = _SAMPLED_HANDS if hands is None else len(hands)
    records = fresh_tables(rules, np.arange(count, dtype=np.uint64), rules.num_players - 1)
    if hands is not None:
        records["seats"]["deal"] = NO_CARD
        records["seats"]["deal"][:, : rules.num_players, : rules.hand_size] = hands
        records["preset"] = CARD_BITS[hands].sum(axis=(1, 2))
    tables = TableBatch(rules, count)
    tables.load(records)
    tables.deal()
    return TableStates(rules, records)


class _Walk:
    """Goes depth first, a batch of tables at a time, and numbers what it meets."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._num_sequences = rules, 1
        self._first_sequences: dict[int, int] = {}
        """By the key of an information set."""
        self._sets: list[tuple[Floats, Masks, Ints, Ints]] = []
        self._endings: list[tuple[NDArray[np.int32], NDArray[np.int32]]] = []

    def visit(
        self, states: TableStates, sequences: NDArray[np.int32], bets: NDArray[np.uint64]
    ) -> None:
        """`sequences` is by table and seat. `bets` is a hash of the public actions so far."""
        seats, (observations, masks) = states.actor, states.observe()
        parents = sequences[np.arange(len(seats)), seats].astype(np.int64)
        # A seat knows its own past, what it sees now, and every bet.
        keys = observation_keys(observations) ^ _mixed(bets ^ _mixed(parents.astype(np.uint64)))
        firsts = self._numbered(keys, observations, masks, seats, parents)
        rows, actions = masks.nonzero()
        chosen = firsts[rows] + np.arange(len(rows)) - np.searchsorted(rows, rows)
        is_bet = states.phase == Phase.BETTING
        for start in range(0, len(rows), _TABLES_AT_ONCE):
            source = rows[part := slice(start, start + _TABLES_AT_ONCE)]
            after, later, tables = states[source], sequences[source], np.arange(len(source))
            step_seats(after.records, self._rules, tables, seats[source], actions[part])
            later[tables, seats[source]] = chosen[part]
            if (is_over := after.phase == Phase.OVER).any():
                self._endings.append((later[is_over], after.payoffs[is_over].astype(np.int32)))
            if not is_over.all():
                public = _mixed(bets[source] + actions[part].astype(np.uint64))
                public = np.where(is_bet[source], public, bets[source])
                self.visit(after[~is_over], later[~is_over], public[~is_over])

    def _numbered(
        self,
        keys: NDArray[np.uint64],
        observations: Floats,
        masks: Masks,
        seats: Ints,
        parents: Ints,
    ) -> Ints:
        """The first sequence of each row's information set. New sets are stored."""
        distinct, rows, places = np.unique(keys, return_index=True, return_inverse=True)
        known = self._first_sequences
        firsts = np.array([known.get(key, 0) for key in distinct.tolist()], np.int64)
        if len(new := rows[is_new := firsts == 0]):
            ends = self._num_sequences + masks[new].sum(axis=1).cumsum()
            firsts[is_new], self._num_sequences = [self._num_sequences, *ends[:-1]], int(ends[-1])
            known.update(zip(distinct[is_new].tolist(), firsts[is_new].tolist(), strict=True))
            self._sets.append((observations[new], masks[new], seats[new], parents[new]))
        return np.asarray(firsts[places])

    def tree(self) -> GameTree:
        """With the information sets sorted by depth, and the sequences numbered again to suit."""
        rows, *others = zip(*self._sets, strict=True)
        masks, seats, parents = map(np.concatenate, others)
        owners = np.append(0, masks.nonzero()[0])  # By sequence: its information set.
        depths, earlier = np.zeros(len(seats), np.int64), parents
        while earlier.any():
            depths += earlier > 0
            earlier = parents[owners[earlier]] * (earlier > 0)
        order = depths.argsort(kind="stable")
        places = order.argsort()
        renumbered = np.append(0, 1 + places[owners[1:]].argsort(kind="stable").argsort())
        size = ObservationLayout(self._rules).size
        require_memory(4 * size * len(seats), f"{len(seats):,} information sets")
        observations = np.empty((len(seats), size), np.float32)
        for part, where in zip(
            rows, np.split(places, np.cumsum([len(r) for r in rows])), strict=False
        ):
            observations[where] = part
        endings, payoffs = (np.concatenate(each).T for each in zip(*self._endings, strict=True))
        bounds = np.append(0, np.bincount(depths).cumsum()).tolist()
        return GameTree(
            self._rules,
            _num_deals(self._rules),
            observations,
            masks[order],
            seats[order],
            renumbered[parents[order]],
            [slice(*pair) for pair in itertools.pairwise(bounds)],
            np.ascontiguousarray(renumbered.astype(np.int32)[endings]),
            np.ascontiguousarray(payoffs),
        )


def _mixed(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return np.asarray(mix_bits(numbers))  # type: ignore[arg-type]
