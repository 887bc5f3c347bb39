"""The errors of LDA, the nearest centroid, and John's rule with an estimated Σ."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.numbers import rational
from partition_ref.exact.real import Real
from partition_ref.john.setting import HALF, Setting
from partition_ref.lda import bayes_risk, overall_error
from partition_ref.lda.design import COVARIANCES, RULES, Design
from partition_ref.lda.probability import chosen_cutoff, error_of
from partition_ref.tables.cells import UNDEFINED
from partition_ref.tables.families.john import John
from partition_ref.tables.family import Family, Parameter, TableQuantity

_CAPTIONS = {
    "probability": "the error for the first population",
    "reverse_probability": "the error for the second population",
    "mean_probability": "the overall error",
    "bayes_error": "the Bayes risk",
}


class Lda(Family):
    name, caption = "lda", "Discriminant analysis of two normal populations"
    parameters = (
        Parameter("rule", "linear (the default) or john", "", words=RULES, optional=True),
        Parameter(
            "covariance",
            "estimated (the default), known or pseudo-inverse",
            "",
            words=COVARIANCES,
            optional=True,
        ),
        *John.parameters,
        Parameter("cutoff", "the cutoff of the linear rule", "c", rational, optional=True),
    )
    quantities = tuple(
        TableQuantity(name, aliases=["P"] if name == "probability" else []) for name in _CAPTIONS
    )

    def value(self, quantity: str, point: Mapping[str, Any]) -> Real:
        given = dict(point)
        rule, covariance = given.pop("rule", "linear"), given.pop("covariance", "estimated")
        prior, cutoff = given.pop("prior", HALF), given.pop("cutoff", None)
        setting = Setting(**given)
        if quantity == "bayes_error":
            return bayes_risk(distance_squared=setting.distance_squared, prior=prior)
        try:
            Design.of(setting, rule, covariance, cutoff or 0)
        except InputError as error:  # Each value is sound alone, but together they make no rule.
            raise InputError(str(error), UNDEFINED) from None
        if rule == "linear" and cutoff is None and prior in (0, 1):
            # The cutoff is infinite, so every x goes to the population that is certain.
            errors = {"probability": 1 - prior, "reverse_probability": prior, "mean_probability": 0}
            return Real(errors[quantity])
        design = Design.of(setting, rule, covariance, chosen_cutoff(rule, prior, cutoff))
        if not design.has_exact_error:  # There is a number, so another's is not to be called wrong.
            raise WorkLimitError("with an estimated Σ, only cutoff 0 has an exact error here")
        if quantity == "mean_probability":
            return overall_error(
                setting, rule=rule, covariance=covariance, prior=prior, cutoff=cutoff
            )
        return error_of(design if quantity == "probability" else design.swapped())

    def captioned(self, quantities: Sequence[str]) -> str:
        return f"{self.caption}: {', and '.join(_CAPTIONS[name] for name in quantities)}"

    def check_names(self, names: Collection[str]) -> None:
        John().check_names(names)

    def chosen(self, quantities: Sequence[str], names: Collection[str]) -> Sequence[str]:
        return quantities or ["mean_probability" if "prior" in names else "probability"]
