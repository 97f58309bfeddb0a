"""What the card-wise network reads: an observation, restated without naming suits or seats."""
