"""Fitted policy iteration: play out the choices of each decision, and learn their values."""
