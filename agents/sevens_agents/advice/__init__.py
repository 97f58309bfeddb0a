"""What each choice of a decision is worth, for a person who asks."""

from sevens_agents.advice.advisor import Advice, Advisor, Choice, advise
from sevens_agents.advice.hand_text import read_hand_text
from sevens_agents.advice.recorded import Decision, decisions_of

__all__ = ["Advice", "Advisor", "Choice", "Decision", "advise", "decisions_of", "read_hand_text"]
