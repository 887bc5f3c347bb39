"""Every operation, once. The vectors, the server, the runner and the docs' table come from here.

Each module beside this one lists some operations, with how to answer them and how to draw inputs.
Published cases come from those draws, so their order must never change.
"""

from partition_ref.errors import InputError, shown
from partition_ref.oracle.operation import Operation
from partition_ref.oracle.operations import boxes, john, laws, lda, measures, splits, trees

OPERATIONS: dict[str, Operation] = {
    op.name: op
    for module in (boxes, measures, splits, trees, john, laws, lda)
    for op in module.OPERATIONS
}


def operation(name: object) -> Operation:
    if not isinstance(name, str) or name not in OPERATIONS:
        raise InputError(
            f"there is no operation {shown(name)}; there are {', '.join(OPERATIONS)}",
            "unknown-operation",
        )
    return OPERATIONS[name]
