"""Every operation, once. The vectors, the server, the runner and the docs' table come from here.

Each module beside this one lists some operations, with how to answer them and how to draw inputs.
Published cases come from those draws, so their order must never change. A function of numbers is
declared in `catalogue/`, and only its cases are here.
"""

from partition_ref.errors import InputError, shown
from partition_ref.oracle.operation import Operation
from partition_ref.oracle.operations import boxes, john, laws, lda, measures, shapes, splits, trees
from partition_ref.oracle.operations.catalogued import SIGNATURES, catalogued

OPERATIONS: dict[str, Operation] = {
    op.name: op
    for module in (boxes, shapes, measures, splits, trees, john, laws, lda)
    for op in module.OPERATIONS
}
OPERATIONS |= {name: catalogued(name) for name in SIGNATURES if name not in OPERATIONS}

# The codes that a port owes for illegal input. Of any other operation, no error is asked.
DUE_ERRORS = {
    "membership": ("not-a-triple", "dimension-mismatch", "not-a-number", "not-finite"),
    "box": ("empty-piece", "not-a-subside", "shared-face"),
    "partition": ("outside-domain", "overlap", "gap"),
    "mass": ("not-a-probability",),
    **dict.fromkeys(("tree_3", "tree_1.05", "tree_1.07"), ("tied-rank",)),
    "john_classify": ("not-symmetric", "not-positive-definite"),
    **{name: ("out-of-range",) for name in OPERATIONS if name.startswith("chi2_")},
    **dict.fromkeys(("lda_error", "john_error"), ("out-of-range",)),
}


def operation(name: object) -> Operation:
    if not isinstance(name, str) or name not in OPERATIONS:
        raise InputError(
            f"there is no operation {shown(name)}; there are {', '.join(OPERATIONS)}",
            "unknown-operation",
        )
    return OPERATIONS[name]
