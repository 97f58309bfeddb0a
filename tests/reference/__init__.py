"""A slow, plain referee for every game, written from the rules. It shares no code with the engine.

It favours the obvious method over the quick one: hands are valued by trying everything, and a hand
is played by a generator that reads like the rulebook.
"""
