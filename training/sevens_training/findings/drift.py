"""How stacks drift over an evening."""

import itertools

import numpy as np

from sevens_agents import ARCHETYPES
from sevens_training.evaluation.home_game import MAX_EVENINGS, play_table
from sevens_training.evaluation.intervals import Estimate, mean_of
from sevens_training.evaluation.pictures import drift_chart
from sevens_training.findings.ratios import MIN_DEALS
from sevens_training.findings.study import Study
from sevens_training.findings.writing import Finding, listed, percent, table, tokens

_HANDS = 60
_DEALS_PER_EVENING = 20


def over_an_evening(study: Study) -> Finding:
    players = list(itertools.islice(itertools.cycle(ARCHETYPES), study.rules.num_players))
    evenings = min(max(study.deals // _DEALS_PER_EVENING, 1), MAX_EVENINGS)
    result = play_table(players, game=study.rules, hands=_HANDS, evenings=evenings, seed=study.seed)
    is_enough = evenings >= MIN_DEALS
    distances = [
        tokens(mean_of(by_evening) if is_enough else None, signed=False)
        for by_evening in np.abs(result.winnings).mean(axis=2).T
    ]
    broke = Estimate(result.any_broke_rate, *result.any_broke_ci95) if is_enough else None
    rows = list(zip(map(str, result.checkpoints), distances, strict=True))[5::5]
    return Finding(
        "How far do stacks drift in an evening?",
        f"After {_HANDS} hands the average player is {distances[-1]} tokens up or down on a stack "
        f"of {study.rules.stack:,}, and someone has gone broke in {percent(broke)} of evenings.",
        table(["Hands", "Tokens up or down"], rows),
        f"There were {evenings:,} evenings, with {listed(f'`{name}`' for name in players)} seated "
        "clockwise. A broke player leaves. `sevens table` does the same for your own table.",
        drift_chart(result),
    )
