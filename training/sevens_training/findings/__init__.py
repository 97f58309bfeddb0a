"""Answers a card player's questions about 7s, 8s, and 9s, and writes them as pages.

A question is a function from a `Study` to a `Finding`. Its module's `count` measures a batch of
hands.
"""

from sevens_training.findings.pages import QUESTIONS, page_files, question_text
from sevens_training.findings.study import Study

__all__ = ["QUESTIONS", "Study", "page_files", "question_text"]
