"""Short ways to write a tree, and a slow exact grower that shares no code with the audit."""

import csv
from fractions import Fraction
from itertools import pairwise

import pytest


def form(shape, features=1, **keys):
    """The JSON form of a label, or of nested (axis, threshold, left, right[, relation])."""
    nodes = []

    def add(part):
        nodes.append(node := {})
        index = len(nodes) - 1
        if isinstance(part, tuple):
            axis, threshold, left, right, relation = (*part, "<=")[:5]
            node.update(axis=axis, relation=relation, threshold=threshold)
            node.update(left=add(left), right=add(right))
        elif part is not None:
            node["says"] = part
        return index

    add(shape)
    head = {"format": "partition-ref-imported-tree", "version": 1, "features": features}
    return {**head, "numbers": "exact", "criterion": "gini", "nodes": nodes, **keys}


def column(*values):
    return [[value] for value in values]


def kinds(result):
    return [verdict.kind for verdict in result.nodes]


def classifier(**settings):
    trees = pytest.importorskip("sklearn.tree")
    return trees.DecisionTreeClassifier(**{"random_state": 0, **settings})


def regressor(**settings):
    trees = pytest.importorskip("sklearn.tree")
    return trees.DecisionTreeRegressor(**{"random_state": 0, **settings})


def bundled(name):
    return getattr(pytest.importorskip("sklearn.datasets"), f"load_{name}")(return_X_y=True)


def split_case(path):
    """X, y and the weights. An integer cell is exact; any other means the nearest double."""
    with path.open(encoding="utf-8") as file:
        rows = [
            {key: int(cell) if cell.isdigit() else float(cell) for key, cell in row.items()}
            for row in csv.DictReader(file)
        ]
    X = [[value for key, value in row.items() if key[0] == "x"] for row in rows]
    return X, [row["y"] for row in rows], [row["w"] for row in rows] if "w" in rows[0] else None


def gini_loss(labels):
    """Gini's impurity times the number of rows."""
    return len(labels) - Fraction(sum(labels.count(c) ** 2 for c in set(labels)), len(labels))


def decreases(X, y, rows):
    """Every cut of some rows, as (decrease, axis, threshold)."""
    for axis in range(len(X[0])):
        for low, _ in pairwise(sorted({X[i][axis] for i in rows})):
            sides = ([y[i] for i in rows if (X[i][axis] <= low) == side] for side in (True, False))
            yield gini_loss([y[i] for i in rows]) - sum(map(gini_loss, sides)), axis, low


def greedy(X, y, rows=None):
    """The shape of a fully grown Gini tree that takes the last of the best cuts."""
    rows = range(len(X)) if rows is None else rows
    labels = [y[i] for i in rows]
    if len(set(labels)) == 1 or not (best := max(decreases(X, y, rows), default=None)):
        return max(sorted(labels), key=labels.count)
    _, axis, low = best
    sides = ([i for i in rows if (X[i][axis] <= low) == side] for side in (True, False))
    return axis, low, *(greedy(X, y, side) for side in sides)
