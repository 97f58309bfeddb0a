"""What a seat knows, as a flat vector: its layout, and the code that fills it."""
