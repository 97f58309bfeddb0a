"""Declaring high, low or both ways."""

from sevens_env.actions import BOTH, HIGH, LOW
from sevens_env.compiled.decorators import Record, compiled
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
def declare(table: Record, index: int, action: int) -> None:
    table["going_high"] |= (action != LOW) << index
    table["going_low"] |= (action != HIGH) << index
    table["to_act"] &= ~(1 << index)
    if table["to_act"]:
        table["actor"] = first_from(table["to_act"], table["actor"])
