"""Playing policies at tables."""
