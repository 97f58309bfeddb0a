"""Bets as people call them."""

from dataclasses import replace

import numpy as np

from sevens_env import Rules
from sevens_env.compiled.bitsets import members_of
from sevens_env.histories.narration import bet_words
from sevens_env.runtime.kernels import Records
from sevens_env.runtime.setup import copy_tables
from sevens_env.runtime.table import Table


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
