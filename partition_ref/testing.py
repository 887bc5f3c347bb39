"""Helpers for the test suite of another implementation. See docs/porting.md and docs/audit.md."""

from partition_ref.oracle.assertions import (
    assert_answer,
    assert_close,
    assert_same_set,
    case_of,
    parametrize,
)
from partition_ref.oracle.vectors.choice import cases
from partition_ref.oracle.vectors.folder import write_vectors

__all__ = [
    "assert_answer",
    "assert_close",
    "assert_same_set",
    "case_of",
    "cases",
    "parametrize",
    "write_vectors",
]
