"""The Python side of the engine: one table, a batch of tables, and the kernels that step them."""
