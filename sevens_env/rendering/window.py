"""The picture in a window."""

import importlib.util
import os
import time

from sevens_env.errors import SevensError, scale_factor
from sevens_env.rendering.picture import HEIGHT, WIDTH, draw_table
from sevens_env.views.table_view import TableView


class Window:
    """Shows views in pygame's window. It holds no handle, so it can be copied and pickled."""

    def __init__(self) -> None:
        if importlib.util.find_spec("pygame") is None:
            raise SevensError(
                "render_mode='human' needs pygame: install Sevens with its `display` extra "
                "(pip install pygame-ce), or use 'rgb_array' or 'ansi'"
            )
        self._shown: TableView | None = None
        self._was_dismissed = False

    def show(self, view: TableView, fps: float) -> None:
        """Show a view, and if it is new, pause on it. Once the user shuts the window, do not."""
        pause = 1 / scale_factor("render_fps", fps)
        if self._was_dismissed:
            return
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # Or SDL would swallow SIGTERM.
        import pygame

        try:
            pygame.display.init()
            screen = pygame.display.get_surface() or pygame.display.set_mode((WIDTH, HEIGHT))
        except pygame.error as error:
            raise SevensError(f"cannot open a window ({error}): use 'rgb_array'") from error
        is_new, self._shown = view != self._shown, view
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()
            self._was_dismissed = True
            return
        pygame.display.set_caption(view.rules.title)
        picture = pygame.image.frombytes(draw_table(view).tobytes(), (WIDTH, HEIGHT), "RGB")
        screen.blit(picture, (0, 0))
        pygame.display.flip()
        if is_new:
            time.sleep(pause)

    def close(self) -> None:
        if self._shown is not None:
            import pygame

            pygame.display.quit()
            self._shown = None
