"""What a seat knows, as OpenSpiel's strings and tensors. All of it comes from `Knowledge`."""

import functools
from typing import Any, NamedTuple

import numpy as np

from sevens_env.arrays import Floats, Ints
from sevens_env.cards import NUM_CARDS, card_name
from sevens_env.engine.state import ALL_WAGERS, NOBODY, Phase
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rules.options import MAX_WAGERS, Rules
from sevens_env.rules.structure import MAX_SEATS

_REMEMBERED_STRINGS = 2**14
_CODED_NAMES = ["-", *map(card_name, range(NUM_CARDS))]
_DECLARATIONS = {(1, 0): "high", (0, 1): "low", (1, 1): "both"}


class Knowledge(NamedTuple):
    """A seat's raw observation, and the only two things that it does not recall."""

    observation: Floats
    picks: tuple[int, ...] = ()
    """The seat's own picks in order. The observation lists each pass lowest first."""
    all_in_raiser: int = NOBODY
    """An all-in of under half a bet is no wager, so the observation does not say whose it was."""


def ordered_picks(rules: Rules) -> int:
    """How many cards a seat passes, if it ever passes several at once. Otherwise 0."""
    sizes = [size for size, _ in rules.passes]
    return sum(sizes) if max(sizes, default=0) > 1 else 0


class Observer:
    """OpenSpiel's `PyObserver`. Without perfect recall, its tensor is the raw observation."""

    def __init__(self, rules: Rules, perfect_recall: bool) -> None:
        layout, seats = ObservationLayout(rules), rules.num_players
        in_words = functools.partial(_in_words, rules, layout.split(np.arange(layout.size)))
        self._in_words = functools.lru_cache(_REMEMBERED_STRINGS)(in_words)
        self._perfect_recall, self._num_picks = perfect_recall, ordered_picks(rules)
        sizes = {"observation": layout.size}
        if perfect_recall:
            sizes |= {"player": seats, "all_in_raiser": seats, "picks": self._num_picks}
        self.tensor = np.zeros(sum(sizes.values()), np.float32)
        parts = np.split(self.tensor, np.cumsum(list(sizes.values()))[:-1])
        self.dict = {name: part for name, part in zip(sizes, parts, strict=True) if len(part)}

    def set_from(self, state: Any, player: int) -> None:
        known: Knowledge = state.knowledge(player)
        self.tensor.fill(0)
        self.dict["observation"][:] = known.observation
        if self._perfect_recall:
            self.dict["player"][player] = 1
            if known.all_in_raiser != NOBODY:
                self.dict["all_in_raiser"][known.all_in_raiser] = 1
            for place, card in enumerate(known.picks[: self._num_picks]):
                self.dict["picks"][place] = (card + 1) / NUM_CARDS

    def string_from(self, state: Any, player: int) -> str:
        known: Knowledge = state.knowledge(player)
        text = self._in_words(known.observation.tobytes(), player)
        if self._perfect_recall:
            if picks := known.picks[: self._num_picks]:
                text += " | passed in the order " + " ".join(map(card_name, picks))
            if known.all_in_raiser != NOBODY:
                text += f" | p{known.all_in_raiser} raised all-in"
        return text


def _in_words(rules: Rules, places: dict[str, Ints], observation: bytes, player: int) -> str:
    """The fields of an observation from which all the others follow."""
    row, num_players = np.frombuffer(observation, np.float32), rules.num_players

    def whole(name: str, scale: int = 1) -> Any:
        return (row[places[name]].astype(np.float64) * scale).round().astype(np.int64).tolist()

    def named(codes: list[int]) -> str:
        return " ".join(_CODED_NAMES[code] for code in codes).rstrip(" -")

    def flagged(name: str) -> str:
        return named((row[places[name]].nonzero()[0] + 1).tolist())

    if not row.any():
        return f"p{player} | before the deal"
    phase, round_ = Phase(whole("phase").index(1)), whole("round").index(1)
    parts = {f"p{player} |": f"{phase.name.lower()} {round_}", "holds": flagged("hand")}
    if "picked" in places:
        parts["picked"] = flagged("picked")
        parts |= {name: named(whole(name, NUM_CARDS)) for name in ("sent", "received")}
    parts["shared"] = named(whole("shared", NUM_CARDS))
    if actor := whole("actor", MAX_SEATS)[0]:
        parts["to act"] = f"p{(player + actor - 1) % num_players}"

    dealer, live = whole("seat_dealer"), whole("seat_live")
    high, low = whole("seat_going_high"), whole("seat_going_low")
    cards, bets = whole("seat_cards", NUM_CARDS), whole("seat_bets", rules.largest_bet)
    wagers = whole("seat_wagers", ALL_WAGERS)
    for seat in range(num_players):
        block = (seat - player) % num_players
        words = ["deals" * dealer[block][0], named(cards[block])]
        if phase >= Phase.BETTING:
            paid = map(_paid, bets[block][: round_ + 1], wagers[block])
            words.append("paid " + "/".join(paid))
        words.append("folded" * (1 - live[block][0]))
        words.append(_DECLARATIONS.get((high[block][0], low[block][0]), ""))
        parts[f"p{seat}:"] = " ".join(filter(None, words))
    return " | ".join(f"{label} {text}" for label, text in parts.items() if text)


@functools.lru_cache(maxsize=1024)
def _paid(chips: int, wagers: int) -> str:
    """Such as "30#1#3" for a seat that put in 30, and made the round's first and third wagers."""
    own = (number for number in range(1, MAX_WAGERS + 1) if wagers & ALL_WAGERS >> number)
    return str(chips) + "".join(f"#{number}" for number in own)
