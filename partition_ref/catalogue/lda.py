"""The errors of LDA, the nearest centroid, and John's rule with an estimated Σ."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from partition_ref.catalogue.family import (
    Family,
    FamilyQuantity,
    Parameter,
    Signature,
    UndefinedError,
)
from partition_ref.catalogue.john import SETTING_INPUTS, John
from partition_ref.errors import InputError
from partition_ref.exact.numbers import rational
from partition_ref.exact.real import Real
from partition_ref.john.probability import checked_chance
from partition_ref.john.setting import HALF, Setting
from partition_ref.lda import bayes_risk
from partition_ref.lda.design import COVARIANCES, RULES, Design
from partition_ref.lda.probability import chosen_cutoff, error_of, mean_error

_JOHNS_PARAMETERS = ("p", "n", "n1", "n2", "distance", "distance_squared", "prior")
# Each operation's rule, its covariance and its summary.
_OPERATIONS = {
    "error": ("linear", "estimated", "The error of LDA, with cutoff 0"),
    "john_error": ("john", "estimated", "The error of John's rule with a pooled Σ"),
    "pseudo_inverse_error": ("linear", "pseudo-inverse", "LDA's, with a singular Σ"),
    "known_error": ("linear", "known", "The linear rule's, with Σ known and a cutoff"),
    "cutoff_error": ("linear", "estimated", "The error of LDA, with any cutoff"),
}


@lru_cache(maxsize=2)
def _error(
    setting: Setting, rule: str, covariance: str, prior: Fraction, cutoff: Any, is_reverse: bool
) -> Real:
    """One population's error. It is remembered, since the mean at the same point needs it again."""
    design = Design.of(setting, rule, covariance, chosen_cutoff(rule, prior, cutoff))
    return error_of(design.swapped() if is_reverse else design)


class Lda(Family):
    name = command = "lda"
    caption = "Discriminant analysis of two normal populations"
    parameters = (
        Parameter(
            "rule",
            "linear (the default), john, or scikit-learn for its default LDA",
            "",
            words=RULES,
            optional=True,
        ),
        Parameter(
            "covariance",
            "estimated (the default), known or pseudo-inverse",
            "",
            words=COVARIANCES,
            optional=True,
        ),
        *map(John().parameter, _JOHNS_PARAMETERS),
        Parameter(
            "cutoff",
            "of the linear rule; by default, 0 or the prior's",
            "c",
            rational,
            optional=True,
        ),
    )
    quantities = tuple(
        FamilyQuantity(name, summary, latex=John().quantity(name).latex, aliases=aliases)
        for name, summary, *aliases in [
            ("probability", "the error for the first population", "P"),
            ("reverse_probability", "the error for the second population"),
            ("mean_probability", "the overall error"),
            ("bayes_error", "the Bayes risk"),
        ]
    )

    def value(self, quantity: str, point: Mapping[str, Any]) -> Real:
        given = dict(point)
        rule, covariance = given.pop("rule", "linear"), given.pop("covariance", "estimated")
        prior, cutoff = checked_chance(given.pop("prior", HALF), "prior"), given.pop("cutoff", None)
        setting = Setting(**given)
        if quantity == "bayes_error":
            return bayes_risk(distance_squared=setting.distance_squared, prior=prior)
        try:
            Design.of(setting, rule, covariance, cutoff or 0)
        except InputError as error:
            raise UndefinedError(str(error), error.code) from None
        if rule == "linear" and cutoff is None and prior in (0, 1):
            # The cutoff is infinite, so every x goes to the population that is certain.
            errors = {"probability": 1 - prior, "reverse_probability": prior, "mean_probability": 0}
            return Real(errors[quantity])
        error_for = partial(_error, setting, rule, covariance, prior, cutoff)
        if quantity != "mean_probability":
            return error_for(quantity == "reverse_probability")
        design = Design.of(setting, rule, covariance, chosen_cutoff(rule, prior, cutoff))
        return mean_error(design, prior, error_for(False), partial(error_for, True))

    def signatures(self) -> Iterator[Signature]:
        for name, (rule, covariance, summary) in _OPERATIONS.items():
            has_cutoff = name in ("known_error", "cutoff_error")
            inputs = (*SETTING_INPUTS, "cutoff") if has_cutoff else SETTING_INPUTS
            fixed = {"rule": rule, "covariance": covariance}
            yield Signature(f"lda_{name}", "probability", inputs, summary, "note:17", fixed)

    def check_names(self, names: Collection[str]) -> None:
        John().check_names(names)

    def chosen(self, quantities: Sequence[str], names: Collection[str]) -> Sequence[str]:
        return quantities or ["mean_probability" if "prior" in names else "probability"]


FAMILIES = [Lda()]
