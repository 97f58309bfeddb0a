"""The inputs of the seat-wise network."""
