"""Declaring high, low or both ways."""

from sevens_env.actions import BOTH, HIGH, LOW
from sevens_env.compiled.bitsets import has
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.engine.action_log import log_action
from sevens_env.engine.openers import best_board
from sevens_env.engine.state import NOBODY, Phase, first_from
from sevens_env.hands.values import NO_LOW
from sevens_env.rules.structure import Declaration


@compiled
def start_declaring(table: Record, rules: Record) -> None:
    table["phase"] = Phase.DECLARING
    table["to_act"] = table["live"]
    if rules["declaration"] == Declaration.BLIND:
        table["actor"] = first_from(table["live"], table["dealer"] + 1)
    elif table["last_raiser"] != NOBODY:
        table["actor"] = table["last_raiser"]
    else:
        table["actor"] = best_board(table, rules)


@compiled
def legal_declarations(table: Record, index: int) -> int:
    if table["seats"][index]["hand"]["low"] == NO_LOW:
        return 1 << HIGH
    return 1 << LOW | 1 << HIGH | 1 << BOTH


@compiled
def declare(table: Record, rules: Record, index: int, action: int) -> None:
    """Note a declaration. Blind ones become public together, when the last is made."""
    table["going_high"] |= (action != LOW) << index
    table["going_low"] |= (action != HIGH) << index
    table["to_act"] &= ~(1 << index)
    if table["to_act"]:
        table["actor"] = first_from(table["to_act"], table["actor"])
    if rules["declaration"] != Declaration.BLIND:
        log_action(table, index, action)
    elif not table["to_act"]:
        for seat in range(rules["num_players"]):
            high, low = has(table["going_high"], seat), has(table["going_low"], seat)
            if high or low:
                log_action(table, seat, BOTH if high and low else HIGH if high else LOW)
