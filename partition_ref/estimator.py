"""The rules as a scikit-learn classifier. This module needs the `sklearn` extra."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from operator import mul
from typing import Any

from partition_ref.data.categories import read_ordered
from partition_ref.data.columns import Columns, Sources, sources_of
from partition_ref.data.labels import Classes, Label, read_labels
from partition_ref.errors import InputError, missing_extra, shown
from partition_ref.exact.numbers import Number, Point, items, point, rational
from partition_ref.gordon_olshen.measures.measure import check_probabilities
from partition_ref.gordon_olshen.rules.catalogue import SETTINGS, named_rule
from partition_ref.gordon_olshen.rules.growth import fit
from partition_ref.gordon_olshen.rules.rule import Rule
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.scores.costs import EVEN_PRIOR, UNIT_LOSSES, Costs

try:
    import numpy as np
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise missing_extra("sklearn", "PartitionClassifier") from error


class PartitionClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One of Gordon and Olshen's rules, for any number of classes.

    Two classes have one tree, `tree_`, which is the one that `fit` grows. With more, `trees_` has a
    tree for each class against the rest, and `predict_proba` says how they are combined. `prior_f`
    and `losses` may be dicts with a number for each class.

    `rule` is a name such as "1" or "1.07", or a rule such as `Rule1()`. A setting left as None
    keeps the rule's own; one that the rule lacks is refused. The exception is `criterion`: a named
    rule takes "ks" unless the costs are equal, since (5.02) then often splits off slivers.

    >>> from partition_ref.estimator import PartitionClassifier
    >>> model = PartitionClassifier(k=3).fit([[1], [2], [3], [4]], ["a", "a", "b", "b"])
    >>> model.predict([[2], [2.5]]).tolist(), model.tree_.norms
    (['a', 'b'], (Fraction(1, 2),))
    """

    def __init__(
        self,
        rule: Rule | str | int = "1",
        *,
        k: int | None = None,
        exponent: Number | None = None,
        p: Number | None = None,
        m: int | None = None,
        v: Number | None = None,
        q2: bool | None = None,
        criterion: str | None = None,
        prior_f: Number | Iterable[Number] | Mapping[Any, Number] = 0.5,
        losses: Iterable[Number] | Mapping[Any, Number] = (1, 1),
        f_class: Label | None = None,
    ) -> None:
        self.rule = rule
        self.k = k
        self.exponent = exponent
        self.p = p
        self.m = m
        self.v = v
        self.q2 = q2
        self.criterion = criterion
        self.prior_f = prior_f
        self.losses = losses
        self.f_class = f_class

    def fit(self, X: Any, y: Any) -> "PartitionClassifier":
        """Grow the trees on the exact values of X, whatever their types."""
        columns = read_ordered(self._checked(X, reset=True))
        if y is None:
            raise InputError("fit requires y to be passed, but the target y is None")
        labels = read_labels(y, len(columns))
        classes = _classes(y, labels)
        if len(classes) == 2:
            self.trees_: tuple[Tree, ...] = (self._only_tree(columns, labels),)
        else:
            self._costs = self._class_costs(classes.tolist(), labels)
            rule = self._rule(has_equal_costs=True)
            self.trees_ = tuple(_against_rest(columns, labels, rule, f) for f in classes.tolist())
        self.classes_ = classes
        return self

    @property
    def tree_(self) -> Tree:
        """The one tree of a model of two classes."""
        if len(self.trees_) > 1:
            raise AttributeError(f"{len(self.trees_)} classes have a tree each: use trees_")
        return self.trees_[0]

    def apply(self, X: Any) -> Any:
        """Each row's leaf, as a position in `tree_.nodes`. Several trees have a column each."""
        check_is_fitted(self, "trees_")
        columns = self.trees_[0].features.columns(self._checked(X, reset=False))
        leaves = np.array([tree.apply(columns) for tree in self.trees_])
        return leaves.T if len(leaves) > 1 else leaves[0]

    def predict(self, X: Any) -> Any:
        """Each row's class, by the exact vote that `predict_proba` describes."""
        positions = self.predict_proba(X).argmax(axis=1)
        return self.classes_[positions]

    def predict_proba(self, X: Any) -> Any:
        """Each class's share of the vote: with equal losses, the estimated posteriors.

        Two classes have the two sides of (5.01), and a tie goes to G. With more, a class scores its
        prior times its loss times its density ratio at its own tree's leaf: the share of the
        class's rows that are in that leaf, over the share of all rows. A tie goes to the first of
        `classes_`. Shares are rounded only after the vote, and their argmax is always its winner.
        """
        leaves = self.apply(X)
        if len(self.trees_) == 1:
            distinct, places = np.unique(leaves, return_inverse=True)
            return np.array(list(map(self._shares_of_two, distinct.tolist())))[places]
        return np.array(list(map(cache(self._shares_of_many), *leaves.T.tolist())))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # Rule 3 places its cuts without looking at the labels.
        tags.classifier_tags.poor_score = str(getattr(self.rule, "name", self.rule)) == "3"
        return tags

    def _checked(self, X: Any, reset: bool) -> Sources:
        """The columns of X, still unread. scikit-learn checks only their number and names."""
        if isinstance(X, np.ndarray) and not X.dtype.names:
            check_array(np.asarray(X), dtype=None, ensure_all_finite=False, estimator=self)
        table = sources_of(X, "X")
        is_frame = table.names and not isinstance(X, (np.ndarray, Columns))
        shaped = X if is_frame else np.empty((1, len(table.columns)))
        validate_data(self, shaped, reset=reset, skip_check_array=True)
        return table

    def _rule(self, has_equal_costs: bool) -> Rule:
        given = {name: x for name in SETTINGS if (x := getattr(self, name)) is not None}
        if not isinstance(self.rule, Rule):
            rule = named_rule(str(self.rule), given)
            takes_ks = hasattr(rule, "criterion") and not has_equal_costs
            return named_rule(rule.name, {"criterion": "ks"} | given) if takes_ks else rule
        named_rule(self.rule.name, given)  # Refuses a setting that the rule lacks.
        return replace(self.rule, **given)

    def _only_tree(self, columns: Columns, labels: list[Label]) -> Tree:
        two = Classes.among(labels, self.f_class)
        prior: Any = self.prior_f
        losses = self.losses
        if isinstance(prior, Mapping):
            prior = _priors(prior, [two.f, two.g])[0]
        if isinstance(losses, Mapping):
            losses = _per_class(losses, "losses", [two.f, two.g])
        costs = None if _is_sample(prior) else Costs.of(prior, losses)
        rule = self._rule(has_equal_costs=costs is not None and costs.f == costs.g)
        return fit(columns, labels, rule, prior_f=prior, losses=losses, f_class=two.f)

    def _class_costs(self, classes: list[Label], labels: list[Label]) -> list[Fraction]:
        """Each class's prior times its loss. The defaults for two classes mean equal ones."""
        if self.f_class is not None:
            raise InputError(
                f"f_class is {shown(self.f_class)}, but each of the {len(classes)} classes is F in "
                "its own tree. Leave it out, or fit y == f_class for that class against the rest"
            )
        prior, losses = self.prior_f, self.losses
        if _is_sample(prior):
            prior = [Fraction(labels.count(label), len(labels)) for label in classes]
        elif not _is_many(prior) and rational(prior, "prior_f") == EVEN_PRIOR:
            prior = [Fraction(1, len(classes))] * len(classes)
        if not hasattr(losses, "keys") and point(losses, "losses") == point(UNIT_LOSSES):
            losses = [1] * len(classes)
        return list(map(mul, _priors(prior, classes), _per_class(losses, "losses", classes)))

    def _shares_of_two(self, leaf: int) -> Sequence[float]:
        node = self.tree_.nodes[leaf]
        for_f, for_g = self.tree_.weighing.sides(node.counts)
        shares = [float(x / (for_f + for_g)) if node.mass else 0.5 for x in (for_f, for_g)]
        won, lost = max(*shares, math.nextafter(0.5, 1)), min(shares)
        return (won, lost) if self.tree_.label(node.says) == self.classes_[0] else (lost, won)

    def _shares_of_many(self, *leaves: int) -> Sequence[float]:
        scores = list(map(mul, self._costs, map(_density_ratio, self.trees_, leaves)))
        if not any(scores):  # No leaf holds its own class, so the data favour none.
            scores = self._costs
        total, winner = sum(scores), scores.index(max(scores))
        shares = [float(score / total) for score in scores]
        if shares.index(shares[winner]) < winner:  # Rounding has hidden its lead.
            shares[winner] = math.nextafter(shares[winner], 1)
        return shares


