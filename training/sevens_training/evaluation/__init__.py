"""Measuring policies: scores against a field, tournaments and the exploiter."""
