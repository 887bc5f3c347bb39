"""The noncentral laws, quadratic forms and Marcum's Q, with the power of their tests."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar

from partition_ref import distributions
from partition_ref.catalogue.family import (
    Family,
    FamilyQuantity,
    Parameter,
    Signature,
    UndefinedError,
    list_members,
)
from partition_ref.distributions.law import Law, finite, parameter, probability
from partition_ref.distributions.planning import ALTERNATIVES, critical_value
from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.functions import log
from partition_ref.exact.numbers import INF, Infinity, rational
from partition_ref.exact.real import Operand, Real
from partition_ref.limits import MAX_LAW_PARAMETER


def _not_negative(text: str, name: str) -> Real:
    return parameter(text, name, zero=True)


def _signed(text: str, name: str) -> Real:
    return parameter(text, name, signed=True)


def _level(text: str, name: str) -> Real:
    return probability(text, name, ends=True)


_DF = Parameter("df", "the degrees of freedom", r"\nu", parameter, aliases=["ν"])
_NC = Parameter("nc", "the noncentrality", r"\lambda", _not_negative, (), ["λ", "ncp"], True)
_NC2 = Parameter(
    "nc2", "the denominator's noncentrality", r"\lambda_2", _not_negative, optional=True
)
_POINTS = (
    Parameter("x", "the point, for cdf, sf and pdf", "x", optional=True),
    Parameter("q", "the probability, for ppf and isf", "q", _level, optional=True),
)
_TEST = (
    Parameter("alpha", "the level of a test", r"\alpha", probability, (), ["α"], True),
    Parameter("target", "the power that the test must have", "", probability, optional=True),
)
_CLAUSE = "note:16"
FUNCTIONS = {
    "cdf": ("x", "Pr(X ≤ x)"),
    "sf": ("x", "Pr(X > x)"),
    "pdf": ("x", "The density"),
    "ppf": ("q", "The x with Pr(X ≤ x) = q"),
    "isf": ("q", "The x with Pr(X > x) = q"),
}
"""The functions that every law has, each with its argument and its meaning."""
# Each quantity: the parameters that it takes besides the law's, and its words in a caption.
_QUANTITIES = {
    "cdf": ({"x"}, "the distribution function"),
    "sf": ({"x"}, "the upper tail"),
    "pdf": ({"x"}, "the density"),
    "logcdf": ({"x"}, "the logarithm of the distribution function"),
    "logsf": ({"x"}, "the logarithm of the upper tail"),
    "logpdf": ({"x"}, "the logarithm of the density"),
    "ppf": ({"q"}, "the quantiles"),
    "isf": ({"q"}, "the upper critical values"),
    "power": ({"alpha"}, "the power of the test"),
    "miss": ({"alpha"}, "the chance that the test does not reject"),
    "noncentrality": ({"alpha", "target"}, "the noncentrality that gives the target power"),
    "critical": ({"alpha"}, "the critical value of the test"),
    "two_sided": ({"x"}, "the chance of both tails beyond the size of x"),
}
_HEADINGS = {
    "cdf": ("lower tail", "left tail", "cumulative", "P(X<=x)", "P(X≤x)", "P(X<x)", "F(x)"),
    "sf": ("upper tail", "right tail", "survival", "P(X>x)", "P(X>=x)", "P(X≥x)"),
    "pdf": ("density",),
    "ppf": ("quantile", "percentile"),
    "power": ("1-beta", "1-β"),
    "miss": ("beta", "β", "type II error"),
    "two_sided": ("two tailed", "Pr(>|t|)"),
}
_SYMBOLS = {
    "cdf": r"P(X\le x)",
    "sf": "P(X>x)",
    "pdf": "f(x)",
    "logcdf": r"\ln P(X\le x)",
    "logsf": r"\ln P(X>x)",
    "logpdf": r"\ln f(x)",
    "ppf": "x_q",
    "isf": "x_{1-q}",
    "power": r"1-\beta",
    "miss": r"\beta",
    "two_sided": "P(|X|>|x|)",
}
_ARGUMENTS = {"x", "q", "alpha", "target"}
_OF_T = tuple(
    FamilyQuantity(name, summary, latex=_SYMBOLS.get(name, ""), aliases=_HEADINGS.get(name, ()))
    for name, (_, summary) in _QUANTITIES.items()
)
_WITH_TESTS = tuple(x for x in _OF_T if x.name != "two_sided")
_WITHOUT_TESTS = tuple(x for x in _WITH_TESTS if "alpha" not in _QUANTITIES[x.name][0])


def check_target(target: Operand, alpha: Operand) -> None:
    """Refuse, by the names of the options, a power that no test has."""
    if probability(target, "target") < probability(alpha, "alpha"):
        raise UndefinedError("`target` is below `alpha`, which is the least power of a test")


class LawFamily(Family):
    """The functions of one law. Which of x, q, alpha and target are given sets the usual column."""

    quantities: ClassVar[Sequence[FamilyQuantity]] = _WITH_TESTS

    law: Callable[..., Law]
    inputs: ClassVar[Sequence[str]]
    """The law's parameters in its operations. A law that has `nc2` has further operations."""

    def value(self, quantity: str, point: Mapping[str, Any]) -> Real:
        return finite(self.extended_value(quantity, point))

    def extended_value(self, quantity: str, point: Mapping[str, Any]) -> Real | Infinity:
        self.chosen([quantity], point)
        law = self.law(**{k: point[k] for k in point.keys() - _ARGUMENTS - {"alternative"}})
        if quantity == "two_sided":
            return law.sf(size := max(point["x"], -point["x"])) + law.cdf(-size)
        if "alpha" not in point:
            (argument,) = (point[name] for name in _QUANTITIES[quantity][0])
            value: Real | Infinity = getattr(law, quantity.removeprefix("log"))(argument)
            if isinstance(value, Infinity) or not quantity.startswith("log"):
                return value
            return -INF if value.exact == 0 else log(value)
        test = point["alpha"], point.get("alternative")
        if quantity == "noncentrality":
            check_target(point["target"], point["alpha"])
            return distributions.noncentrality(law, point["target"], *test)
        if quantity == "critical":
            return critical_value(law, *test)
        power = distributions.power(law, *test)
        return power if quantity == "power" else 1 - power

    def signatures(self) -> Iterator[Signature]:
        variants = [(self.name, self.inputs, list(FUNCTIONS))]
        if _NC2 in self.parameters:
            variants.append((f"{self.name}_doubly", (*self.inputs, "nc2"), ["cdf", "sf"]))
        for prefix, inputs, names in variants:
            for name in names:
                argument, formula = FUNCTIONS[name]
                yield Signature(f"{prefix}_{name}", name, (*inputs, argument), formula, _CLAUSE)

    def check_names(self, names: Collection[str]) -> None:
        super().check_names(names)
        if not self._possible(names):
            tests = ", or `alpha` for a test" if self._possible(["alpha"]) else ""
            raise InputError(
                f"give one of `x` for a tail or a density, or `q` for a quantile{tests}"
            )
        if "alternative" in names and "alpha" not in names:
            raise InputError("`alternative` is for a test: give `alpha`")
        if len({"nc", "phi", "target"}.intersection(names)) > 1:
            raise InputError("give the noncentrality once, or else the `target` that it must meet")

    def chosen(self, quantities: Sequence[str], names: Collection[str]) -> Sequence[str]:
        possible = self._possible(names)
        for quantity in quantities:
            if quantity not in possible:
                needs = " and ".join(f"`{name}`" for name in sorted(_QUANTITIES[quantity][0]))
                hint = " (as a parameter, its name is nc)" * (quantity == "noncentrality")
                raise InputError(f"the quantity {quantity} takes just {needs}{hint}")
        return quantities or possible[:1]

    def likeliest(self, heading: str, point: Mapping[str, Any]) -> str | None:
        if re.fullmatch(r"p\.?val(ue)?s?|pr\(>.*\)", heading) and "x" in point:
            return "sf"
        if re.fullmatch("crit(ical)?(values?)?", heading):  # That of an upper tail, if by q.
            by_q = "q" in point and ("isf" if point["q"] < Fraction(1, 2) else "ppf")
            return by_q or ("critical" if self._possible(point)[0] == "power" else None)
        return None

    def rivals(self, point: Mapping[str, Any]) -> list[tuple[str, dict[str, str]]]:
        is_open = isinstance(self, StudentT) and "alpha" in point and "alternative" not in point
        settings: list[dict[str, str]] = [{}, *[{"alternative": "greater"}] * is_open]
        return [(name, setting) for setting in settings for name in self._possible(point)]

    def _possible(self, names: Collection[str]) -> list[str]:
        given = _ARGUMENTS.intersection(names)
        return [x.name for x in self.quantities if _QUANTITIES[x.name][0] == given]


