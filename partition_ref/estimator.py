"""The rules as a scikit-learn classifier. This module needs the `sklearn` extra."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from partition_ref.data.columns import Columns, read_columns
from partition_ref.data.labels import Label, read_labels
from partition_ref.errors import InputError, missing_extra, shown
from partition_ref.exact.numbers import Number
from partition_ref.gordon_olshen.rules.catalogue import SETTINGS, named_rule
from partition_ref.gordon_olshen.rules.growth import fit
from partition_ref.gordon_olshen.rules.node import GrownNode
from partition_ref.gordon_olshen.rules.rule import Rule
from partition_ref.gordon_olshen.scores.costs import Costs

try:
    import numpy as np
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise missing_extra("sklearn", "PartitionClassifier") from error


class PartitionClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One of Gordon and Olshen's rules, for two classes. `tree_` is the tree that `fit` grows.

    `rule` is a name such as "1" or "1.07", or a rule such as `Rule1()`. A setting left as None
    keeps the rule's own; one that the rule lacks is refused. The exception is `criterion`: a named
    rule takes "ks" unless the costs are equal, since (5.02) then often splits off slivers.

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
        prior_f: Number = 0.5,
        losses: Iterable[Number] = (1, 1),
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
        """Grow the tree on the exact values of X, whatever their types."""
        columns = self._columns(X, reset=True)
        if y is None:
            raise InputError("fit requires y to be passed, but the target y is None")
        labels = read_labels(y, len(columns))
        column_or_1d(y, warn=True)  # scikit-learn's estimators warn of a y in a column.
        check_classification_targets(np.array(labels))
        classes = np.unique(y if isinstance(y, np.ndarray) else labels)
        if set(classes.tolist()) != set(labels):
            raise InputError(f"y has the labels {shown(set(labels))}: make them all of one type")
        if len(classes) != 2:
            found = "one class" if len(classes) == 1 else f"the classes {shown(classes.tolist())}"
            raise InputError(
                f"Only binary classification is supported, but y has {found}. "
                "For more than two, wrap this in OneVsRestClassifier",
                "not-two-classes",
            )
        rule = self._rule()
        self.tree_ = fit(
            columns, labels, rule, prior_f=self.prior_f, losses=self.losses, f_class=self.f_class
        )
        self.classes_ = classes
        return self

    def apply(self, X: Any) -> Any:
        """Each row's leaf, as a position in `tree_.nodes`."""
        check_is_fitted(self)
        return np.array(self.tree_.apply(self._columns(X, reset=False)))

    def predict(self, X: Any) -> Any:
        """Each row's class, by its leaf's exact vote (5.01)."""
        positions = self.predict_proba(X).argmax(axis=1)
        return self.classes_[positions]

    def predict_proba(self, X: Any) -> Any:
        """The two sides of (5.01) as shares: with equal losses, the estimated posteriors.

        The class that wins the vote always has the larger share, if only by one bit.
        """
        leaves = self.apply(X).tolist()
        shares = {leaf: self._shares(self.tree_.nodes[leaf]) for leaf in set(leaves)}
        return np.array([shares[leaf] for leaf in leaves])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        # Rule 3 places its cuts without looking at the labels.
        tags.classifier_tags.poor_score = str(getattr(self.rule, "name", self.rule)) == "3"
        return tags

    def _columns(self, X: Any, reset: bool) -> Columns:
        """X as `partition_ref.fit` reads it. scikit-learn checks only its shape and names."""
        if isinstance(X, np.ndarray) and not X.dtype.names:
            check_array(np.asarray(X), dtype=None, ensure_all_finite=False, estimator=self)
        columns = read_columns(X)
        is_frame = columns.names and not isinstance(X, (np.ndarray, Columns))
        shaped = X if is_frame else np.empty((1, len(columns.columns)))
        validate_data(self, shaped, reset=reset, skip_check_array=True)
        return columns

    def _rule(self) -> Rule:
        given = {name: x for name in SETTINGS if (x := getattr(self, name)) is not None}
        if not isinstance(self.rule, Rule):
            rule = named_rule(str(self.rule), given)
            takes_ks = hasattr(rule, "criterion") and not self._has_equal_costs()
            return named_rule(rule.name, {"criterion": "ks"} | given) if takes_ks else rule
        named_rule(self.rule.name, given)  # Refuses a setting that the rule lacks.
        return replace(self.rule, **given)

    def _has_equal_costs(self) -> bool:
        if isinstance(self.prior_f, str) and self.prior_f == "sample":
            return False
        costs = Costs.of(self.prior_f, self.losses)
        return costs.f == costs.g

    def _shares(self, leaf: GrownNode) -> tuple[float, float]:
        for_f, for_g = self.tree_.weighing.sides(leaf.counts)
        shares = [float(x / (for_f + for_g)) if leaf.mass else 0.5 for x in (for_f, for_g)]
        won, lost = max(*shares, math.nextafter(0.5, 1)), min(shares)
        return (won, lost) if self.tree_.label(leaf.says) == self.classes_[0] else (lost, won)
