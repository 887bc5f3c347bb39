"""The rules as a scikit-learn classifier. This module needs the `sklearn` extra."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from partition_ref.errors import InputError, missing_extra, shown
from partition_ref.exact.numbers import Number
from partition_ref.rules.catalogue import SETTINGS, named_rule
from partition_ref.rules.growth import fit
from partition_ref.rules.node import Node
from partition_ref.rules.rule import Rule
from partition_ref.samples.columns import Columns, read_columns
from partition_ref.samples.labels import Label

try:
    import numpy as np
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise missing_extra("sklearn", "PartitionClassifier") from error


class PartitionClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One of Gordon and Olshen's rules, for two classes. `tree_` is the tree that `fit` grows.

    `rule` is a name such as "1" or "1.07", or a rule such as `Rule1()`. A setting left as None
    keeps the rule's own; one that the rule lacks is refused.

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
        X, y = validate_data(self, X, y)
        check_classification_targets(y)
        classes = np.unique(y)
        if len(classes) != 2:
            found = "one class" if len(classes) == 1 else f"the classes {shown(classes.tolist())}"
            raise InputError(
                f"Only binary classification is supported, but y has {found}. "
                "For more than two, wrap this in OneVsRestClassifier",
                "not-two-classes",
            )
        names = getattr(self, "feature_names_in_", None)
        columns = Columns(read_columns(X).columns, None if names is None else tuple(names))
        self.tree_ = fit(
            columns, y, self._rule(), prior_f=self.prior_f, losses=self.losses, f_class=self.f_class
        )
        self.classes_ = classes
        return self

    def apply(self, X: Any) -> Any:
        """Each row's leaf, as a position in `tree_.nodes`."""
        check_is_fitted(self)
        return np.array(self.tree_.apply(validate_data(self, X, reset=False)))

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
        return tags

    def _rule(self) -> Rule:
        given = {name: x for name in SETTINGS if (x := getattr(self, name)) is not None}
        if not isinstance(self.rule, Rule):
            return named_rule(str(self.rule), given)
        named_rule(self.rule.name, given)  # Refuses a setting that the rule lacks.
        return replace(self.rule, **given)

    def _shares(self, leaf: Node) -> tuple[float, float]:
        for_f, for_g = self.tree_.weighing.sides(leaf.counts)
        shares = [float(x / (for_f + for_g)) if leaf.mass else 0.5 for x in (for_f, for_g)]
        won, lost = max(*shares, math.nextafter(0.5, 1)), min(shares)
        return (won, lost) if self.tree_.label(leaf.says) == self.classes_[0] else (lost, won)
