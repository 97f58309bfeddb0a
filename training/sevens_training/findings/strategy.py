"""What to pass, when to fold and what to declare, from how the policy plays and fares."""

import itertools

import numpy as np

from sevens_env.arrays import Flags
from sevens_training.evaluation.intervals import Estimate
from sevens_training.evaluation.pictures import bar_chart
from sevens_training.findings.hands import DECLARATIONS, RANKS, SIX_FIVE, SIX_FOUR, Hands, five_of
from sevens_training.findings.ratios import Ratio, Tally
from sevens_training.findings.study import Study
from sevens_training.findings.writing import TOO_FEW, Finding, listed, percent, sign, table, tokens

_GROUPS = {"tens and court cards": "TJQK", "twos to nines": "23456789", "aces": "A"}
HOLDINGS = (
    "five aces",
    "a six-four that is also five of a kind",
    "a six-four with a lesser high",
    "five of a court card",
    "a lower five of a kind",
    "a six-five",
    "anything less",
)
"""A hand is of the first kind that fits it."""


def holdings(hands: Hands) -> dict[str, Flags]:
    six_four, five = hands.low == SIX_FOUR, hands.high >= five_of("2")
    fits = [hands.high >= five_of("A"), six_four & five, six_four, hands.high >= five_of("J"), five]
    kinds = np.select([*fits, hands.low <= SIX_FIVE], range(len(fits) + 1), len(fits) + 1)
    return {name: kinds == kind for kind, name in enumerate(HOLDINGS)}


def count_passes(hands: Hands) -> Tally:
    states = hands.states
    # An empty place holds -1, which is of no rank.
    dealt, sent, received = (each // 4 for each in (states.dealt, states.sent, states.received))
    wilds = set(hands.rules.wild_ranks)
    groups = {name: set(ranks) - wilds for name, ranks in _GROUPS.items()} | {"wilds": wilds}
    tally: Tally = {}
    for name, ranks in ({rank: {rank} for rank in RANKS} | groups).items():
        numbers = [RANKS.index(rank) for rank in ranks]
        came = np.isin(np.dstack([dealt, received]), numbers)
        tally["passed", name] = Ratio.of_counts(np.isin(sent, numbers), came)
    return tally


def count_folds(hands: Hands) -> Tally:
    tally: Tally = {}
    for name, held in holdings(hands).items():
        tally["held", name] = Ratio.of(held)
        tally["folded", name] = Ratio.of(hands.folded, held)
        tally["net", name] = Ratio.of(hands.payoffs, held)
    return tally


def count_declarations(hands: Hands) -> Tally:
    takings, tally = hands.takings(hands.declared), Tally()
    for name, held in holdings(hands).items():
        for way, taken in takings.items():
            tally["takes", name, way] = Ratio.of(taken, held & hands.declared)
        for way, other in itertools.permutations(takings, 2):
            lead = takings[way] - takings[other]
            tally["leads", name, way, other] = Ratio.of(lead, held & hands.declared)
    return tally


def passing(study: Study) -> Finding:
    tally = study.at_own_table(count_passes)
    groups = {name: share for name in (*_GROUPS, "wilds") if (share := tally["passed", name].share)}
    ranked = sorted(groups, key=lambda name: -groups[name].value)
    rates = [f"{percent(groups[name])} of its {_without_wilds(name, study)}" for name in ranked]
    by_rank = {rank.replace("T", "10"): tally["passed", rank].share for rank in RANKS}
    return Finding(
        "What should I pass?",
        f"Copy the {study.name}, which passes on {listed(rates or [TOO_FEW])}.",
        table(["Rank", "Passed on"], ([rank, percent(each)] for rank, each in by_rank.items())),
        f"Among {study.own_table}. A card counts each time that it reaches a player, by the deal "
        "or by a pass. These are its habits: what it keeps depends on its other cards.",
        bar_chart(by_rank, "rank", "% passed on", scale=100),
    )


def _without_wilds(group: str, study: Study) -> str:
    is_usual = set(study.rules.wild_ranks) >= set("789")
    return group.replace("nines", "sixes") if is_usual else group


def folding(study: Study) -> Finding:
    tally = study.at_own_table(count_folds)
    opening = {
        "stay": f"The {study.name} usually stays with",
        "fold": "it usually folds",
        "": "the deals do not settle which is commoner with",
    }
    verdicts = {name: _usually(tally["folded", name].share) for name in HOLDINGS}
    rows = []
    for name in HOLDINGS:
        held, folded, net = (tally[measure, name] for measure in ("held", "folded", "net"))
        rows.append([name, percent(held.share), percent(folded.share), tokens(net.mean)])
    return Finding(
        "When should I fold?",
        _grouped(verdicts, opening),
        table(["After the passes", "Share of hands", "Folded", "Tokens won"], rows),
        f"Among {study.own_table}. A hand goes in the first row that fits it, and a fold may come "
        f"in any round. Giving up at the first bet loses the ante, {study.rules.ante}.",
    )


def declaring(study: Study) -> Finding:
    tally = study.at_own_table(count_declarations)
    best = {name: best_declaration(tally, name) or "" for name in HOLDINGS}
    opening = {way: f"go {way} with" for way in DECLARATIONS} | {"": "the deals do not settle"}
    rows = [
        [name, *(tokens(tally["takes", name, way].mean, signed=False) for way in DECLARATIONS)]
        for name in HOLDINGS
    ]
    return Finding(
        "What should I declare?",
        _grouped(best, opening),
        table(["At the showdown", *DECLARATIONS], rows),
        f"Tokens taken from the pot, among {study.own_table}. Each showdown is settled again with "
        "one seat at a time made to declare each way. This is the best fixed rule for each row: a "
        "player who reads the boards may do better. The weaker hands are the few that were worth "
        "taking to a showdown.",
    )


def _usually(folds: Estimate | None) -> str:
    if folds is None or folds.low <= 0.5 <= folds.high:
        return ""
    return "fold" if folds.low > 0.5 else "stay"


def _grouped(verdicts: dict[str, str], openings: dict[str, str]) -> str:
    """A sentence with a clause for each verdict that some holding has."""
    text = "; ".join(
        f"{words} {listed(names, 'or')}"
        for verdict, words in openings.items()
        if (names := [name for name in verdicts if verdicts[name] == verdict])
    )
    return f"{text[0].upper()}{text[1:]}." if any(verdicts.values()) else TOO_FEW


def best_declaration(tally: Tally, holding: str) -> str | None:
    """The one that clearly takes more than both of the others."""
    for way in DECLARATIONS:
        leads = (tally["leads", holding, way, other] for other in DECLARATIONS if other != way)
        if all(sign(lead.mean) > 0 for lead in leads):
            return way
    return None
