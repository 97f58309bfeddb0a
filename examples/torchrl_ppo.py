"""TorchRL: PPO in one seat of seven-player `passing`, against the archetypes.

python examples/torchrl_ppo.py [--quick]
sevens evaluate --game passing --policy examples.torchrl_ppo:Trained

`GymWrapper` takes the native vector environment. Disable autoreset and give the mask's spec, or
the wrapper explores the environment with an unmasked action, which is illegal.
"""

from pathlib import Path

import gymnasium
import torch
import tyro
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.data import Binary, Composite
from torchrl.envs import GymWrapper, default_info_dict_reader
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss, ValueEstimators

from sevens_env import NUM_ACTIONS, ObservationLayout, features, game_rules
from sevens_training import evaluate_policy

RULES = game_rules("passing")
REWARD_SCALE = 0.02
SAVED = Path("runs/torchrl_ppo.pt")


def make_network(outputs=NUM_ACTIONS, widths=(128,)):
    inputs = ObservationLayout(RULES, "features").size
    return MLP(inputs, outputs, num_cells=list(widths), activation_class=torch.nn.ReLU)


class Trained:
    """The network as a Sevens policy. With no argument, it loads the one that was saved."""

    game = RULES.game
    has_memory = False

    def __init__(self, network=None):
        self.network = network or make_network()
        if network is None:
            self.network.load_state_dict(torch.load(SAVED))

    @torch.no_grad()
    def act(self, observation, action_mask, rng):
        logits = self.network(torch.from_numpy(features(observation, action_mask, RULES)))
        return logits.masked_fill(torch.tensor(action_mask == 0), -torch.inf).argmax(dim=1).numpy()


def report(when, policy, hands):
    score = evaluate_policy(policy, "archetypes", game=RULES, hands=hands)
    mean, margin = score.tokens_per_hand, score.ci95[1] - score.tokens_per_hand
    print(f"{when}, against archetypes: {mean:+.2f} +/- {margin:.2f} tokens a hand")


def main(quick: bool = False):
    if SAVED.exists():
        raise SystemExit(f"{SAVED} is from an earlier run: move or delete it first")
    num_envs, length, updates, hands = (8, 32, 2, 200) if quick else (512, 16, 120, 20_000)
    steps = num_envs * length
    torch.set_num_threads(1)
    torch.manual_seed(0)
    envs = gymnasium.make_vec(
        "sevens_agents:sevens/Passing-v0",
        num_envs,
        observation="features",
        no_fold_steps=updates * steps // 3,
        on_illegal="raise",
        reward_scale=REWARD_SCALE,
        autoreset_mode="Disabled",
    )
    env = GymWrapper(envs, categorical_action_encoding=True)
    spec = Composite(action_mask=Binary(shape=(num_envs, NUM_ACTIONS)), shape=[num_envs])
    env.set_info_dict_reader(default_info_dict_reader(["action_mask"], spec))
    env.set_seed(0)
    network = make_network()
    actor = ProbabilisticActor(
        TensorDictModule(network, ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=lambda logits, mask: MaskedCategorical(logits, mask=mask.bool()),
        return_log_prob=True,
    )
    critic = TensorDictModule(make_network(1, (64, 64)), ["observation"], ["state_value"])
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.005, normalize_advantage=True)
    ppo.make_value_estimator(ValueEstimators.GAE, gamma=1.0, lmbda=0.6)
    optimizer = torch.optim.Adam(ppo.parameters(), lr=2e-3)
    falling = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, updates)
    collector = Collector(
        env,
        actor,
        frames_per_batch=steps,
        total_frames=steps * updates,
        auto_register_policy_transforms=True,
    )

    report("before", Trained(network), 200)
    for batch in collector:
        with torch.no_grad():
            rows = ppo.value_estimator(batch).flatten()
        if quick:
            from audit import audit

            played = (rows[key] for key in ("observation", "action_mask", "action"))
            results = (rows["next", "reward"][:, 0], rows["next", "observation"])
            audit(RULES, REWARD_SCALE, *(each.numpy() for each in (*played, *results)))
        rows = rows.exclude("next")  # The loss does not need it, and it is half of each row.
        for _ in range(2):
            for minibatch in torch.randperm(steps).split(512):
                losses = ppo(rows[minibatch])
                optimizer.zero_grad()
                sum(
                    losses[f"loss_{name}"] for name in ("objective", "critic", "entropy")
                ).backward()
                optimizer.step()
        falling.step()
    SAVED.parent.mkdir(exist_ok=True)
    torch.save(network.state_dict(), SAVED)
    report("after", Trained(network), hands)


if __name__ == "__main__":
    tyro.cli(main)
