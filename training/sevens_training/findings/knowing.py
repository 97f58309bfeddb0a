"""What it is worth to learn who is at the table."""

import warnings

from sevens_agents import BuiltIn, load_policy
from sevens_agents.adaptive import AdaptivePolicy
from sevens_training.evaluation.comparison import compare_policies
from sevens_training.evaluation.intervals import Estimate, mean_of
from sevens_training.evaluation.scores import spans
from sevens_training.findings.ratios import MIN_DEALS
from sevens_training.findings.study import CHAMPION, Study
from sevens_training.findings.writing import TOO_FEW, Finding, sign, table, tokens

_QUESTION = "What is it worth to know your table, and how many hands does that take?"
_HANDS, _TIMES = 60, 5
_WHOLE = f"all {_HANDS}"
_MOST = 0.75
_TABLES = {"archetypes": "archetypes", "`champion-v1`": "champion-v1", "champions": "champion"}


def the_table(study: Study) -> Finding:
    if study.spec != CHAMPION:
        answer = f"For this policy, use `sevens compare --match-hands {_HANDS}`."
        return Finding(_QUESTION, answer, "", "")
    with warnings.catch_warnings(action="ignore"):  # The answer says so.
        player = load_policy(BuiltIn("adaptive"), study.rules)
    if not (isinstance(player, AdaptivePolicy) and player.repertoire.suits(study.rules)):
        return Finding(_QUESTION, "`adaptive` does not adapt under these rules.", "", "")
    gains = {name: _gains(study, player, BuiltIn(field)) for name, field in _TABLES.items()}
    home, rows = gains["archetypes"], [*spans(_HANDS), _WHOLE]
    deals = "the same" if study.duplicate else "other"
    return Finding(
        _QUESTION,
        f"Over {_HANDS} hands it is worth {tokens(home[_WHOLE])} tokens a hand among archetypes, "
        f"and {tokens(gains['champions'][_WHOLE])} among champions{_how_soon(home)}.",
        table(
            ["Hands of the match", *(f"Among {name}" for name in gains)],
            ([row, *(tokens(each[row]) for each in gains.values())] for row in rows),
        ),
        f"Each figure is what `adaptive` wins, less what the champion wins on {deals} deals. They "
        f"play {study.deals * _TIMES:,} hands at each table, in matches of {_HANDS}. A player "
        "that knew more kinds of rival might gain more.",
    )


def _gains(study: Study, player: AdaptivePolicy, field: str) -> dict[str, Estimate | None]:
    parts = spans(_HANDS) | {_WHOLE: slice(None)}
    if (hands := study.deals * _TIMES) < MIN_DEALS * _HANDS * study.rules.num_players:
        return dict.fromkeys(parts)
    played = compare_policies(
        player,
        CHAMPION,
        field,
        game=study.rules,
        hands=hands,
        seed=study.seed,
        duplicate=study.duplicate,
        match_hands=_HANDS,
    )
    gained = played.first.by_deal_and_hand - played.second.by_deal_and_hand
    return {name: mean_of(gained[:, part].mean(axis=1)) for name, part in parts.items()}


def _how_soon(gains: dict[str, Estimate | None]) -> str:
    if not (last := gains[[*spans(_HANDS)][-1]]):
        return f": {TOO_FEW}"
    if sign(last) <= 0:
        return ""
    first = next(name for name, each in gains.items() if each and each.value >= _MOST * last.value)
    return (
        f". Among archetypes, it has three quarters of its final gain by hand {first.split()[-1]}"
    )
