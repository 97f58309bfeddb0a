"""The rules of play, through the public environment."""
