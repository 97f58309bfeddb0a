"""Measuring policies: scores against a field, comparisons, tournaments and home games."""
