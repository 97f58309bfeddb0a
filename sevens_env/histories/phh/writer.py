"""Writing PHH."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import tomli_w

from sevens_env.actions import FOLD, RAISE
from sevens_env.errors import SevensError, warn
from sevens_env.histories.phh.fields import (
    OUR_FIELD,
    OUR_VERSION,
    STANDARD_OPTIONS,
    VARIANTS,
    seat_labels,
    seats_in_order,
)
from sevens_env.histories.replayer import Replayer
from sevens_env.histories.room_rules import matched_stakes
from sevens_env.views.hand_record import UNKNOWN, HandRecord
from sevens_env.views.table_view import in_money

_POKERKIT_WAGERS = 4


def format_phh(hands: Sequence[HandRecord]) -> str:
    if len(hands) != 1:
        raise SevensError(f"a .phh file holds one hand, not {len(hands)}: use .phhs or choose one")
    return tomli_w.dumps(_tables(hands)["1"])


def format_phhs(hands: Sequence[HandRecord]) -> str:
    return tomli_w.dumps(_tables(hands))


def _tables(hands: Sequence[HandRecord]) -> dict[str, dict[str, Any]]:
    tables = {str(number): _fields(hand) for number, hand in enumerate(hands, 1)}
    if count := sum(_most_wagers(table["actions"]) > _POKERKIT_WAGERS for table in tables.values()):
        warn(
            f"{count:,} of {len(hands):,} hands have a fifth bet or raise in a round, which "
            "PokerKit refuses: play with max_raises=3 for files that it reads"
        )
    return tables


def _most_wagers(actions: list[str]) -> int:
    """In any one round. Each round starts with a deal."""
    runs = itertools.groupby(actions, lambda action: action.startswith("d "))
    return max(sum(" cbr " in action for action in run) for _, run in runs)


def _fields(hand: HandRecord) -> dict[str, Any]:
    rules = hand.rules
    if rules.game not in VARIANTS or rules.wild_ranks:
        wilds = " with wild cards" if rules.game in VARIANTS else ""
        raise SevensError(f"PHH has no variant for {rules.game}{wilds}: use .jsonl")
    order = seats_in_order(hand.dealer, rules.num_players)
    options = {name: value for name, value in rules.options.items() if name not in STANDARD_OPTIONS}

    def amount(chips: int) -> float:
        return float(in_money(chips, hand.decimals)) if hand.decimals else chips

    def listed(field: str, texts: Sequence[str]) -> dict[str, list[str]]:
        return {field: [texts[seat] for seat in order]} if texts else {}

    replayer = Replayer(hand)
    actions, winnings = list(_actions(replayer)), {}
    if hand.rake:
        matched = matched_stakes(replayer.table.view())
        winnings["winnings"] = [amount(hand.payoffs[seat] + matched[seat]) for seat in order]
    return {
        "variant": VARIANTS[rules.game],
        "ante_trimming_status": True,
        "antes": [amount(rules.ante)] * rules.num_players,
        "bring_in": amount(rules.bring_in),
        "small_bet": amount(rules.small_bet),
        "big_bet": amount(rules.big_bet),
        "starting_stacks": [amount(hand.stacks[seat]) for seat in order],
        "actions": actions,
        "finishing_stacks": [amount(hand.finishing_stacks[seat]) for seat in order],
        **winnings,
        **listed("players", hand.names),
        OUR_FIELD: {
            "version": OUR_VERSION,
            "dealer": hand.dealer,
            "hand_number": hand.hand_number,
            **listed("policies", hand.policies),
            "options": options,
        },
    }


def _actions(replayer: Replayer) -> Iterator[str]:
    """The deals, bets and shows of a hand. It is played again for the amounts, which PHH states."""
    hand = replayer.hand
    labels = seat_labels(hand.dealer, len(hand.stacks))
    order, record = seats_in_order(hand.dealer, len(labels)), replayer.record
    bets = [f"{labels[seat]} {_play(replayer, seat, action)}" for seat, action in hand.actions]
    rounds = [action.round or 0 for action in replayer.table.view().actions]
    live, last_betting = sorted(replayer.live, key=order.index), max(rounds, default=0)

    def shows(count: int | None) -> Iterator[str]:
        for seat in live:
            if seat not in hand.mucked and UNKNOWN not in (cards := hand.cards[seat][:count]):
                yield f"{labels[seat]} sm {''.join(cards)}"

    for round_ in range(record["round"] + 1):
        place = hand.rules.hole_cards + round_
        if round_ == last_betting + 1:  # All-in hands are turned over before the rest is dealt.
            yield from shows(place)
        if place == record["num_cards"]:
            yield f"d db {hand.shared}"
        for seat in order:
            if cards := hand.cards[seat][place if round_ else 0 : place + 1]:
                yield f"d dh {labels[seat]} {''.join(cards)}"
        yield from (bet for bet, when in zip(bets, rounds, strict=True) if when == round_)
    if len(live) > 1 and (last_betting == record["round"] or hand.shared is None):
        yield from shows(None)
    mucked = hand.mucked
    if len(mucked) == len(live) and UNKNOWN not in hand.cards[mucked[-1]]:
        mucked = mucked[:-1]  # The last hand left wins unseen.
    yield from (f"{labels[seat]} sm" for seat in mucked)


def _play(replayer: Replayer, seat: int, action: int) -> str:
    """Play a bet, and return it in PHH's notation."""
    record = replayer.record
    round_, call = int(record["round"]), "pb" if record["must_open"] else "cc"
    replayer.play(seat, action)
    total = in_money(record["seats"][seat]["bets"][round_], replayer.hand.decimals)
    return {FOLD: "f", RAISE: f"cbr {total}"}.get(action, call)
