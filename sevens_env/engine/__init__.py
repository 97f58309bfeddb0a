"""The rules of play, compiled, over one flat record for each table."""
