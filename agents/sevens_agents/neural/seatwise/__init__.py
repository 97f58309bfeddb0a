"""The seat-wise network: it values every choice, and reads a row for each rival or each card."""
