"""A stand-in for a language model."""

import re


def first_choice(prompt):
    """The lowest cards, the boldest bet, or high."""
    if picks := re.search(r"^Choose (\d).* from (.*)\.$", prompt, re.MULTILINE):
        return " ".join(picks[2].split()[: int(picks[1])])
    return re.findall(r"raise|bet|call|check|high", prompt.rpartition("Choose ")[2])[-1]
