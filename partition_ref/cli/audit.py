"""`partition-ref audit`."""

import argparse
from typing import Any

from partition_ref.cli.options import (
    add_sample_options,
    csv_options,
    given_options,
    sample_in,
)
from partition_ref.data.columns import Columns
from partition_ref.data.containers import read_vector
from partition_ref.data.json_text import json_document
from partition_ref.data.sample_csv import CsvSample
from partition_ref.data.spelling import respelled
from partition_ref.errors import InputError, shown
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.rules.verifier import verify
from partition_ref.models.audit.auditor import judged_criterion
from partition_ref.models.audit.entry import audit
from partition_ref.models.audit.report import Audit
from partition_ref.models.audit.view import paper_view, view_json
from partition_ref.models.audit.wording import finding_json
from partition_ref.models.criteria.cart import CRITERIA
from partition_ref.models.imported import ImportedTree
from partition_ref.models.readers.sources import any_tree
from partition_ref.progress import progress_bar

_FORMAT = {"format": "partition-ref-audit", "version": 1}
_FOR_IMPORTED_TREES = ("criterion", "weight", "all", "view", "p", "k")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tree", help="another library's tree in the JSON form, or a tree saved by fit")
    add("data", help="the CSV or TSV file that it was fitted on")
    add(
        "--label",
        action="append",
        required=True,
        metavar="COLUMN",
        help="the column of labels or responses (one for each output)",
    )
    add("--weight", metavar="COLUMN", help="the column of sample weights")
    add("--criterion", help=f"one of {', '.join(CRITERIA)} (default: the tree's own)")
    add("--strict", action="store_true", help="fail on what the library's rounding explains, too")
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
    judged = judged_criterion(tree, arguments.criterion)
    levels = given_options(arguments, "p", "k")
    if levels and not arguments.view:
        raise InputError("--p and --k belong to --view")
    known = {*tree.labels, *(label for output in tree.outputs for label in output.classes)}
    labels = list(map(str, known)) if judged.has_classes else None
    X, y, weights = _read(arguments, tree.names, tree.dimension, labels, missing=not arguments.view)
    view, options = None, {"criterion": judged.name, "numbers": arguments.numbers}
    if arguments.view:
        view = paper_view(tree, X, y, weights, **options, **levels)
    with progress_bar("nodes") as progress:
        result = audit(tree, X, y, weights, **options, strict=arguments.strict, progress=progress)
    assert isinstance(result, Audit)
    if arguments.json:
        document = {**_FORMAT, "ok": result.ok, "criterion": result.criterion}
        document["nodes"] = list(map(finding_json, result.nodes))
        extra = {"stored": list(map(finding_json, result.stored)), "unjudged": result.unjudged}
        document |= {key: value for key, value in extra.items() if value}
        print(json_document(document | (view_json(view) if view else {})), end="")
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
    X, y, _ = _read(arguments, labels=list(map(str, known)), **tree.features.needs)
    said = respelled(read_vector(y, "y"), known)
    with progress_bar("nodes") as progress:
        result = verify(tree, X, said, numbers=arguments.numbers, progress=progress)
    faults = [fault._asdict() for fault in result.faults]
    document = json_document({**_FORMAT, "ok": result.ok, "faults": faults})
    print(document.rstrip() if arguments.json else result)
    return result.ok


def _read(
    arguments: argparse.Namespace,
    names: tuple[str, ...] | None,
    dimension: int,
    labels: list[str] | None,
    **needs: Any,
) -> tuple[Columns, list[list[Any]], Any]:
    """X, y with a list of outputs for each row, and the weights. Without `labels`, y is numeric."""
    outputs, weight = list(dict.fromkeys(arguments.label)), arguments.weight
    if weight in outputs:
        raise InputError(f"the column {shown(weight)} cannot be both --label and --weight")

    def read(label: str | None) -> CsvSample:
        others = [name for name in outputs if label not in (None, name)]
        # Read together, the numeric columns share one decimal mark and one set of complete rows.
        return sample_in(
            arguments.data,
            csv_options(arguments, numbers=None, drop=[*arguments.drop, *others]),
            label,
            names=names,
            dimension=dimension,
            also=([] if weight is None else [weight]) + (outputs if labels is None else []),
            known=labels or (),
            **needs,
        )

    first, *rest = samples = [read(None)] if labels is None else list(map(read, outputs))
    if any(sample.rows != first.rows for sample in rest):
        raise InputError("a row has a label for one output, but none for another", "missing-value")
    columns, features = first.X.columns, (first.X.names or ())[:dimension]
    y = [x.values for x in columns[-len(outputs) :]] if labels is None else [x.y for x in samples]
    weights = None if weight is None else columns[dimension].values
    return Columns(columns[:dimension], features), list(map(list, zip(*y, strict=True))), weights
