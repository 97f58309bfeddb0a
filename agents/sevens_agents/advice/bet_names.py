"""Bets as people call them."""

import re
from dataclasses import replace

import numpy as np

from sevens_env import Rules, SevensError
from sevens_env.arrays import Records
from sevens_env.compiled.bitsets import members_of
from sevens_env.engine.state import TABLE
from sevens_env.errors import one_of
from sevens_env.histories.narration import bet_words
from sevens_env.runtime.setup import copy_tables
from sevens_env.runtime.table import Table

_VERBS = ("fold", "check", "call", "bet", "raise", "bring-in", "complete")
_ALSO_SAID = {"complete": ("raise", "bet")}
_TYPED_BET = re.compile(
    r"(?:(?P<brings>brings?[\s-]*in\b)|(?P<verb>[^\s,]+))"
    r"(?:\s+(?:(?:to|for)\s+)?(?P<amount>\d(?:[^\s,]|,(?=\d))*))?",
    re.IGNORECASE,
)


def bet_names(rules: Rules, record: Records, decimals: int = 0) -> dict[int, tuple[str, str]]:
    """For each legal bet at one table: its verb and what follows, such as ("raise", " to 20")."""
    table, names = Table(rules, seed=0), {}
    table.start(copy_tables(record, np.zeros(1, np.int64)))
    seat, before = table.actor, table.view(table.actor)
    for action in members_of(table.legal):
        table.start(copy_tables(record, np.zeros(1, np.int64)))
        table.play(seat, action)
        names[action] = bet_words(
            before, seat, action, replace(table.view(seat), decimals=decimals)
        )
    return names


def split_bets(text: str) -> list[re.Match[str]]:
    """Each bet in a typed list.

    >>> [bet[0] for bet in split_bets("bring in, calls raise to 1,000")]
    ['bring in', 'calls', 'raise to 1,000']
    """
    return list(_TYPED_BET.finditer(text))


def named_bet(table: Table, typed: re.Match[str]) -> int:
    """The actor's action that one of `split_bets` names. An amount must be the right one."""
    word = "bring-in" if typed["brings"] else typed["verb"].lower()
    word = one_of("a bet", word[:-1] if word in [f"{verb}s" for verb in _VERBS] else word, _VERBS)
    names = bet_names(table.rules, np.frombuffer(table.record.tobytes(), TABLE))
    verbs = {action: verb.replace("bring", "bring-in") for action, (verb, _) in names.items()}
    for action, verb in verbs.items():
        if word in (verb, *_ALSO_SAID.get(verb, ())):
            amount = names[action][1].rpartition(" ")[2]
            if typed["amount"] not in (None, amount, amount.replace(",", "")):
                raise SevensError(f"the amount is wrong: it would be `{''.join(names[action])}`")
            return action
    raise SevensError(f"seat {table.actor} may only {' or '.join(verbs.values())} here")
