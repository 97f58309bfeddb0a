"""How the scripted players bet and declare, given their expected share of the pot."""

from sevens_env.actions import BOTH, CALL, FOLD, HIGH, LOW, RAISE
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Mask, Row, later_cost
from sevens_env.rules.structure import Declaration

Shares = tuple[float, float, float]

_MOST_RIVALS_TO_BLUFF = 2


@compiled
def choose_bet(
    row: Row, mask: Mask, shares: Shares, rivals: int, uniform: float, rules: Record, style: Record
) -> int:
    """Raise for value, call when the pot pays for this round and those to come, or fold."""
    high, low, both = shares
    share = high + low if rules["declaration"] == Declaration.CARDS_SPEAK else max(high, low, both)
    payers = 1 + style["company"] * (rivals - 1)
    to_call = row[f.TO_CALL]
    if mask[RAISE]:
        bluffing = to_call == 0 and rivals <= _MOST_RIVALS_TO_BLUFF and uniform < style["bluffs"]
        if bluffing or share * (payers + 1) > style["raises_at"]:
            return RAISE
    if not mask[FOLD]:
        return CALL
    later = later_cost(row, style["foresight"], rules)
    # Some of those who stay have yet to call this round's bet.
    final_pot = row[f.POT] * f.POT_BETS + to_call * (payers + 1) / 2 + later * (payers + 1)
    # A hand with cards to come will see that it has missed, and need not pay to the end.
    paid_if_losing = 1.0 if rules["num_reveals"] else style["chases"]
    cost = to_call + later * (share + (1 - share) * paid_if_losing)
    return FOLD if share * final_pot < style["calls_at"] * cost else CALL


@compiled
def choose_declaration(mask: Mask, shares: Shares) -> int:
    """The legal declaration with the greatest expected share."""
    high, low, both = shares
    if mask[BOTH] and both > max(high, low):
        return BOTH
    return LOW if mask[LOW] and low > high else HIGH
