"""Policy-space response oracles (Lanctot et al., 2017), in one file.

python examples/psro.py {mini,passing} [--help]
sevens plot runs/psro-mini

Each iteration trains a response to the meta-strategy, adds it to the population, and solves the
population's table of payoffs for the next meta-strategy. `Mixture.load` reads the saved result.
"""

import json
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import tyro

from sevens_agents import ARCHETYPES, Field, load_field
from sevens_agents.exact import exact_exploitability
from sevens_env import Action, ObservationLayout, game_rules
from sevens_training import evaluate_policy, metrics_log, play_tournament
from sevens_training.training import TrainConfig, train


@dataclass(frozen=True)
class Config:
    game: str
    run_dir: Path
    population: tuple[str, ...]  # The first members.
    seed: int = 0
    iterations: int = 10
    steps: int = 80_000  # Decisions for each response, which starts from the one before.
    width: int = 128
    temperature: float = 0.015  # Soft responses mix into an equilibrium sooner than greedy ones.
    self_play_share: float = 0.5  # Of a response's tables. 0 is PSRO as it was published.
    no_fold_steps: int = 0  # For the first response.
    pairing_hands: int = 4000  # For each entry of the table.
    noise: float = 0.1  # Payoffs that differ by about this much are weighted nearly alike.
    scores: int = 2  # Points on the curve.
    score_hands: int = 5000  # Against the archetypes, for each.
    exact: bool = False  # Log the exact exploitability too. This is for mini only.


PRESETS = {
    "mini": Config("mini", Path("runs/psro-mini"), ("random",), exact=True),
    "passing": Config(
        "passing", Path("runs/psro-passing"), ARCHETYPES, iterations=3, steps=200_000,
        temperature=0.008, self_play_share=0, no_fold_steps=120_000, pairing_hands=2000, noise=2,
    ),
}  # fmt: skip


class Mixture:
    """The meta-strategy as a policy: a seat draws one member, and plays it for the whole hand."""

    def __init__(self, members, game):
        self.rules, self.members = game_rules(game), load_field(members, game)
        self.game = self.rules.game
        self.drawn = np.full((0, 8), -1)  # By table and seat.

    @classmethod
    def load(cls, run_dir):
        saved = json.loads(Path(run_dir, "mixture.json").read_text("utf-8"))
        return cls(members_of(saved["weights"], run_dir), saved["game"])

    def locate(self, tables, seats):
        more = max(tables.max() + 1 - len(self.drawn), 0)
        self.drawn = np.pad(self.drawn, [(0, more), (0, 0)], constant_values=-1)
        self.places = tables, seats

    def end_episodes(self, tables):
        self.drawn[tables[tables < len(self.drawn)]] = -1

    def act(self, observation, action_mask, rng):
        drawn, actions = self.drawn[self.places], np.zeros(len(observation), np.int64)
        fresh = rng.choice(len(self.members), len(drawn), p=self.members.shares)
        self.drawn[self.places] = drawn = np.where(drawn < 0, fresh, drawn)
        for index in np.unique(drawn):
            rows = drawn == index
            actions[rows] = self.members[index].act(observation[rows], action_mask[rows], rng)
        return actions


class Behaviour(Mixture):
    """The same in mini, with `probabilities`, for the rows of one batch after another.

    Each member counts by its share, times its chance of having made the seat's earlier choices.
    """

    def end_episodes(self, tables):
        super().end_episodes(tables)
        self.weights, self.before = np.array(self.members.shares), None

    def probabilities(self, observation, action_mask):
        now = ObservationLayout(self.game).split(observation)
        if before := self.before:  # What did the seat choose then?
            passed = (before["hand"] > now["hand"]).argmax(axis=1)
            shown = np.rint(now["seat_cards"][:, 0, 0] * 52).astype(int) - 1
            has_raised = (now["seat_wagers"] > before["seat_wagers"])[:, 0].any(axis=1)
            bet = np.where(has_raised, Action.RAISE, Action.CALL)
            taken = np.choose(before["phase"].argmax(axis=1), [passed, shown, bet])
            self.weights = self.weights * self.chances[np.arange(len(taken)), taken]
        # Many rows have the same past, so the members are asked about each only once.
        whole_rows = observation.view(f"V{observation[0].nbytes}")[:, 0]
        _, first, places = np.unique(whole_rows, return_index=True, return_inverse=True)
        asked = [
            each.probabilities(observation[first], action_mask[first]) for each in self.members
        ]
        self.before, self.chances = now, np.stack(asked, axis=2)[places]
        mixed = (self.chances * self.weights[..., None, :]).sum(axis=2)
        return mixed / mixed.sum(axis=1, keepdims=True)


