"""The single-seat Gymnasium environment."""

from typing import Any

import gymnasium

from sevens_agents.play.fields import MIXED_FIELD, FieldSpec
from sevens_agents.single_seat.open_seats import OpenSeats
from sevens_agents.single_seat.vector_base import SeatsView, refuse_change
from sevens_env import NUM_ACTIONS, Rules, SevensError, TableView, game_rules
from sevens_env.arrays import Flags, Floats
from sevens_env.rendering.modes import RENDER_METADATA
from sevens_env.runtime.illegal_actions import as_action


class SingleSeatEnv(SeatsView, gymnasium.Env[Floats, Any]):
    """One seat of a table, with the opponents played inside.

    The mask of legal actions is `info["action_mask"]` and `action_masks()`. If an episode ends
    before the seat's first turn, it is one step long: `Action.WAIT`, which pays the reward.

    Args:
        game: A game's name, or rules from `game_rules`.
        opponents: A `Field`, or what it takes: a policy's name, file or object, a list of them or
            a dict of weights. The other seats are drawn from it for each episode.
            `info["opponents"]` has the index of each seat's entry, and -1 for your own seat.
        seat: The seat to play; None draws one for each episode. It is `info["seat"]`.
        render_mode: One of `metadata["render_modes"]`. Rendering shows this seat's view.
        on_illegal: "substitute" to play a passive action and set `info["illegal"]`, or "raise".
        reward_scale: Rewards are net chips times this.
        observation: "raw", or "features" for the encoding that a plain network learns from.
        no_fold_steps: Folding is masked for this many steps, summed over tables and episodes.
        **options: The game's rule options, such as `num_players`, `ante` or `hands`.

    >>> env = gymnasium.make("sevens_agents:sevens/Stud8-v0", opponents="archetypes")
    >>> observation, info = env.reset(seed=1)
    >>> observation, reward, terminated, truncated, info = env.step(env.action_masks().argmax())
    """

    metadata = RENDER_METADATA

    def __init__(
        self,
        game: str | Rules = "passing",
        *,
        opponents: FieldSpec = MIXED_FIELD,
        seat: int | None = None,
        render_mode: str | None = None,
        on_illegal: str = "substitute",
        reward_scale: float = 1.0,
        observation: str = "raw",
        no_fold_steps: int = 0,
        **options: object,
    ) -> None:
        self._start_rendering(render_mode)
        settings = opponents, seat, on_illegal, reward_scale, observation, no_fold_steps
        self._seats = OpenSeats(game_rules(game, **options), 1, 0, *settings)
        self.observation_space = self._seats.layout.vector_space()
        self.action_space = gymnasium.spaces.Discrete(NUM_ACTIONS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Deal. `options` may set `cards`, `shared`, `dealer` and `stacks` for the first hand."""
        with self._seats.lock:
            records = self._seats.prepare([seed], [options])
            super().reset(seed=None if seed is None else int(seed))
            self._seats.reset(records, self.np_random, is_seeded=seed is not None)
            return self._observe(), self._seats.info(0)

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        with self._seats.lock:
            seats = self._seats
            if seats.terminated[0]:
                raise SevensError("the episode is over: call reset() first")
            (reward,) = seats.step([as_action(action, "the agent")], self.np_random)
            return self._observe(), float(reward), bool(seats.terminated[0]), False, seats.info(0)

    def set_wrapper_attr(self, name: str, value: Any, **how: Any) -> Any:
        refuse_change(name)  # Or a wrapper would keep it, to no effect.
        return super().set_wrapper_attr(name, value, **how)

    def action_masks(self) -> Flags:
        """True for each legal action."""
        mask: Flags = self._seats.action_masks()[0]
        return mask

    def view(self) -> TableView:
        """The table as plain values, as this seat sees it."""
        return self._seats.view(0)

    def render(self) -> Any:
        return self._renderer.render(self.view())

    def close(self) -> None:
        self._renderer.close()

    def _observe(self) -> Floats:
        if self.render_mode == "human":
            self.render()
        observation: Floats = self._seats.observe()[0]
        return observation
