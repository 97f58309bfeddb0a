"""The game in English: sentences for what happens, and the moves that people type."""
