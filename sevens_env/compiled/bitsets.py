"""Sets of cards, ranks, seats or actions, each held in the bits of one int64."""

from typing import Any

from numba.core import cgutils

from sevens_env.compiled.decorators import compile_as, compiled


def count(members: int) -> int:
    """How many members a set has."""
    return int(members).bit_count()


def lowest(members: int) -> int:
    """The lowest member of a set that is not empty."""
    return int(members & -members).bit_length() - 1


def highest(members: int) -> int:
    """The highest member of a set, or 0 if it is empty."""
    return int(members | 1).bit_length() - 1


def _emit_highest(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    number = args[0].type
    leading_zeros = builder.ctlz(builder.or_(args[0], number(1)), cgutils.true_bit)
    return builder.sub(number(63), leading_zeros)


# The processor has an instruction for each of these. With loops, a step takes 12-30% longer.
compile_as(count, lambda _, builder, __, args: builder.ctpop(args[0]))
compile_as(lowest, lambda _, builder, __, args: builder.cttz(args[0], cgutils.false_bit))
compile_as(highest, _emit_highest)


@compiled
def has(members: int, member: int) -> bool:
    return bool(members >> member & 1)


@compiled
def without_lowest(members: int) -> int:
    return members & (members - 1)


@compiled
def next_subset(subset: int, members: int) -> int:
    """The subset of `members` after `subset`, in numeric order. After the last comes 0."""
    return (subset - members) & members


def members_of(members: int) -> list[int]:
    """A set's members, lowest first."""
    members = int(members)
    return [member for member in range(members.bit_length()) if members >> member & 1]
