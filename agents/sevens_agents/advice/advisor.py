"""Advice: a policy's probabilities, and the tokens that each choice wins in likely worlds."""

import functools
import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from sevens_agents.advice.beliefs import RangeModel
from sevens_agents.advice.default_adviser import default_adviser
from sevens_agents.advice.earlier import Reminded, earlier_decisions
from sevens_agents.advice.estimates import Reals, estimate_choices
from sevens_agents.advice.hand_text import read_hand_text
from sevens_agents.advice.likely_worlds import likely_worlds
from sevens_agents.advice.probabilities import choice_probabilities
from sevens_agents.play.fields import Field, FieldSpec, PolicySpec
from sevens_agents.play.tables import Tables
from sevens_agents.policy import PolicyWithMemory, fresh_copy, has_memory
from sevens_agents.registry import BUILT_IN, CHAMPION, load_policy, own_rules
from sevens_agents.search.values import choices_at, table_values
from sevens_env import Rules, SevensError, TableStates, TableView, action_name, game_rules
from sevens_env.arrays import Ints
from sevens_env.errors import MAX_SEED, brief, whole_number
from sevens_env.rules.structure import CARDS_PER_SEAT
from sevens_env.words.phrases import action_words
from sevens_env.worlds import draw_worlds

_DECISIONS = 100_000
"""About how many decisions are played out for one piece of advice."""
_MOST_WORLDS, _FEWEST_WORLDS = 400, 12
_FAVOURITES = 3
"""If there are too many choices to try in every world, this many get half of the play-outs."""


@dataclass(frozen=True)
class Choice:
    """One thing that the seat may do."""

    action: str
    """Such as "call" or "As". In a pass, all the cards that are still to be picked."""
    words: str
    """As a player would say it, such as "check" or "raise to 20"."""
    probability: float
    """How often the policy would choose it."""
    tokens: float
    """The net chips that it is expected to bring from the whole hand."""
    ci95: tuple[float, float]
    """The 95% interval from sampling and from the measured error of the model of the rivals."""


@dataclass(frozen=True)
class Advice:
    """The result of `advise`."""

    choices: tuple[Choice, ...]
    """Best first."""
    worlds: int
    """How many worlds were sampled."""
    assumes: str
    """What was taken for granted about the players, in words."""


class Advisor:
    """Gives advice under one set of rules. The first call is slow: it fits a model of the rivals.

    Args:
        policy: Whose probabilities to give, and who makes the seat's later decisions. By default
            the champion or, under rules that it never met, the built-in policy that does best.
        against: The field that the other seats are taken to be drawn from. By default `policy`.
        game: A game's name, or its `Rules`. By default those that the policies were made for.
        in_order: Whether `against` has one policy for each other seat, from the left.
    """

    def __init__(
        self,
        policy: PolicySpec | None = None,
        against: FieldSpec | None = None,
        game: str | Rules | None = None,
        *,
        in_order: bool = False,
    ) -> None:
        game = own_rules([policy or CHAMPION], against or ()) if game is None else game
        self.rules = game_rules(game).for_one_hand()
        policy, why = default_adviser(self.rules) if policy is None else (policy, "")
        self._field = Field(
            [policy] if against is None else against, draw="order" if in_order else None
        )
        specs = [policy, *self._field]
        if self._field.draw == "order" and len(specs) != self.rules.num_players:
            raise SevensError(f"against must list {self.rules.num_players - 1} seats, in order")
        # Each is loaded once, since loading and packing a network both take time.
        distinct = [spec for place, spec in enumerate(specs) if place == specs.index(spec)]
        self._policies = [load_policy(spec, self.rules) for spec in distinct]
        self._rivals = np.array([distinct.index(spec) for spec in specs[1:]])
        names = list(map(_name, specs))
        seated = (name for name, w in zip(names[1:], self._field.weights, strict=True) if w)
        rivals = " or ".join(dict.fromkeys(seated))
        self._assumes = (
            f"The others play as {rivals} would, so their hidden cards are weighed by what they "
            f"have shown, bet and passed. You play the rest of the hand as {names[0]} would. {why}"
        ).strip()

    @functools.cached_property
    def _beliefs(self) -> RangeModel:
        def seating(rng: np.random.Generator, tables: int) -> Ints:
            field = Field(self._field, draw="seat") if self._field.draw == "order" else self._field
            return self._rivals[field.seating(rng, tables, self.rules.num_players)]

        return RangeModel.learn(self.rules, list(map(fresh_copy, self._policies)), seating)

    def advise(self, hand: str | TableView, *, seed: int = 0) -> Advice:
        """Advice for a hand as text, or for the viewer of a `TableView`. It reads no other cards.

        Raises:
            SevensError: If the hand is impossible or under other rules, or its seat is not to act.
        """
        view, seat = self._checked(hand)
        rng = np.random.default_rng(whole_number("seed", seed, 0, MAX_SEED))
        one = TableStates(self.rules, draw_worlds(self.rules, view, seat, 1, rng))
        if one.actor[0] != seat:
            raise SevensError(f"seat {seat} has no decision to make: seat {one.actor[0]} is next")
        choices = choices_at(one)
        earlier = earlier_decisions(view, one) if has_memory(self._policies[0]) else []
        chances = choice_probabilities(self._policies[0], one, choices, rng, earlier)
        own, *others = map(fresh_copy, self._policies)
        if isinstance(own, PolicyWithMemory):
            own = Reminded(own, earlier + [one] * len(choices[0]))
        tables = Tables(self.rules, [own, *others], rng)
        tokens = self._play_out(tables, view, choices, _worlds_for_each(chances, view))
        estimates = estimate_choices(tokens, chances, self.rules.largest_bet, one.staked[0, seat])
        found = [
            Choice(
                " ".join(map(action_name, choice)),
                " ".join(action_words(action, view) for action in choice),
                chance,
                value,
                (low, high),
            )
            for choice, chance, (value, low, high) in zip(
                choices, chances.tolist(), estimates, strict=True
            )
        ]
        found.sort(key=lambda choice: (-choice.tokens, -choice.probability))
        return Advice(tuple(found), len(tokens), self._assumes)

    def _play_out(
        self, tables: Tables, view: TableView, choices: list[tuple[int, ...]], counts: Ints
    ) -> Reals:
        """Net chips by world and choice. Choice i is tried in the first `counts[i]` worlds."""
        seating = self._seating(view.viewer or 0, counts.max(), tables.rng)
        worlds = TableStates(self.rules, likely_worlds(view, self._beliefs, tables, seating))
        tokens = np.full((len(worlds), len(choices)), np.nan)
        for start, end in itertools.pairwise([0, *np.unique(counts).tolist()]):
            tried, part = np.flatnonzero(counts >= end), slice(start, end)
            subset = [choices[index] for index in tried]
            tokens[part, tried] = table_values(tables, worlds[part], seating[part], subset).tokens
        return tokens

    def _checked(self, hand: str | TableView) -> tuple[TableView, int]:
        view = read_hand_text(hand, self.rules) if isinstance(hand, str) else hand
        if not isinstance(view, TableView) or view.viewer is None:
            raise SevensError(
                f"a hand is text, or one seat's view such as env.view(agent), not {brief(hand):.60}"
            )
        if None in view.seats[view.viewer].cards:
            raise SevensError(f"the hand does not say which cards seat {view.viewer} held")
        if view.rules.for_one_hand() != self.rules:
            raise SevensError(f"this hand is of {view.rules}, and the advisor of {self.rules}")
        if view.room_rule:
            raise SevensError(f"advice plays by our rules, and only a room allows {view.room_rule}")
        return replace(view, rules=self.rules, hand_number=0), view.viewer

    def _seating(self, seat: int, worlds: int, rng: np.random.Generator) -> Ints:
        shape = worlds, self.rules.num_players - 1
        if self._field.draw == "order":
            rivals = np.broadcast_to(self._rivals, shape)
        else:
            rivals = self._rivals[self._field.seating(rng, *shape)]
        return np.roll(np.insert(rivals, 0, 0, axis=1), seat, axis=1)


