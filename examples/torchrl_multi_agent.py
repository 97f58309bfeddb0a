"""TorchRL: multi-agent PPO in two-player `spit`, with one network playing both seats.

python examples/torchrl_multi_agent.py [--quick]
sevens evaluate --game spit --num-players 2 --policy examples.torchrl_multi_agent:Trained

In the Parallel environment a seat with no decision waits, so every row is a real step. Keep them
all: a payoff often arrives on a waiting row.
"""

from pathlib import Path

import numpy as np
import torch
import tyro
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import MarlGroupMapType, PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss, ValueEstimators

import sevens_env
from sevens_training import evaluate_policy

RULES = sevens_env.game_rules("spit", num_players=2)
REWARD_SCALE = 0.1
SAVED = Path("runs/torchrl_multi_agent.pt")

OBSERVATION = ("agents", "observation", "observation")
MASK, ACTION, REWARD, DONE, TERMINATED, LOGITS, VALUE = (
    ("agents", key)
    for key in ("action_mask", "action", "reward", "done", "terminated", "logits", "value")
)


def make_network(outputs):
    return MLP(sevens_env.ObservationLayout(RULES).size, outputs, num_cells=[64, 64])


class Trained:
    """The network as a Sevens policy. With no argument, it loads the one that was saved."""

    game = RULES.game
    has_memory = False

    def __init__(self, network=None):
        self.network = network or make_network(sevens_env.NUM_ACTIONS)
        if network is None:
            self.network.load_state_dict(torch.load(SAVED))

    @torch.no_grad()
    def act(self, observation, action_mask, rng):
        logits = self.network(torch.tensor(observation)).numpy()
        noisy = logits + rng.gumbel(size=logits.shape)  # Its argmax is a sample.
        return np.where(action_mask, noisy, -np.inf).argmax(axis=1)


def report(when, policy, hands):
    for field in ("random", "archetypes"):
        score = evaluate_policy(policy, field, game=RULES, hands=hands)
        mean, margin = score.tokens_per_hand, score.ci95[1] - score.tokens_per_hand
        print(f"{when}, against {field}: {mean:+.2f} +/- {margin:.2f} tokens a hand")


def main(quick: bool = False):
    if SAVED.exists():
        raise SystemExit(f"{SAVED} is from an earlier run: move or delete it first")
    steps, updates, hands = (128, 2, 200) if quick else (1024, 24, 20_000)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    env = PettingZooWrapper(
        sevens_env.parallel_env(RULES, on_illegal="raise", reward_scale=REWARD_SCALE),
        group_map=MarlGroupMapType.ALL_IN_ONE_GROUP,
        use_mask=True,
        seed=0,
    )
    network = make_network(sevens_env.NUM_ACTIONS)
    actor = ProbabilisticActor(
        TensorDictModule(network, [OBSERVATION], [LOGITS]),
        in_keys={"logits": LOGITS, "mask": MASK},
        out_keys=[ACTION],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(make_network(1), [OBSERVATION], [VALUE])
    ppo = ClipPPOLoss(
        actor,
        critic,
        entropy_coeff=0.01,
        normalize_advantage=True,
        normalize_advantage_exclude_dims=[-2],  # The seats.
    )
    ppo.set_keys(action=ACTION, reward=REWARD, done=DONE, terminated=TERMINATED, value=VALUE)
    ppo.make_value_estimator(ValueEstimators.GAE, gamma=1.0, lmbda=0.75)
    optimizer = torch.optim.Adam(ppo.parameters(), lr=1e-3)
    collector = Collector(
        env,
        actor,
        frames_per_batch=steps,
        total_frames=steps * updates,
        auto_register_policy_transforms=True,
    )

    report("before", Trained(network), hands)
    for batch in collector:
        if quick:
            from audit import audit

            keys = (OBSERVATION, MASK, ACTION, ("next", *REWARD), ("next", *OBSERVATION))
            rows = (batch[key].flatten(0, 1).squeeze(-1).numpy() for key in keys)
            audit(RULES, REWARD_SCALE, *rows)
        with torch.no_grad():
            ppo.value_estimator(batch)
        for _ in range(4):
            for rows in torch.randperm(steps).split(256):
                losses = ppo(batch[rows])
                optimizer.zero_grad()
                sum(
                    losses[f"loss_{name}"] for name in ("objective", "critic", "entropy")
                ).backward()
                optimizer.step()
    SAVED.parent.mkdir(exist_ok=True)
    torch.save(network.state_dict(), SAVED)
    report("after", Trained(network), hands)


if __name__ == "__main__":
    tyro.cli(main)
