"""What a policy's skills are worth, found by taking one away at a time."""

from collections.abc import Mapping

import numpy as np

from sevens_agents import BuiltIn, Field, Policy, PolicyWithMemory, Style, load_field, load_policy
from sevens_env import ObservationLayout, Phase, Rules
from sevens_env.arrays import Floats, Ints, Masks
from sevens_training.findings.hands import Deals
from sevens_training.findings.ratios import Ratio, Tally
from sevens_training.findings.study import Study
from sevens_training.findings.writing import TOO_FEW, Finding, leaders, listed, sign, table, tokens

SUBSTITUTE = BuiltIn("reader")
_PHASES = {
    phase.name.lower(): phase
    for phase in (Phase.PASSING, Phase.ORDERING, Phase.BETTING, Phase.DECLARING)
}


class _Changed:
    """Wraps a policy, and passes on what one with memory must be told."""

    def __init__(self, policy: Policy, rules: Rules) -> None:
        self._policy, self._layout = policy, ObservationLayout(rules)

    def locate(self, tables: Ints, seats: Ints) -> None:
        self._tables, self._seats = tables, seats

    def end_episodes(self, tables: Ints) -> None:
        if isinstance(self._policy, PolicyWithMemory):
            self._policy.end_episodes(tables)


class ForgetsPasses(_Changed):
    """Plays as `policy`, but is never told which cards it sent or received."""

    def act(self, observation: Floats, action_mask: Masks, rng: np.random.Generator) -> Ints:
        fields = self._layout.split(observation := observation.copy())
        fields["sent"][:] = fields["received"][:] = 0
        if isinstance(self._policy, PolicyWithMemory):
            self._policy.locate(self._tables, self._seats)
        return self._policy.act(observation, action_mask, rng)


class PhaseSwap(_Changed):
    """Plays as `policy`, except in one phase. The substitute must have no memory."""

    def __init__(self, policy: Policy, substitute: Policy, phase: Phase, rules: Rules) -> None:
        super().__init__(policy, rules)
        self._stand_in, self._phase = substitute, phase

    def act(self, observation: Floats, action_mask: Masks, rng: np.random.Generator) -> Ints:
        swapped = self._layout.split(observation)["phase"][:, self._phase] > 0
        actions = np.empty(len(swapped), np.int64)
        for player, rows in ((self._policy, ~swapped), (self._stand_in, swapped)):
            if rows.any():
                if isinstance(player, PolicyWithMemory):
                    player.locate(self._tables[rows], self._seats[rows])
                actions[rows] = player.act(observation[rows], action_mask[rows], rng)
        return actions


def costs(
    study: Study,
    field: Field[Policy],
    policy: Policy,
    changed: Mapping[str, Policy],
    times: int = 1,
) -> Tally:
    """The policy's payoff as the lone seat, and what each change costs on the same deals."""

    def count(deals: Deals) -> Tally:
        own = deals.play(study.rules, field, policy).payoffs[:, 0]
        return {("edge",): Ratio.of(own)} | {
            ("cost", name): Ratio.of(own - deals.play(study.rules, field, player).payoffs[:, 0])
            for name, player in changed.items()
        }

    return study.total(count, times)


def by_phase(study: Study) -> Finding:
    rules, substitute = study.rules, load_policy(SUBSTITUTE, study.rules)
    swaps = {name: PhaseSwap(study.policy, substitute, at, rules) for name, at in _PHASES.items()}
    tally = costs(study, load_field("archetypes", rules), study.policy, swaps)
    lost = {name: tally["cost", name].mean for name in swaps}
    first, *close = leaders(lost) or [TOO_FEW]
    if not sign(lost.get(first), len(lost)) > 0:
        verdict = "these deals do not show which part of its play matters most"
    elif close:
        verdict = f"it owes the most to its {listed([first, *close], 'or')}, too close to call"
    else:
        verdict = f"it owes the most to its {first}"
    return Finding(
        "Where is the skill: in passing, ordering, betting or declaring?",
        f"The {study.name} makes {tokens(tally['edge',].mean)} tokens a hand among archetypes, "
        f"and {verdict}.",
        table(
            ["Phase", "Tokens a hand lost"], ([name, tokens(each)] for name, each in lost.items())
        ),
        f"The {study.name} has one seat, and the archetype `{SUBSTITUTE}` takes over one phase at "
        "a time. The losses need not add up: a phase is worth most beside the play that it was "
        "learned with.",
    )


def knowing_the_passes(study: Study) -> Finding:
    rules, field = study.rules, load_field("archetypes", study.rules)
    forgetful = {"": ForgetsPasses(study.policy, rules)}
    reader, careless = (
        load_policy(each, rules) for each in (SUBSTITUTE, Style.of(SUBSTITUTE, reads_passes=0))
    )
    tallies = {
        f"the {study.name} among {study.own_table}": costs(
            study, Field([study.policy]), study.policy, forgetful
        ),
        f"the {study.name} among archetypes": costs(study, field, study.policy, forgetful),
        f"`{SUBSTITUTE}` among archetypes": costs(study, field, reader, {"": careless}, times=5),
    }
    worth = {who: tally["cost", ""].mean for who, tally in tallies.items()}
    own = next(iter(worth.values()))
    verdict = "" if sign(own) else ", which these deals cannot tell from nothing"
    return Finding(
        "What is it worth to remember the passes?",
        f"Among {study.own_table}, it is worth {tokens(own)} tokens a hand{verdict}.",
        table(["Player", "Tokens a hand"], ([who, tokens(mean)] for who, mean in worth.items())),
        f"One seat plays with and without the record of the cards that it sent and received. "
        "A player who had practised without it might lose less. "
        f"`{SUBSTITUTE}` uses only what it received, to guess each sender's side.",
    )