def advise(
    hand: str | TableView,
    policy: PolicySpec | None = None,
    against: FieldSpec | None = None,
    *,
    game: str | Rules | None = None,
    seed: int = 0,
) -> Advice:
    """For each legal choice: the policy's probability, and the expected tokens.

    What it learns about built-in rivals is kept for the next call. For others, keep an `Advisor`.

    Args:
        hand: Seven cards, a hand so far as text, or one seat's `TableView`.
        policy: As in `Advisor`.
        against: As in `Advisor`.
        game: The rules of a hand that is text, as in `Advisor`. A view has its own.
        seed: Chooses the worlds.
    """
    game = hand.rules if isinstance(hand, TableView) else game
    rules = game_rules(own_rules([policy or CHAMPION], against or ()) if game is None else game)
    view = read_hand_text(hand, rules) if isinstance(hand, str) else hand
    rules = view.rules if isinstance(view, TableView) else rules
    rivals = None if against is None else Field(against)
    specs = policy or CHAMPION, *(rivals or ())
    is_built_in = all(isinstance(spec, str) and spec in BUILT_IN for spec in specs)
    advisor = (_kept_advisor if is_built_in else Advisor)(policy, rivals, rules)
    return advisor.advise(view, seed=seed)


_kept_advisor: Callable[..., Advisor] = functools.lru_cache(maxsize=8)(Advisor)


def _name(spec: PolicySpec) -> str:
    return PurePath(spec).name if isinstance(spec, str | os.PathLike) else type(spec).__name__


def _decisions_left(view: TableView) -> int:
    """About how many decisions the whole table has left in this hand."""
    rules, live = view.rules, sum(not seat.folded for seat in view.seats)
    if view.is_picking:
        passes = rules.passes[view.round :] if view.phase == "passing" else ()
        picks = sum(cards for cards, _ in passes) + rules.reveal_rounds
        return live * (picks + len(rules.streets))
    return live * (1 + len(rules.streets) - view.round)


def _worlds_for_each(chances: Reals, view: TableView) -> Ints:
    """In how many worlds to try each choice."""
    play_outs = _DECISIONS // _decisions_left(view)
    if len(chances) <= CARDS_PER_SEAT:
        counts = np.full(len(chances), play_outs // len(chances))
    else:
        counts = np.full(len(chances), play_outs // 2 // (len(chances) - _FAVOURITES))
        counts[np.argsort(-chances, kind="stable")[:_FAVOURITES]] = play_outs // 2 // _FAVOURITES
    return counts.clip(_FEWEST_WORLDS, _MOST_WORLDS)
