"""The public import path of `RunFolder`."""

from sevens_training.training.run_folder import RunFolder

__all__ = ["RunFolder"]
