"""The findings page for 7s, 8s, and 9s. Each question has a file that counts and then answers."""

from sevens_training.findings.page import page_files
from sevens_training.findings.study import run_study

__all__ = ["page_files", "run_study"]
