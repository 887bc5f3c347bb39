"""The errors of LDA, the nearest centroid, and John's rule with an estimated Σ."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from partition_ref.exact.numbers import rational
from partition_ref.exact.real import Real
from partition_ref.john.setting import HALF, Setting
from partition_ref.lda import bayes_risk, overall_error
from partition_ref.lda.design import COVARIANCES, RULES, Design
from partition_ref.lda.probability import chosen_cutoff, error_of
from partition_ref.tables.families.john import John
from partition_ref.tables.family import Family, Parameter, TableQuantity


class Lda(Family):
    name = "lda"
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
    quantities = (
        TableQuantity("probability", aliases=["P"]),
        *map(TableQuantity, ["reverse_probability", "mean_probability", "bayes_error"]),
    )

    def value(self, quantity: str, point: Mapping[str, Any]) -> Real:
        given = dict(point)
        rule, covariance = given.pop("rule", "linear"), given.pop("covariance", "estimated")
        prior, cutoff = given.pop("prior", HALF), given.pop("cutoff", None)
        setting = Setting(**given)
        if quantity == "bayes_error":
            return bayes_risk(distance_squared=setting.distance_squared, prior=prior)
        if quantity == "mean_probability":
            return overall_error(
                setting, rule=rule, covariance=covariance, prior=prior, cutoff=cutoff
            )
        design = Design.of(setting, rule, covariance, chosen_cutoff(rule, prior, cutoff))
        return error_of(design if quantity == "probability" else design.swapped())

    def check_names(self, names: Collection[str]) -> None:
        John().check_names(names)

    def chosen(self, quantities: Sequence[str], names: Collection[str]) -> Sequence[str]:
        return quantities or ["mean_probability" if "prior" in names else "probability"]
