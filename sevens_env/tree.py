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

from sevens_env.actions import NUM_ACTIONS
from sevens_env.arrays import Flags, Floats, Ints, Masks, Records
from sevens_env.cards import NO_CARD
from sevens_env.compiled.decorators import kernel
from sevens_env.engine.dealing import mix_bits
from sevens_env.engine.flow import act, advance
from sevens_env.engine.showdown import payoff
from sevens_env.engine.state import TABLE, Phase
from sevens_env.errors import SevensError
from sevens_env.hands.card_sets import CARD_BITS
from sevens_env.observation.keys import observation_keys
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules
from sevens_env.runtime.memory import require_memory
from sevens_env.runtime.setup import fresh_tables
from sevens_env.runtime.states import TableStates
from sevens_env.runtime.table_batch import TableBatch

MAX_ENDINGS = 10**9
_SAMPLED_HANDS = 2048
_TABLES_AT_ONCE = 1024
_BYTES_PER_PAYOFF, _BYTES_PER_SET = 80, 700
"""With the copies made on the way, and a solver's arrays. A set has an observation too."""


@dataclass(frozen=True, eq=False)
class GameTree:
    """One hand, from every deal. The last seat deals, so seat 0 opens.

    An observation counts seats from its own, so every other dealer's tree is this one, rotated.
    """

    rules: Rules
    num_deals: int
    """All are equally likely."""
    action_masks: Masks
    """By information set, in order of depth. A set's sequences are its legal actions, in order."""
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
    _observations: Floats
    _rows: Ints

    def observations(self, sets: Ints | slice) -> Floats:
        """The raw observation at each of these information sets."""
        return self._observations[self._rows[sets]]


def game_tree(game: str | Rules) -> GameTree:
    """Walk one hand of a game. A tree that is too large is refused at once."""
    rules = game_rules(game).for_one_hand()
    tree_size(rules)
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


def tree_size(game: str | Rules) -> float:
    """About how many ways one hand can go for one dealer, by Knuth's estimate (1975).

    Raises:
        SevensError: If that is over a billion, or the tree would not fit in memory.
    """
    rules = game_rules(game).for_one_hand()
    rng = np.random.default_rng(0)
    states, decisions, endings = _dealt(rules, None), 0.0, 0.0
    paths = np.full(_SAMPLED_HANDS, _num_deals(rules) / _SAMPLED_HANDS)
    while len(states):
        _, masks = states.observe()
        decisions += paths.sum()
        paths *= masks.sum(axis=1)  # A random path stands for the product of its choices.
        states = states.after((masks * rng.random(masks.shape)).argmax(axis=1))
        is_over = states.phase == Phase.OVER
        endings += paths[is_over].sum()
        states, paths = states[~is_over], paths[~is_over]
    size = f"the tree of {rules.game} with these rules has about {endings:.2g} endings"
    if endings > MAX_ENDINGS:
        raise SevensError(
            f"{size}, and the limit is {MAX_ENDINGS:.0e}: try mini, a shorter deck or smaller hands"
        )
    # A seat cannot tell a rival's hidden card from one that was not dealt.
    sets = decisions / (1 + len(rules.deck_cards) - rules.num_players * rules.hand_size)
    for_sets = sets * (_BYTES_PER_SET + 4 * ObservationLayout(rules).size)
    for_endings = endings * rules.num_players * _BYTES_PER_PAYOFF
    require_memory(int(for_sets + for_endings), f"{size}, which")
    return float(endings)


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
        self._rules, self._engine_rules, self._num_sequences = rules, engine_rules(rules), 1
        self._first_sequences: dict[int, int] = {}
        """By the key of an information set."""
        self._sets: list[tuple[Masks, Ints, Ints]] = []
        self._observations = np.zeros((0, ObservationLayout(rules).size), np.float32)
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
        rows, actions = np.divmod(np.flatnonzero(masks.view(np.bool_)), NUM_ACTIONS)
        chosen = firsts[rows] + np.arange(len(rows)) - np.searchsorted(rows, rows)
        is_bet = states.phase == Phase.BETTING
        for start in range(0, len(rows), _TABLES_AT_ONCE):
            source = rows[part := slice(start, start + _TABLES_AT_ONCE)]
            later, after = sequences[source], np.empty(len(source), TABLE)
            later[np.arange(len(source)), seats[source]] = chosen[part]
            payoffs, goes_on = np.empty_like(later), np.empty(len(source), np.bool_)
            size = _expand(
                states.records, self._engine_rules, source, actions[part], after, payoffs, goes_on
            )
            self._endings.append((later[~goes_on], payoffs[~goes_on]))
            if size:
                public = _mixed(bets[source] + actions[part].astype(np.uint64))
                public = np.where(is_bet[source], public, bets[source])
                self.visit(TableStates(self._rules, after[:size]), later[goes_on], public[goes_on])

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
            self._sets.append((masks[new], seats[new], parents[new]))
            if len(known) > len(self._observations):  # In place, since they take the most memory.
                more = _TABLES_AT_ONCE + len(known) // 8
                require_memory(
                    more * observations[0].nbytes, f"over {len(known):,} information sets"
                )
                self._observations.resize(
                    (len(known) + more, observations.shape[1]), refcheck=False
                )
            self._observations[len(known) - len(new) : len(known)] = observations[new]
        return np.asarray(firsts[places])

    def tree(self) -> GameTree:
        """With the information sets sorted by depth, and the sequences numbered again to suit."""
        masks, seats, parents = map(np.concatenate, zip(*self._sets, strict=True))
        owners = np.append(0, masks.nonzero()[0])  # By sequence: its information set.
        depths, earlier = np.zeros(len(seats), np.int64), parents
        while earlier.any():
            depths += earlier > 0
            earlier = parents[owners[earlier]] * (earlier > 0)
        order = depths.argsort(kind="stable")
        places = order.argsort()
        renumbered = np.append(0, 1 + places[owners[1:]].argsort(kind="stable").argsort())
        endings, payoffs = (np.concatenate(each).T for each in zip(*self._endings, strict=True))
        bounds = np.append(0, np.bincount(depths).cumsum()).tolist()
        return GameTree(
            self._rules,
            _num_deals(self._rules),
            masks[order],
            seats[order],
            renumbered[parents[order]],
            [slice(*pair) for pair in itertools.pairwise(bounds)],
            np.ascontiguousarray(renumbered.astype(np.int32)[endings]),
            np.ascontiguousarray(payoffs),
            self._observations,
            order,
        )


@kernel
def _expand(
    tables: Records,
    rules: Records,
    rows: Ints,
    actions: Ints,
    after: Records,
    payoffs: NDArray[np.int32],
    goes_on: Flags,
) -> int:
    """Play each action on a copy of its row. Returns how many go on: `after` keeps only those."""
    size = 0
    for child in range(len(rows)):
        after[size] = tables[rows[child]]
        table = after[size]
        act(table, rules[0], table["actor"], actions[child])
        advance(table, rules[0])
        for seat in range(payoffs.shape[1]):
            payoffs[child, seat] = payoff(table["seats"][seat])
        goes_on[child] = table["phase"] != Phase.OVER
        size += goes_on[child]
    return size


def _mixed(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return np.asarray(mix_bits(numbers))  # type: ignore[arg-type]