class Chi2(LawFamily):
    name, caption = "chi2", r"The $\chi^2$ law"
    parameters = (_DF, _NC, *_POINTS, *_TEST)
    law, inputs = staticmethod(distributions.chi2), ("df", "nc")


class FisherF(LawFamily):
    name, caption = "f", "The $F$ law"
    parameters = (
        *_TEST,
        Parameter("dfn", "the numerator's df", r"\nu_1", parameter, aliases=["ν1", "df1"]),
        Parameter(
            "dfd",
            "the denominator's df, or inf",
            r"\nu_2",
            lambda text, _: distributions.f(1, text),
            aliases=["ν2", "df2"],
        ),
        _NC,
        Parameter(
            "phi", "√(nc/(dfn + 1)), as in power tables", r"\phi", _not_negative, (), "φ", True
        ),
        _NC2,
        *_POINTS,
    )
    inputs = ("dfn", "dfd", "nc")

    def law(self, **parameters: Any) -> Law:
        if "phi" in parameters:
            phi = _not_negative(parameters.pop("phi"), "phi")
            parameters["nc"] = phi**2 * (parameter(parameters["dfn"], "dfn") + 1)
            if parameters["nc"] > MAX_LAW_PARAMETER:
                raise WorkLimitError(f"phi²·(dfn + 1) is past the limit of {MAX_LAW_PARAMETER:,}")
        return distributions.f(**parameters)

    def signatures(self) -> Iterator[Signature]:
        yield from super().signatures()
        summary = "The power of the F test of level alpha"
        yield Signature("f_power", "power", (*self.inputs, "alpha"), summary, _CLAUSE)

    def check_names(self, names: Collection[str]) -> None:
        super().check_names(names)
        if "alpha" in names and "nc2" in names:
            raise InputError("a test takes no `nc2`")


