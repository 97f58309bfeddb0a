"""The result that a PHH hand states, in `finishing_stacks` and in `winnings`."""

from collections.abc import Iterable

from sevens_env.errors import SevensError
from sevens_env.histories.phh.fields import StudHand, in_chips, seats_in_order
from sevens_env.histories.replayer import Replayer
from sevens_env.histories.room_rules import USUAL_RAKE, matched_stakes
from sevens_env.views.table_view import in_money


def stated_payoffs(phh: StudHand, replayer: Replayer, *, trust_rake: bool) -> tuple[int, ...]:
    """The payoffs of a finished hand as the file states them, provided that they can be right."""
    hand, ours = replayer.hand, tuple(replayer.table.payoffs())
    order = seats_in_order(hand.dealer, len(ours))

    def by_seat(field: str, amounts: list[float]) -> list[int]:
        if len(amounts) != len(order):
            raise SevensError(f"{field} must list {len(order)} players, not {len(amounts):,}")
        return [in_chips(amounts[order.index(seat)], hand.decimals) for seat in range(len(order))]

    def listed(chips: list[int]) -> str:
        return f"[{', '.join(str(in_money(chips[seat], hand.decimals)) for seat in order)}]"

    def unexplained(field: str, theirs: list[int], right: list[int]) -> SevensError:
        return SevensError(
            f"{field} is {listed(theirs)}, but the rules give {listed(right)}, "
            "and neither rake nor odd chips explain the difference"
        )

    payoffs = ours
    if phh.finishing_stacks is not None:
        ends = by_seat("finishing_stacks", phh.finishing_stacks)
        if not replayer.accepts(payoffs := _less(ends, hand.stacks)):
            raise unexplained("finishing_stacks", ends, _plus(ours, hand.stacks))
    has_winnings = any(phh.winnings)  # Converters write zeros where they found none.
    if not (phh.ante_trimming_status or phh.finishing_stacks):
        for name, stack, net in zip(replayer.names, hand.stacks, ours, strict=True):
            if -net < stack < hand.rules.ante:
                raise SevensError(
                    f"{name} is short of the ante and wins, so ante_trimming_status must be true: "
                    "here a player wins from each other no more than it put in"
                )
    if payoffs == ours and not has_winnings:
        return ours
    view = replayer.table.view()
    matched = matched_stakes(view)
    if not has_winnings:
        if -sum(payoffs) > USUAL_RAKE * sum(matched) and not trust_rake:
            raise SevensError(
                f"finishing_stacks is {listed(ends)}, but the rules give "
                f"{listed(_plus(ours, hand.stacks))}: a rake of {-sum(payoffs) / sum(matched):.0%} "
                f"is above {USUAL_RAKE:.0%} of the pot, so winnings must confirm it"
            )
        return payoffs

    won = by_seat("winnings", phh.winnings)
    # Rooms differ on whether an uncalled bet counts as won, and some programs write net results.
    readings = [_less(won, matched), _less(won, (seat.staked for seat in view.seats))]
    if min(won) < 0 or won == [max(payoff, 0) for payoff in payoffs]:
        readings.append(tuple(won) if min(won) < 0 else payoffs)
    if phh.finishing_stacks is not None and payoffs not in readings:
        raise SevensError(
            f"winnings is {listed(won)}, but by finishing_stacks the players collect "
            f"{listed(_plus(payoffs, matched))}"
        )
    for reading in readings if phh.finishing_stacks is None else [payoffs]:
        if replayer.accepts(reading):
            return reading
    raise unexplained("winnings", won, _plus(ours, matched))


def _less(chips: Iterable[int], others: Iterable[int]) -> tuple[int, ...]:
    return tuple(one - other for one, other in zip(chips, others, strict=True))


def _plus(chips: Iterable[int], others: Iterable[int]) -> list[int]:
    return [one + other for one, other in zip(chips, others, strict=True)]
