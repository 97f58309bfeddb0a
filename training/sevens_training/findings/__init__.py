"""Writes the findings page for 7s, 8s, and 9s.

Each question has a module, whose `count` measures a batch of hands and whose `section` writes
the answer.
"""

from sevens_training.findings.page import page_files
from sevens_training.findings.study import run_study

__all__ = ["page_files", "run_study"]