class BetaLaw(LawFamily):
    name, caption, quantities = "beta", "The beta law", _WITHOUT_TESTS
    parameters = (
        Parameter("a", "the first shape", "a", parameter),
        Parameter("b", "the second shape", "b", parameter),
        *(_NC, _NC2, *_POINTS),
    )
    law, inputs = staticmethod(distributions.beta), ("a", "b", "nc")


class StudentT(LawFamily):
    name, caption, quantities = "t", "The $t$ law", _OF_T
    parameters = (
        _DF,
        _NC._replace(latex=r"\delta", check=_signed, aliases=["δ", "ncp"]),
        *_POINTS,
        *_TEST,
        Parameter(
            "alternative", "of a t test (default two-sided)", "", words=ALTERNATIVES, optional=True
        ),
    )
    law, inputs = staticmethod(distributions.t), ("df", "nc")


class AnyForm(LawFamily):
    name, caption, quantities = "form", "A quadratic form in normal variables", _WITHOUT_TESTS
    parameters = (
        Parameter("weights", "the weights of one quadratic form", "w", rational, is_list=True),
        _DF._replace(optional=True, is_list=True),
        _NC._replace(is_list=True, aliases=[*_NC.aliases, "noncentrality"]),
        Parameter("sd", "of a form's normal term", r"\sigma", _not_negative, (), "σ", True),
        *_POINTS,
    )
    inputs = ("weights", "df", "noncentrality", "sd")

    def law(self, **parameters: Any) -> Law:
        for name in parameters.keys() - {"sd"}:
            if isinstance(parameters[name], str):  # One number alone holds for every term.
                members = list_members(parameters[name])
                parameters[name] = members if len(members) > 1 else members[0]
        return distributions.QuadraticForm(noncentrality=parameters.pop("nc", 0), **parameters)


class Marcum(Family):
    name, caption = "marcum", "Marcum's $Q_m(a, b)$"
    parameters = (
        Parameter("m", "the order of Marcum's Q", "m", parameter),
        Parameter("a", "the size of the signal", "a", _not_negative),
        Parameter("b", "the threshold", "b", _not_negative),
    )
    quantities = (FamilyQuantity("marcum_q", latex="Q"), FamilyQuantity("marcum_p", latex="P"))

    def value(self, quantity: str, point: Mapping[str, Any]) -> Real:
        upper = distributions.marcum_q(**point)
        return upper if quantity == "marcum_q" else 1 - upper

    def signatures(self) -> Iterator[Signature]:
        yield Signature("marcum_q", "marcum_q", ("m", "a", "b"), "Marcum's Qₘ(a, b)", _CLAUSE)


FAMILIES = [Chi2(), FisherF(), BetaLaw(), StudentT(), AnyForm(), Marcum()]
