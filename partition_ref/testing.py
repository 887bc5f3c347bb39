"""Helpers for the test suite of another implementation. See porting, audit and models in docs/."""

from partition_ref.models.audit.assertions import (
    assert_invariant_under_increasing_maps,
    assert_invariant_under_row_order,
    assert_invariant_under_weight_scale,
    assert_optimal,
)
from partition_ref.models.audit.hunting import hunt
from partition_ref.models.compare.predictions import assert_same_predictions
from partition_ref.models.compare.probes import assert_same_leaves, probes
from partition_ref.oracle.assertions import (
    assert_answer,
    assert_close,
    assert_same_set,
    case_of,
    parametrize,
)
from partition_ref.oracle.cases import cases
from partition_ref.oracle.vectors import write_vectors

__all__ = [
    "assert_answer",
    "assert_close",
    "assert_invariant_under_increasing_maps",
    "assert_invariant_under_row_order",
    "assert_invariant_under_weight_scale",
    "assert_optimal",
    "assert_same_leaves",
    "assert_same_predictions",
    "assert_same_set",
    "case_of",
    "cases",
    "hunt",
    "parametrize",
    "probes",
    "write_vectors",
]
