"""A lock that makes an environment safe to share between threads."""

import _thread


class TurnLock(_thread.RLock):  # type: ignore[misc]
    """A re-entrant lock. A copy or pickle of its owner gets a new one."""

    def __reduce__(self) -> tuple[type["TurnLock"], tuple[()]]:
        return TurnLock, ()
