"""The render modes that every environment offers. Drawing libraries are imported on demand."""

import copy
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from sevens_env.errors import one_of
from sevens_env.rendering.text import render_text
from sevens_env.views.table_view import TableView

RENDER_METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 2}


class Renderer:
    """Renders views in one mode. It reads `render_fps` from the environment's own `metadata`."""

    def __init__(self, mode: str | None, metadata: Mapping[str, Any] = RENDER_METADATA) -> None:
        self.mode = one_of("render_mode", mode, [None, *RENDER_METADATA["render_modes"]])
        self._metadata = metadata
        if self.mode == "human":
            from sevens_env.rendering.window import Window

            self._window = Window()

    def render(self, view: TableView) -> Any:
        if self.mode == "ansi":
            return render_text(view)
        if self.mode == "rgb_array":
            from sevens_env.rendering.picture import draw_table

            return np.array(draw_table(view))
        if self.mode == "human":
            self._window.show(view, self._metadata["render_fps"])
        else:
            gymnasium.logger.warn("render() draws nothing: no render_mode was given")
        return None

    def close(self) -> None:
        if self.mode == "human":
            self._window.close()


class Renders:
    """The `render_mode` and `metadata` of an environment, which users and wrappers may change."""

    _renderer = Renderer(None)  # Gymnasium closes even an environment that refused its arguments.

    def _start_rendering(self, mode: str | None, **metadata: Any) -> None:
        # Some wrappers add to the list of modes.
        self.metadata: dict[str, Any] = copy.deepcopy(RENDER_METADATA) | metadata
        self.render_mode = mode

    @property
    def render_mode(self) -> str | None:
        return self._renderer.mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        renderer = Renderer(mode, self.metadata)
        self._renderer.close()
        self._renderer = renderer
