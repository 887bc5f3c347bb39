"""`partition-ref audit`."""

import argparse
from typing import Any

from partition_ref.audits.auditor import audit, judged_criterion
from partition_ref.audits.report import Audit, audit_json
from partition_ref.audits.view import paper_view, view_json
from partition_ref.cli.options import (
    add_sample_options,
    csv_options,
    given_options,
    progress_bar,
    sample_in,
)
from partition_ref.criteria.criterion import CRITERIA
from partition_ref.errors import InputError, shown
from partition_ref.files.json_text import json_document
from partition_ref.files.spelling import respelled
from partition_ref.models.imported import ImportedTree
from partition_ref.models.sources import any_tree
from partition_ref.rules.tree import Tree
from partition_ref.rules.verifier import verify
from partition_ref.samples.columns import Columns

_FORMAT = {"format": "partition-ref-audit", "version": 1}
_FOR_IMPORTED_TREES = ("criterion", "weight", "all", "view", "p", "k")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tree", help="another library's tree in the JSON form, or a tree saved by fit")
    add("data", help="the CSV or TSV file that it was fitted on")
    add("--label", required=True, metavar="COLUMN", help="the column of labels or responses")
    add("--weight", metavar="COLUMN", help="the column of sample weights")
    add("--criterion", help=f"one of {', '.join(CRITERIA)} (default: the tree's own)")
    add("--all", action="store_const", const=True, help="describe every node, not only faults")
    add("--json", action="store_true", help="print every verdict as JSON")
    add = parser.add_argument_group("the paper's view").add_argument
    add("--view", action="store_const", const=True, help="add boxes, norms and quantile cuts")
    add("--p", help="the level of the quantile cuts (default: 9/10)")
    add("--k", help="the size of a large box (default: that of Rule 1)")
    add_sample_options(parser)


def run(arguments: argparse.Namespace) -> int:
    tree = any_tree(arguments.tree)
    is_ok = _verify(tree, arguments) if isinstance(tree, Tree) else _audit(tree, arguments)
    return 0 if is_ok else 1


def _audit(tree: ImportedTree, arguments: argparse.Namespace) -> bool:
    criterion = judged_criterion(tree, arguments.criterion).name
    levels = given_options(arguments, "p", "k")
    if levels and not arguments.view:
        raise InputError("--p and --k belong to --view")
    labels = None if criterion == "squared_error" else list(map(str, tree.labels))
    X, y, weights = _read(arguments, tree.names, tree.dimension, labels)
    view, numbers = None, arguments.numbers
    if arguments.view:
        view = paper_view(tree, X, y, weights, criterion=criterion, numbers=numbers, **levels)
    with progress_bar("nodes") as progress:
        result = audit(tree, X, y, weights, criterion=criterion, numbers=numbers, progress=progress)
    assert isinstance(result, Audit)
    if arguments.json:
        extra = view_json(view) if view else {}
        print(json_document({**_FORMAT, "ok": result.ok, **audit_json(result), **extra}), end="")
        return result.ok
    if arguments.all:
        print(*map(result.describe, range(len(result.nodes))), result.summary, sep="\n")
    else:
        print(result)
    if view:
        print(view)
    return result.ok


def _verify(tree: Tree, arguments: argparse.Namespace) -> bool:
    for option in given_options(arguments, *_FOR_IMPORTED_TREES):
        raise InputError(f"--{option} is for other libraries' trees: this one has its own rule")
    known = [tree.classes.f, tree.classes.g]
    names, dimension = tree.features.names, len(tree.features.readings)
    X, y, _ = _read(arguments, names, dimension, list(map(str, known)))
    y = respelled(y, known)
    with progress_bar("nodes") as progress:
        result = verify(tree, X, y, numbers=arguments.numbers, progress=progress)
    faults = [fault._asdict() for fault in result.faults]
    document = json_document({**_FORMAT, "ok": result.ok, "faults": faults})
    print(document.rstrip() if arguments.json else result)
    return result.ok


def _read(
    arguments: argparse.Namespace,
    names: tuple[str, ...] | None,
    dimension: int,
    labels: list[str] | None,
) -> tuple[Columns, Any, Any]:
    """X, y and the weights. Without the tree's `labels`, y is a number."""
    label, weight = arguments.label, arguments.weight
    if label == weight:
        raise InputError(f"the column {shown(label)} cannot be both --label and --weight")
    # Read together, the numeric columns share one decimal mark and one set of complete rows.
    sample = sample_in(
        arguments.data,
        csv_options(arguments, numbers=None),
        None if labels is None else label,
        names=names,
        dimension=dimension,
        also=([] if weight is None else [weight]) + ([label] if labels is None else []),
        known=labels or (),
    )
    columns, features = sample.X.columns, (sample.X.names or ())[:dimension]
    y = columns[-1].values if labels is None else sample.y
    weights = None if weight is None else columns[dimension].values
    return Columns(columns[:dimension], features), y, weights
