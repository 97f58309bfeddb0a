"""A table, a hand or a result as plain values and phrases, for people."""
