"""Plays sampled hands against each other, to estimate the observer's share of the pot."""

from sevens_agents.equity.sampling import bet_to_match, uniform
from sevens_env.actions import HIGH, LOW
from sevens_env.compiled.bitsets import count, has, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.engine.showdown import best_hands, busted_piggies
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Row, seat_start
from sevens_env.rules.structure import Declaration

AS_SAMPLED = -1
"""In place of a declaration: the one that suits each of the observer's sampled hands."""

Expectation = tuple[float, float, float, float]
"""Means over showdowns: the share of the pot; the bets won of the pot once this round is called;
the chips back for each chip that is bet from now on; and the chance of winning nothing."""


@compiled
def resample(seats_left: int, samples: int, showdowns: int, scratch: Record) -> None:
    """Assign a seat's samples to showdowns in proportion to weight (systematic resampling)."""
    pool, total = scratch["samples"][seats_left], 0.0
    for index in range(samples):
        total += pool[index]["weight"]
    # An odd stride visits each of a power of two of showdowns once, in an order of the seat's own.
    stride, showdown = int(uniform(scratch) * showdowns) | 1, int(uniform(scratch) * showdowns)
    index, ahead = 0, pool[0]["weight"] - uniform(scratch) * total / showdowns
    for _ in range(showdowns):
        while ahead <= 0 and index + 1 < samples:
            index += 1
            ahead += pool[index]["weight"]
        showdown = (showdown + stride) & (showdowns - 1)
        scratch["entries"][seats_left, showdown] = index
        ahead -= total / showdowns


@compiled
def play_showdowns(
    row: Row,
    live: int,
    choice: int,
    showdowns: int,
    rules: Record,
    assumed: Record,
    scratch: Record,
) -> Expectation:
    """What the observer can expect if it stays to the end and declares `choice`."""
    hands, level = scratch["showdown"], bet_to_match(row)
    shares = winnings = returns = losses = 0.0
    for showdown in range(showdowns):
        hands["live"] = hands["going_high"] = hands["going_low"] = 0
        pot, seats = row[f.POT] * f.POT_BETS, live
        while seats:
            index = lowest(seats)
            seats = without_lowest(seats)
            sample = scratch["samples"][index, scratch["entries"][index, showdown]]
            if not sample["folds"]:
                _seat(hands, index, sample, AS_SAMPLED if index else choice)
                seat = row[seat_start(index) :]
                pot += min(max(level - seat[f.BET], 0), seat[f.STACK] * f.STACK_BETS)
        players = count(hands["live"])
        share = own_share(hands, rules)
        payers = 2 + assumed["company"] * (players - 2) if players > 1 else 1.0
        shares += share
        winnings += share * pot
        returns += share * payers
        losses += share == 0
    return shares / showdowns, winnings / showdowns, returns / showdowns, losses / showdowns


@compiled
def _seat(hands: Record, index: int, sample: Record, choice: int) -> None:
    seat, choice = hands["seats"][index], sample["declaration"] if choice == AS_SAMPLED else choice
    seat["hand"]["high"], seat["hand"]["low"] = sample["high"], sample["low"]
    hands["live"] |= 1 << index
    hands["going_high"] |= (choice != LOW) << index
    hands["going_low"] |= (choice != HIGH) << index


@compiled
def own_share(hands: Record, rules: Record) -> float:
    """Seat 0's share of a pot that all live seats are in: `settle` without the chips."""
    for_high = for_low = hands["live"]
    if rules["declaration"] != Declaration.CARDS_SPEAK:
        for_high, for_low = hands["going_high"], hands["going_low"]
    best_high, best_low = best_hands(hands, for_high, for_low)
    if rules["declaration"] != Declaration.CARDS_SPEAK:
        busted = busted_piggies(for_high & for_low, best_high, best_low, rules)
        if busted and busted != hands["live"]:
            best_high, best_low = best_hands(hands, for_high & ~busted, for_low & ~busted)
    share = has(best_high, 0) / max(count(best_high), 1)
    share += has(best_low, 0) / max(count(best_low), 1)
    return share / 2 if best_high and best_low else share