def _classes(y: Any, labels: list[Label]) -> Any:
    """The distinct labels as scikit-learn sorts them, once they are known to be classes."""
    column_or_1d(y, warn=True)  # scikit-learn's estimators warn of a y in a column.
    for row, label in enumerate(labels):
        if isinstance(label, float) and not label.is_integer():
            raise InputError(
                f"Unknown label type: continuous. y[{row}] is {shown(label)}, as in a numeric "
                "response, but the rules only classify. Make classes of it by thresholds, or use "
                "a regressor instead. If these are classes already, give them as text"
            )
    check_classification_targets(np.array(labels))
    classes = np.unique(y if isinstance(y, np.ndarray) else labels)
    if set(classes.tolist()) != set(labels):
        raise InputError(f"y has the labels {shown(set(labels))}: make them all of one type")
    if len(classes) == 1:
        raise InputError(
            f"y has one class, {shown(labels[0])}: give rows of at least two", "not-two-classes"
        )
    return classes


def _against_rest(columns: Columns, labels: list[Label], rule: Rule, f: Label) -> Tree:
    # `rest=True` would refuse labels such as "a" and "A", which scikit-learn keeps apart.
    tree = fit(columns, [label == f for label in labels], rule, f_class=True)
    return replace(tree, classes=Classes.against_rest(f))


def _density_ratio(tree: Tree, leaf: int) -> Fraction:
    """The share of F's rows that are in a leaf, over the share of all rows. An empty leaf has 0.

    A node's own `density_ratio` is against a mixture that differs from tree to tree.
    """
    inside, everyone = tree.nodes[leaf].counts, tree.root.counts
    return Fraction(inside.f * everyone.total, everyone.f * (inside.total or 1))


def _is_sample(prior: object) -> bool:
    return isinstance(prior, str) and prior == "sample"


def _is_many(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _priors(given: Any, classes: list[Label]) -> Point:
    priors = _per_class(given, "prior_f", classes)
    check_probabilities(priors, "priors in prior_f")
    return priors


def _per_class(given: Any, name: str, classes: list[Label]) -> Point:
    """A positive number for each class, from a dict by label or a sequence in their order."""
    if hasattr(given, "keys"):  # A pandas Series goes by its labels too.
        by_label = dict(given.items())
        values = [by_label[x] for x in classes] if by_label.keys() == set(classes) else []
    else:
        values = items(given, name) if _is_many(given) else []
    if len(values) != len(classes) or min(numbers := point(values, name)) <= 0:
        raise InputError(
            f"{name} is {shown(given)}, but y has the {len(classes)} classes {shown(classes)}. "
            "Give a dict with a positive number for each"
        )
    return numbers
