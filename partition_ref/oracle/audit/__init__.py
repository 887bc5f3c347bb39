"""Other libraries' trees, judged node by node in exact arithmetic."""

from partition_ref.oracle.audit.assertions import assert_optimal
from partition_ref.oracle.audit.auditor import audit
from partition_ref.oracle.audit.imported import CannotJudgeError, ImportedTree
from partition_ref.oracle.audit.invariance import (
    assert_invariant_under_increasing_maps,
    assert_invariant_under_row_order,
    assert_invariant_under_weight_scale,
)
from partition_ref.oracle.audit.report import Audit
from partition_ref.oracle.audit.routing import assert_same_leaves, probes
from partition_ref.oracle.audit.sources import export_tree, import_tree
from partition_ref.oracle.audit.verdict import NodeVerdict
from partition_ref.oracle.audit.view import PaperView, paper_view

__all__ = [
    "Audit",
    "CannotJudgeError",
    "ImportedTree",
    "NodeVerdict",
    "PaperView",
    "assert_invariant_under_increasing_maps",
    "assert_invariant_under_row_order",
    "assert_invariant_under_weight_scale",
    "assert_optimal",
    "assert_same_leaves",
    "audit",
    "export_tree",
    "import_tree",
    "paper_view",
    "probes",
]
