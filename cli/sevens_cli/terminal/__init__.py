"""The terminal table of `sevens play`: what is printed, and how answers are read."""
