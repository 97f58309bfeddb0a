"""How much of a policy's edge comes from each phase of a hand."""

from collections.abc import Mapping, Sequence

import numpy as np

from sevens_agents import Policy, PolicyWithMemory, load_policy
from sevens_env import ObservationLayout, Rules
from sevens_env.engine.state import Phase
from sevens_env.runtime.kernels import Floats, Ints, Masks
from sevens_training.findings.hands import Deals
from sevens_training.findings.plots import Chart, Panel
from sevens_training.findings.ratios import Ratio, Tally
from sevens_training.findings.results import OUR_RULES, Results
from sevens_training.findings.writing import TOO_FEW, Section, table, tokens

SUBSTITUTE = "reader"
_PHASES = {
    phase.name.lower(): phase
    for phase in (Phase.PASSING, Phase.ORDERING, Phase.BETTING, Phase.DECLARING)
}
_ALL = "all four"


class PhaseSwap:
    """Plays as `policy`, except in one phase. The substitute must have no memory."""

    def __init__(self, policy: Policy, substitute: Policy, phase: Phase, rules: Rules) -> None:
        self._policy, self._stand_in, self._phase = policy, substitute, phase
        self._layout = ObservationLayout(rules)

    def locate(self, tables: Ints, seats: Ints) -> None:
        self._tables, self._seats = tables, seats

    def end_episodes(self, tables: Ints) -> None:
        if isinstance(self._policy, PolicyWithMemory):
            self._policy.end_episodes(tables)

    def act(self, observation: Floats, action_mask: Masks, rng: np.random.Generator) -> Ints:
        swapped = self._layout.split(observation)["phase"][:, self._phase] > 0
        actions = np.empty(len(swapped), np.int64)
        for player, rows in ((self._policy, ~swapped), (self._stand_in, swapped)):
            if rows.any():
                if isinstance(player, PolicyWithMemory):
                    player.locate(self._tables[rows], self._seats[rows])
                actions[rows] = player.act(observation[rows], action_mask[rows], rng)
        return actions


def swaps(policy: Policy, rules: Rules) -> dict[str, Policy]:
    substitute = load_policy(SUBSTITUTE, rules)
    players: dict[str, Policy] = {
        name: PhaseSwap(policy, substitute, phase, rules) for name, phase in _PHASES.items()
    }
    return players | {_ALL: substitute}


def count(
    rules: Rules,
    field: Sequence[Policy],
    policy: Policy,
    swapped: Mapping[str, Policy],
    deals: Deals,
) -> Tally:
    """The policy's payoff as the lone seat, and what each swap costs on the same deals."""
    own = deals.play(rules, field, policy).payoffs[:, 0]
    tally: Tally = {("edge",): Ratio.of(own)}
    for name, player in swapped.items():
        tally["cost", name] = Ratio.of(own - deals.play(rules, field, player).payoffs[:, 0])
    return tally


def section(results: Results) -> Section:
    edges, names = results.edges[OUR_RULES], [*_PHASES, _ALL]
    panels = [
        Panel(
            f"Tokens a hand lost by the swap, {seats} seats",
            names,
            {results.name: [tally["cost", name].mean for name in names]},
            in_tokens=True,
        )
        for seats, tally in edges.items()
    ]
    rows = [
        [
            str(seats),
            tokens(tally["edge",].mean),
            *(tokens(tally["cost", name].mean) for name in names),
            costliest(tally),
        ]
        for seats, tally in edges.items()
    ]
    return Section(
        f"The {results.name}'s edge, by phase",
        [
            f"The edge is the {results.name}'s tokens a hand as the lone seat among archetypes. "
            f"{'The same' if results.duplicate else 'Other'} deals are then played with "
            f"`{SUBSTITUTE}` taking over one phase, and each "
            "column is what that costs. The costs need not add up: a phase is worth most beside "
            "the play that it was learned with.",
            table("Seats", ["Edge", *map(str.capitalize, names), "Costliest"], rows),
            Chart("phases", "Tokens a hand lost by swapping each phase", panels),
        ],
    )


def costliest(tally: Tally) -> str:
    """The phase that costs the most, with any whose intervals overlap its own."""
    costs = {name: cost for name in _PHASES if (cost := tally["cost", name].mean)}
    if not costs:
        return TOO_FEW
    floor = max(cost.low for cost in costs.values())
    names = [name for name, cost in costs.items() if cost.high >= floor]
    return f"**{' or '.join(names)}**" if floor > 0 else "none shown"
