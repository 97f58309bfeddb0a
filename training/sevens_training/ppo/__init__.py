"""Masked PPO."""
