"""Hand values, through the public evaluator."""
