"""The games as data: their options, and the record that the engine reads."""
