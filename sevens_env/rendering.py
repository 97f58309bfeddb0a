"""The render modes that every environment offers."""

from typing import Any

import gymnasium

from sevens_env.errors import one_of
from sevens_env.text import render_text
from sevens_env.views import TableView

RENDER_METADATA: dict[str, Any] = {"render_modes": ["ansi", "human"], "render_fps": 2}


class Renderer:
    def __init__(self, mode: str | None) -> None:
        self.mode = one_of("render_mode", mode, [None, *RENDER_METADATA["render_modes"]])

    def render(self, view: TableView) -> Any:
        if self.mode == "ansi":
            return render_text(view)
        if self.mode == "human":
            print(render_text(view), end="\n\n")
        else:
            gymnasium.logger.warn("render() draws nothing: no render_mode was given")
        return None

    def close(self) -> None:
        pass
