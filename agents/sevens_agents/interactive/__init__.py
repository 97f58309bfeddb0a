"""A person's seat at a table of policies."""
