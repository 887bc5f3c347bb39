"""Every operation, once. The vectors, the server, the runner and the docs' table come from here."""

from collections.abc import Iterator
from functools import partial

from partition_ref.errors import InputError, shown
from partition_ref.john import h, h_lower_bound, pairwise_bound, quantity, union_bound
from partition_ref.oracle.operations import boxes, john, samples
from partition_ref.oracle.operations.allowed_tree import tree_fault
from partition_ref.oracle.operations.operation import Operation
from partition_ref.oracle.vectors import box_drafts, john_drafts, measure_drafts, sample_drafts
from partition_ref.rules.catalogue import RULES

_COSTS = {"prior_f?": "number", "losses?": "numbers"}
_SETTING = dict.fromkeys(("p", "n1", "n2", "distance"), "number")
_PARTITION = {"boxes": "boxes", "domain": "box"}


def _box_operations() -> Iterator[Operation]:
    yield Operation(
        "membership", "2.02", "Is the point in the box?",
        {"box": "box", "point": "numbers"}, "boolean",
        boxes.membership, box_drafts.membership, 200, box_drafts.ILLEGAL_MEMBERSHIPS,
    )  # fmt: skip
    yield Operation(
        "subside", "2.05", "Is the candidate a subside of the base?",
        {"candidate": "box", "base": "box"}, "boolean",
        boxes.subside, box_drafts.subside, 120,
    )  # fmt: skip
    yield Operation(
        "box", "2.06", "`true` if the pieces are a box; else an error",
        {"box": "box"}, "legal",
        boxes.box, box_drafts.box, 100,
    )  # fmt: skip
    yield Operation(
        "partition", "2.08", "`true` if the boxes partition the domain; else an error",
        _PARTITION, "legal",
        boxes.partition, box_drafts.partition, 100,
    )  # fmt: skip
    yield Operation(
        "mass", "3.01", "The mass of the box",
        {"box": "box", "measure": "measure"}, "rational",
        boxes.mass, measure_drafts.mass, 100, measure_drafts.ILLEGAL_MASSES,
    )  # fmt: skip
    yield Operation(
        "normal_mass", "3.01", "The mass of the box under independent normal coordinates",
        {"box": "box", "means": "numbers", "variances": "numbers"}, "real",
        boxes.normal_mass, measure_drafts.normal_mass, 40,
    )  # fmt: skip
    yield Operation(
        "cut_cases", "3.02", "Those of (3.03), (3.04) and (3.05) that hold",
        {"parent": "box", "first": "box", "second": "box"}
        | {"axis": "integer", "p": "number", "measure": "measure"}, "cases",
        boxes.cut_cases, measure_drafts.cut_cases, 200,
    )  # fmt: skip
    yield Operation(
        "norm", "3.06", "The norm of the partition on the axis",
        _PARTITION | {"axis": "integer", "measure": "measure"}, "rational",
        boxes.norm, measure_drafts.norm, 80,
    )  # fmt: skip
    yield Operation(
        "risk", "2.35", "The risk of the leaves' votes, for the populations f and g",
        {"leaves": "leaves", "f": "measure", "g": "measure", **_COSTS}, "rational",
        boxes.risk, measure_drafts.risk, 60,
    )  # fmt: skip


def _sample_operations() -> Iterator[Operation]:
    labelled = {"points": "rows", "labels": "labels"}
    for criterion, clause, title, inputs in [
        ("kolmogorov_smirnov", "1.03", "the Kolmogorov–Smirnov distance", labelled),
        ("stoller", "5.02", "Stoller's risk", labelled | _COSTS),
        ("aid", "1.06", "the AID gain", labelled),
        ("gini", "1.06", "the Gini gain", labelled),
        (
            "squared_error",
            "1.06",
            "the fall in variance",
            {"points": "rows", "responses": "numbers"},
        ),
    ]:
        yield Operation(
            f"split_{criterion}", clause, f"A best cut by {title}",
            inputs | {"weights?": "numbers"}, "split",
            partial(samples.best_split, criterion), partial(sample_drafts.split, criterion), 60,
        )  # fmt: skip
    clauses = {"1": "4.03", "2": "4.04", "3": "4.07", "4": "4.08"}
    for name, rule in RULES.items():
        yield Operation(
            f"tree_{name}", clauses.get(name, name), rule.title,
            labelled | {"parameters?": "parameters", **_COSTS, "queries?": "rows"}, "tree",
            partial(samples.tree, name), partial(sample_drafts.tree, name),
            100 if name in ("1", "2", "4") else 40, tree_fault=partial(tree_fault, name),
        )  # fmt: skip


def _john_operations() -> Iterator[Operation]:
    yield Operation(
        "john_classify", "john:5.1", "Each zᵢ, and a population with the least",
        {"samples": "samples", "covariance": "rows", "point": "numbers"}, "classification",
        john.classify, john_drafts.classify, 80,
    )  # fmt: skip
    yield Operation(
        "john_error", "john:2.17", "The probability of error for an x from the first population",
        _SETTING, "real",
        partial(john.of_setting, "probability"), john_drafts.error, 200, john_drafts.SET_ERRORS,
    )  # fmt: skip
    for name, clause, summary, function in [
        ("john_h", "john:3.8", "hₛ(ζ)", h),
        ("john_h_bound", "john:4.2", "The lower bound on hₛ(ζ), for odd s", h_lower_bound),
    ]:
        yield Operation(
            name, clause, summary, {"s": "integer", **_SETTING}, "real",
            partial(john.of_term, function), partial(john_drafts.term, function is h), 40,
        )  # fmt: skip
    for name, summary in [
        ("concavity_bound", "The lower bound (4.6)"),
        ("simple_bound", "The lower bound (4.7)"),
        ("rao_bound", "The lower bound (4.8), with the factor 1/(2s+1)"),
        ("scanned_rao_bound", "The lower bound (4.8), without that factor"),
        ("chernoff_bound", "The upper bound min M(t) on (−1, 0]"),
    ]:
        yield Operation(
            f"john_{name}", f"john:{quantity(name).clause or '2.17'}", summary, _SETTING, "real",
            partial(john.of_setting, name), john_drafts.bound, 30,
        )  # fmt: skip
    for name, summary, bound in [
        ("john_union_bound", "The sum of the pairwise errors", union_bound),
        ("john_pairwise_bound", "The largest pairwise error", pairwise_bound),
    ]:
        yield Operation(
            name, "john:5.2", summary,
            {"means": "rows", "sizes": "numbers", "covariance": "rows", "population": "integer"},
            "real", partial(john.of_populations, bound), john_drafts.populations, 20,
        )  # fmt: skip


OPERATIONS = {
    op.name: op for op in (*_box_operations(), *_sample_operations(), *_john_operations())
}


def operation(name: object) -> Operation:
    if not isinstance(name, str) or name not in OPERATIONS:
        raise InputError(
            f"there is no operation {shown(name)}; there are {', '.join(OPERATIONS)}",
            "unknown-operation",
        )
    return OPERATIONS[name]
