"""Writing PHH."""

from collections.abc import Iterator, Sequence
from typing import Any

import tomli_w

from sevens_env.actions import FOLD, RAISE
from sevens_env.errors import SevensError
from sevens_env.histories.jsonl import VERSION
from sevens_env.histories.phh.fields import (
    OUR_FIELD,
    STANDARD_OPTIONS,
    VARIANTS,
    seat_labels,
    seats_in_order,
)
from sevens_env.histories.replayer import Replayer
from sevens_env.views.hand_record import UNKNOWN, HandRecord


def format_phh(hands: Sequence[HandRecord]) -> str:
    if len(hands) != 1:
        raise SevensError(f"a .phh file holds one hand, not {len(hands)}: use .phhs or choose one")
    return tomli_w.dumps(_fields(hands[0]))


def format_phhs(hands: Sequence[HandRecord]) -> str:
    return tomli_w.dumps({str(number): _fields(hand) for number, hand in enumerate(hands, 1)})


def _fields(hand: HandRecord) -> dict[str, Any]:
    rules = hand.rules
    if rules.game not in VARIANTS or rules.wild_ranks:
        wilds = " with wild cards" if rules.game in VARIANTS else ""
        raise SevensError(f"PHH has no variant for {rules.game}{wilds}: use .jsonl")
    order = seats_in_order(hand.dealer, rules.num_players)
    options = {name: value for name, value in rules.options.items() if name not in STANDARD_OPTIONS}
    return {
        "variant": VARIANTS[rules.game],
        "ante_trimming_status": True,
        "antes": [rules.ante] * rules.num_players,
        "bring_in": rules.bring_in,
        "small_bet": rules.small_bet,
        "big_bet": rules.big_bet,
        "starting_stacks": [hand.stacks[seat] for seat in order],
        "actions": list(_ActionWriter(hand).actions()),
        "finishing_stacks": [hand.finishing_stacks[seat] for seat in order],
        OUR_FIELD: {
            "version": VERSION,
            "dealer": hand.dealer,
            "hand_number": hand.hand_number,
            "options": options,
        },
    }


class _ActionWriter:
    """Plays a hand again, for what PHH says and a record does not: amounts, deals and shows."""

    def __init__(self, hand: HandRecord) -> None:
        self._hand, self._replayer = hand, Replayer(hand)
        self._record = self._replayer.record
        self._order = seats_in_order(hand.dealer, hand.rules.num_players)
        self._labels = seat_labels(hand.dealer, hand.rules.num_players)
        self._rounds = self._cards_written = self._cards_shown = 0

    def actions(self) -> Iterator[str]:
        yield from self._deals()
        for seat, action in self._hand.actions:
            yield f"{self._labels[seat]} {self._play(seat, action)}"
            yield from self._deals()
        has_down_cards = not self._cards_shown or self._hand.shared is None
        if len(self._replayer.live) > 1 and has_down_cards:
            yield from self._shows()
        mucked = self._hand.mucked
        if len(mucked) == len(self._replayer.live) and UNKNOWN not in self._hand.cards[mucked[-1]]:
            mucked = mucked[:-1]  # The last hand left wins unseen.
        yield from (f"{self._labels[seat]} sm" for seat in mucked)

    def _play(self, seat: int, action: int) -> str:
        round_, owes_bring_in = int(self._record["round"]), bool(self._record["must_open"])
        self._replayer.play(seat, action)
        if action == RAISE:
            return f"cbr {self._record['seats'][seat]['bets'][round_]}"
        if action == FOLD:
            return "f"
        return "pb" if owes_bring_in else "cc"

    def _live(self) -> list[int]:
        return sorted(self._replayer.live, key=self._order.index)

    def _deals(self) -> Iterator[str]:
        while self._rounds <= self._record["round"]:
            # When all-ins end the betting early, hands are turned over before the rest is dealt.
            if self._rounds and self._replayer.table.hand_is_over and not self._cards_shown:
                yield from self._shows()
            self._rounds += 1
            start, stop = self._cards_written, self._hand.rules.hole_cards + self._rounds
            if stop > self._record["num_cards"]:
                yield f"d db {self._hand.shared}"
                continue
            for seat in self._live():
                yield f"d dh {self._labels[seat]} {''.join(self._hand.cards[seat][start:stop])}"
            self._cards_written = stop

    def _shows(self) -> Iterator[str]:
        self._cards_shown = self._cards_written
        for seat in self._live():
            cards = self._hand.cards[seat][: self._cards_shown]
            if seat not in self._hand.mucked and UNKNOWN not in cards:
                yield f"{self._labels[seat]} sm {''.join(cards)}"
