"""`no_fold_steps`: masks folding at first, so that an untrained policy sees whole hands."""

from sevens_env.errors import whole_number


class NoFoldCurriculum:
    """Counts an environment's steps, over all its tables and through every reset."""

    def __init__(self, no_fold_steps: int) -> None:
        self._steps_left = whole_number("no_fold_steps", no_fold_steps, 0)

    @property
    def masks_folds(self) -> bool:
        return self._steps_left > 0

    def count(self, steps: int) -> None:
        self._steps_left -= steps
