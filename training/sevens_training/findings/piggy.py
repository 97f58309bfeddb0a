"""When Piggy pays."""

import numpy as np

from sevens_env.arrays import Flags
from sevens_training.evaluation.intervals import Estimate
from sevens_training.findings.hands import RANKS, SIX_FOUR, Hands, five_of
from sevens_training.findings.ratios import Ratio, Tally
from sevens_training.findings.study import Study
from sevens_training.findings.writing import TOO_FEW, Finding, listed, sign, table, tokens

SITUATIONS = (
    "a six-four plus five of a kind when no low shows",
    "a six-four plus five of a kind when a low shows",
    "a six-four and a lesser high",
    "five of a kind and a worse low",
)
_ONE_WAY = ("Low", "High")
_THREATENING_CARDS = 4


def count(hands: Hands) -> Tally:
    six_four, five = hands.low == SIX_FOUR, hands.high >= five_of("2")
    threat, both = faces_low_threat(hands), six_four & five
    situations = both & ~threat, both & threat, six_four & ~five, five & ~six_four
    takings = hands.takings(hands.declared)
    return {
        (name, side): Ratio.of(takings["Piggy"] - takings[side], hands.declared & applies)
        for name, applies in zip(SITUATIONS, situations, strict=True)
        for side in _ONE_WAY
    }


def faces_low_threat(hands: Hands) -> Flags:
    """Whether a rival who stayed shows most of a six-four. Only face-up cards count."""
    shown = hands.states.cards[..., : hands.rules.reveal_rounds] // 4
    wilds = np.isin(shown, [RANKS.index(rank) for rank in hands.rules.wild_ranks]).sum(2)
    naturals = sum((shown == RANKS.index(rank)).any(2) for rank in "A2346")
    threatens = hands.declared & (wilds + naturals >= _THREATENING_CARDS)
    return np.asarray(threatens.sum(1, keepdims=True) - threatens > 0)


def gain(tally: Tally, situation: str) -> Estimate | None:
    """What Piggy gains over the better of always Low and always High in this situation."""
    gains = (tally[situation, side] for side in _ONE_WAY)
    return min(gains, key=lambda ratio: ratio.total).mean


def when_it_pays(study: Study) -> Finding:
    tallies = study.at_both_tables(count)
    gains = {name: gain(next(iter(tallies.values())), name) for name in SITUATIONS}
    signs = {name: sign(each, len(gains)) for name, each in gains.items()}
    figures = {
        name: f"{name} ({tokens(each)} tokens)" if each else name for name, each in gains.items()
    }
    if not any(gains.values()):
        answer = TOO_FEW
    elif set(signs.values()) == {-1}:
        answer = f"it loses with each of these hands, even with {figures[SITUATIONS[0]]}"
    else:
        verdicts = {1: "it pays with", 0: "the deals do not settle it for"}
        clauses = [
            f"{words} {listed(names, 'or')}"
            for verdict, words in verdicts.items()
            if (names := [figures[name] for name in SITUATIONS if signs[name] == verdict])
        ]
        answer = "; ".join(clauses + ["it loses with the rest"] * (-1 in signs.values()))
    return Finding(
        "When does Piggy pay?",
        f"Among {study.own_table}, {answer}.",
        table(
            ["Piggy's gain with", *tallies],
            ([name, *(tokens(gain(t, name)) for t in tallies.values())] for name in SITUATIONS),
        ),
        "Every showdown is settled again with one seat at a time made to go Piggy. A figure is the "
        "tokens that this gains over always Low or always High, whichever does better. A low "
        f"shows if a rival has turned {_THREATENING_CARDS} cards of a six-four, counting native "
        "wilds. A player who reads the boards more finely may still find spots.",
    )
