"""The plan of a t, F or χ² test, and the confidence intervals for its effect size."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, ClassVar

from partition_ref import distributions
from partition_ref.catalogue.family import (
    Family,
    FamilyQuantity,
    Parameter,
    Signature,
    marking_refusals,
)
from partition_ref.catalogue.laws import (
    CLAUSE,
    StudentT,
    check_target,
    not_negative,
    one_or_many,
    signed,
)
from partition_ref.distributions.law import parameter
from partition_ref.distributions.studies import Plan
from partition_ref.errors import InputError
from partition_ref.exact.numbers import integer, rational
from partition_ref.exact.real import Real
from partition_ref.limits import MAX_GROUPS, MAX_PLANNED_SIZE

_COUNT = partial(integer, least=1, most=MAX_PLANNED_SIZE)
_ALPHA, _TARGET, _ALTERNATIVE, _LEVEL = map(
    StudentT().parameter, ("alpha", "target", "alternative", "level")
)
_DF = Parameter("df", "the degrees of freedom", r"\nu", parameter, aliases=["ν"])
_DFN = Parameter("dfn", "the numerator's df", r"\nu_1", _COUNT, aliases=["ν1", "df1"])
_EFFECT = Parameter(
    "effect", "Cohen's d for t, f for F, or w for χ²", "", not_negative, optional=True
)
_SIZE = Parameter("size", "of the first group, or else of the sample", "n", _COUNT, optional=True)
_GROUPS = Parameter(
    "groups",
    "how many (for t: 1, or by default 2)",
    "k",
    partial(integer, least=1, most=MAX_GROUPS),
    optional=True,
)
_RATIO = Parameter(
    "ratio", "each later group's size over the first's", "r", parameter, optional=True
)
_OF_T = _GROUPS._replace(check=partial(integer, least=1, most=2)), _RATIO
# For the two parameters that are given: the quantities that follow, and how many are usual.
_FOUND = {
    frozenset({"effect", "size"}): (["power"], 1),
    frozenset({"size", "target"}): (["least_effect"], 1),
    frozenset({"effect", "target"}): (["least_size", "power", "least_total"], 2),
}
_GIVEN = frozenset({"effect", "size", "target"})


class PlanFamily(Family):
    """Two of the effect, the size and the target power give the third."""

    quantities = (
        FamilyQuantity("power", "the power of the test", latex=r"1-\beta", aliases=["1-β"]),
        FamilyQuantity("least_effect", "the least effect that has the target power"),
        FamilyQuantity("least_size", "the least size that has the target power"),
        FamilyQuantity("least_total", "that size for the whole sample"),
    )
    counts = ("least_size", "least_total")
    planner: ClassVar[Callable[..., Plan]]
    inputs: ClassVar[Sequence[str]]
    """What its operations take besides alpha and two of the three."""

    def plan(self, point: Mapping[str, Any]) -> Plan:
        given = {"power" if name == "target" else name: one_or_many(x) for name, x in point.items()}
        if "target" in point:
            check_target(point["target"], point.get("alpha", "0.05"))
        return type(self).planner(**given)

    def value(self, quantity: str, point: Mapping[str, Any]) -> Real:
        with marking_refusals():
            plan = _remembered_plan(self, tuple(point.items()))
        return Real(getattr(plan, quantity.removeprefix("least_")))

    def signatures(self) -> Iterator[Signature]:
        for given, ((name, *_), _) in _FOUND.items():
            inputs = (*self.inputs, "alpha", *sorted(given))
            summary = self.quantity(name).summary.replace("the", "The", 1)
            yield Signature(f"{self.name}_{name}", name, inputs, summary, CLAUSE)

    def check_names(self, names: Collection[str]) -> None:
        super().check_names(names)
        if _GIVEN.intersection(names) not in _FOUND:
            raise InputError("give two of `effect`, `size` and the power as `target`")

    def chosen(self, quantities: Sequence[str], names: Collection[str]) -> Sequence[str]:
        self.check_names(names)
        possible, usual = _FOUND[_GIVEN.intersection(names)]
        if others := set(quantities) - set(possible):
            raise InputError(f"these parameters give {', '.join(possible)}, and not {min(others)}")
        return quantities or possible[:usual]

    def rivals(self, point: Mapping[str, Any]) -> list[tuple[str, dict[str, str]]]:
        return [(name, {}) for name in _FOUND[_GIVEN.intersection(point)][0]]


@lru_cache(maxsize=2)
def _remembered_plan(family: PlanFamily, point: tuple[tuple[str, Any], ...]) -> Plan:
    """A size and the power that it achieves are two columns of one row."""
    return family.plan(dict(point))


class TPlan(PlanFamily):
    name, caption = "t_plan", "The $t$ test"
    parameters = (
        *(_ALPHA, _ALTERNATIVE, *_OF_T, _TARGET),
        *(_EFFECT._replace(latex="d", check=signed), _SIZE),
    )
    planner, inputs = distributions.t_plan, ("ratio",)


class FPlan(PlanFamily):
    name, caption = "f_plan", "The $F$ test"
    parameters = (
        *(_ALPHA, _GROUPS, _RATIO._replace(is_list=True), _DFN._replace(optional=True)),
        Parameter("coefficients", "of the full model (default dfn + 1)", "", _COUNT, optional=True),
        *(_TARGET, _EFFECT._replace(latex="f"), _SIZE),
    )
    planner, inputs = distributions.f_plan, ("dfn", "coefficients")

    def check_names(self, names: Collection[str]) -> None:
        super().check_names(names)
        if not {"groups", "ratio", "dfn"}.intersection(names):
            raise InputError("give `groups` for a one-way ANOVA, or `dfn` for any other F test")


class Chi2Plan(PlanFamily):
    name, caption = "chi2_plan", r"The $\chi^2$ test"
    parameters = (_ALPHA, _DF, _TARGET, _EFFECT._replace(latex="w"), _SIZE)
    planner, inputs = distributions.chi2_plan, ("df",)


class _Interval(Family):
    """The two ends of a confidence interval."""

    quantities = (
        FamilyQuantity("lower", "the lower confidence limit"),
        FamilyQuantity("upper", "the upper confidence limit"),
    )
    ends: ClassVar[Callable[..., tuple[Real, Real]]]
    inputs: ClassVar[Sequence[str]]

    def value(self, quantity: str, point: Mapping[str, Any]) -> Real:
        with marking_refusals():
            return type(self).ends(**point)[quantity == "upper"]

    def signatures(self) -> Iterator[Signature]:
        for name, summary, *_ in self.quantities:
            words = summary.replace("the", "The", 1)
            yield Signature(
                f"{self.name}_{name}", name, (*self.inputs, "level", "x"), words, CLAUSE
            )

    def chosen(self, quantities: Sequence[str], names: Collection[str]) -> Sequence[str]:
        return quantities or ["lower", "upper"]


class CohensD(_Interval):
    name, caption = "cohens_d", "Cohen's $d$"
    parameters = (
        *(_LEVEL, *_OF_T, _SIZE._replace(optional=False)),
        Parameter("x", "the t statistic", "t", rational),
    )
    ends, inputs = distributions.cohens_d_interval, ("size", "ratio")


class EtaSquared(_Interval):
    name, caption = "eta_squared", r"The effect size $\eta^2$"
    parameters = (
        _LEVEL,
        _DFN._replace(check=parameter),
        Parameter("dfd", "the denominator's df", r"\nu_2", parameter, aliases=["ν2", "df2"]),
        Parameter(
            "total", "the sample's size (default dfn + dfd + 1)", "N", parameter, optional=True
        ),
        Parameter("x", "the F statistic", "F", not_negative),
    )
    ends, inputs = distributions.eta_squared_interval, ("dfn", "dfd")


FAMILIES = [TPlan(), FPlan(), Chi2Plan(), CohensD(), EtaSquared()]