def members_of(weights, run_dir):
    """A field that fills each table with one member. Responses are folders in the run's."""
    weights = {name: weight for name, weight in weights.items() if weight}
    members = [Path(run_dir, name) if name.startswith("response-") else name for name in weights]
    return Field(members, weights.values(), draw="table")


def meta_strategy(payoffs, noise, rounds=2000):
    """Smooth fictitious play. `payoffs[i, j]` is what i wins at a table that is full of j."""
    weights = np.full(len(payoffs), 1 / len(payoffs))
    for step in range(rounds):
        values = payoffs @ weights
        response = np.exp((values - values.max()) / noise)
        weights += (response / response.sum() - weights) * 2 / (step + 2)
    weights[weights < 0.1 * weights.max()] = 0  # Each member takes time to play and to measure.
    return weights / weights.sum()


def respond(field, iteration, config):
    """Train a response by policy iteration, from the weights of the one before."""
    start = {"width": config.width, "no_fold_steps": config.no_fold_steps}
    if iteration > 1:
        start = {"start_from": config.run_dir / f"response-{iteration - 1}"}
    oracle = TrainConfig(
        game=game_rules(config.game), method="policy_iteration", steps=config.steps, **start,
        opponents=field, opponent_share=1 - config.self_play_share, final_average=0,
        temperature=config.temperature, final_temperature=config.temperature,
        seed=config.seed * 1000 + iteration,
    )  # fmt: skip
    run = train(oracle, config.run_dir / f"response-{iteration}", device="cpu")
    run.require_finished()
    return run


def solve(names, payoffs, config):
    """Play the pairings that the table lacks. Returns it, and the meta-strategy, and saves both."""
    members, known = members_of(dict.fromkeys(names, 1), config.run_dir), len(payoffs)
    payoffs = np.pad(payoffs, (0, len(names) - known))
    for pair in ([old, new] for new in range(known, len(names)) for old in range(new)):
        players, seed = [members[index] for index in pair], config.seed * 1000 + pair[1]
        result = play_tournament(players, game=config.game, hands=config.pairing_hands, seed=seed)
        payoffs[np.ix_(pair, pair)] = result.matrix
    weights = dict(zip(names, meta_strategy(payoffs, config.noise).tolist(), strict=True))
    saved = {"game": config.game, "weights": weights, "payoffs": payoffs.tolist()}
    (config.run_dir / "mixture.json").write_text(json.dumps(saved), "utf-8")
    print({name: round(share, 2) for name, share in weights.items() if share})
    return payoffs, members_of(weights, config.run_dir)


def psro(config):
    names, steps, seconds = list(config.population), 0, 0.0
    with metrics_log(config.run_dir) as log:
        payoffs, field = solve(names, np.zeros((0, 0)), config)
        for iteration in range(1, config.iterations + 1):
            started, run = time.process_time(), respond(field, iteration, config)
            names.append(run.folder.name)
            payoffs, field = solve(names, payoffs, config)
            steps, seconds = steps + run.steps, seconds + time.process_time() - started
            if iteration * config.scores % config.iterations < config.scores:
                mixture = Mixture(field, config.game)
                score = evaluate_policy(mixture, hands=config.score_hands, seed=2**40)
                figures = {"steps": steps, "time/seconds": seconds}
                figures["eval/tokens_per_hand"] = score.tokens_per_hand
                if config.exact:
                    exact = exact_exploitability(Behaviour(field, config.game))
                    figures["eval/exploitability"] = exact.tokens_per_hand
                log(figures)
                print(", ".join(f"{name} {round(value, 2)}" for name, value in figures.items()))


if __name__ == "__main__":
    torch.set_num_threads(1)
    psro(tyro.extras.overridable_config_cli({name: ("", each) for name, each in PRESETS.items()}))
