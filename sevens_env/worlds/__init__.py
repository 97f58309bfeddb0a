"""Sampling worlds: whole hands that one seat cannot tell from the real one."""

from sevens_env.worlds.drawing import draw_worlds

__all__ = ["draw_worlds"]
