"""What a set of cards is worth, for high and for low, under any game's wild rules."""
