"""The laws, quadratic forms and Marcum's Q, with the power of their tests."""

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
    marking_refusals,
)
from partition_ref.distributions.constructors import degrees_or_zero
from partition_ref.distributions.law import Law, degrees, finite, parameter, positive, probability
from partition_ref.distributions.planning import ALTERNATIVES, critical_value
from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.numbers import INF, End, Infinity, extended, rational
from partition_ref.exact.real import Operand, Real
from partition_ref.limits import MAX_LAW_PARAMETER


def not_negative(text: str, name: str) -> Real:
    return parameter(text, name, zero=True)


def signed(text: str, name: str) -> Real:
    return parameter(text, name, signed=True)


def _level(text: str, name: str) -> Real:
    return probability(text, name, ends=True)


def one_or_many(value: Any) -> Any:
    """A parameter's value, with the text of a list as its numbers. One number stays one."""
    members = list_members(value) if isinstance(value, str) else [value]
    return members if len(members) > 1 else members[0]


_DF = Parameter("df", "the degrees of freedom", r"\nu", parameter, aliases=["ν"])
_NC = Parameter("nc", "the noncentrality", r"\lambda", not_negative, (), ["λ", "ncp"], True)
_NC2 = Parameter(
    "nc2", "the denominator's noncentrality", r"\lambda_2", not_negative, optional=True
)
_POINTS = (
    Parameter("x", "the point, for cdf, sf and pdf", "x", optional=True),
    Parameter("q", "the probability, for ppf and isf", "q", _level, optional=True),
)
_TEST = (
    Parameter("alpha", "the level of a test", r"\alpha", probability, (), ["α"], True),
    Parameter("target", "the power that the test must have", "", probability, optional=True),
)
_LEVEL = Parameter("level", "the confidence level of an interval", "", probability, optional=True)
CLAUSE = "note:16"
FUNCTIONS = {
    "cdf": ("x", "Pr(X ≤ x)"),
    "sf": ("x", "Pr(X > x)"),
    "pdf": ("x", "The density"),
    "ppf": ("q", "The x with Pr(X ≤ x) = q"),
    "isf": ("q", "The x with Pr(X > x) = q"),
    "logcdf": ("x", "The natural logarithm of Pr(X ≤ x)"),
    "logsf": ("x", "The natural logarithm of Pr(X > x)"),
    "logpdf": ("x", "The natural logarithm of the density"),
}
"""The functions that every law has, each with its argument and its meaning."""
MOMENTS, INTERVAL = ("mean", "var"), ("nc_lower", "nc_upper")
# Each quantity: the parameters that it takes besides the law's, and its words in a caption.
_QUANTITIES: dict[str, tuple[set[str], str]] = {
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
    "mean": (set(), "the mean"),
    "var": (set(), "the variance"),
    "nc_lower": ({"x", "level"}, "the lower confidence limit for the noncentrality"),
    "nc_upper": ({"x", "level"}, "the upper confidence limit for the noncentrality"),
}
_HEADINGS = {
    "cdf": ("lower tail", "left tail", "cumulative", "P(X<=x)", "P(X≤x)", "P(X<x)", "F(x)"),
    "sf": ("upper tail", "right tail", "survival", "P(X>x)", "P(X>=x)", "P(X≥x)"),
    "pdf": ("density",),
    "var": ("variance",),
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
_ARGUMENTS = {"x", "q", "alpha", "target", "level"}
_OF_T = tuple(
    FamilyQuantity(name, summary, latex=_SYMBOLS.get(name, ""), aliases=_HEADINGS.get(name, ()))
    for name, (_, summary) in _QUANTITIES.items()
)
_WITH_TESTS = tuple(x for x in _OF_T if x.name != "two_sided")
_WITHOUT_TESTS = tuple(x for x in _WITH_TESTS if "alpha" not in _QUANTITIES[x.name][0])
_PLAIN = tuple(x for x in _WITHOUT_TESTS if x.name not in INTERVAL)


def check_target(target: Operand, alpha: Operand) -> None:
    """Refuse, by the names of the options, a power that no test has."""
    if probability(target, "target") < probability(alpha, "alpha"):
        raise UndefinedError("`target` is below `alpha`, which is the least power of a test")


class LawFamily(Family):
    """The functions of one law. Which of its arguments are given sets the usual column."""

    quantities: ClassVar[Sequence[FamilyQuantity]] = _WITH_TESTS

    law: Callable[..., Law]
    inputs: ClassVar[Sequence[str]]
    """The law's parameters in its operations. A law that has `nc2` has further operations."""

    def value(self, quantity: str, point: Mapping[str, Any]) -> Real:
        return finite(self.extended_value(quantity, point))

    def extended_value(self, quantity: str, point: Mapping[str, Any]) -> Real | Infinity:
        self.chosen([quantity], point)
        law = self.law(**{k: point[k] for k in point.keys() - _ARGUMENTS - {"alternative"}})
        if quantity in FUNCTIONS:
            value: Real | Infinity = getattr(law, quantity)(point[FUNCTIONS[quantity][0]])
            return value
        with marking_refusals():
            return self._derived(law, quantity, point)

    def _derived(self, law: Law, quantity: str, point: Mapping[str, Any]) -> Real | Infinity:
        if quantity in MOMENTS:
            return law.mean() if quantity == "mean" else law.var()
        if quantity == "two_sided":
            size: End = max(point["x"], -point["x"])
            return law.sf(size) + law.cdf(-size)
        if quantity in INTERVAL:
            ends = distributions.noncentrality_interval(law, point["x"], point["level"])
            return ends[INTERVAL.index(quantity)]
        test = point["alpha"], point.get("alternative")
        if quantity == "noncentrality":
            check_target(point["target"], point["alpha"])
            return distributions.noncentrality(law, point["target"], *test)
        if quantity == "critical":
            return critical_value(law, *test)
        power = distributions.power(law, *test)
        return power if quantity == "power" else 1 - power

    def signatures(self) -> Iterator[Signature]:
        for name, (argument, formula) in FUNCTIONS.items():
            yield Signature(f"{self.name}_{name}", name, (*self.inputs, argument), formula, CLAUSE)
        for name in ("cdf", "sf") * (_NC2 in self.parameters):
            inputs = (*self.inputs, "nc2", "x")
            yield Signature(f"{self.name}_doubly_{name}", name, inputs, FUNCTIONS[name][1], CLAUSE)
        for name, summary, *_ in self.quantities:
            if name in (*MOMENTS, *INTERVAL):
                inputs = (*self.inputs[:-1], "level", "x") if name in INTERVAL else (*self.inputs,)
                yield Signature(f"{self.name}_{name}", name, inputs, summary.capitalize(), CLAUSE)

    def check_names(self, names: Collection[str]) -> None:
        super().check_names(names)
        if _ARGUMENTS.intersection(names) and not self._possible(names):
            raise self._no_argument()
        if "level" in names and {"nc", "phi", "nc2"}.intersection(names):
            raise InputError("an interval is for the noncentrality, so give none with `level`")
        if "alternative" in names and "alpha" not in names:
            raise InputError("`alternative` is for a test: give `alpha`")
        if len({"nc", "phi", "target"}.intersection(names)) > 1:
            raise InputError("give the noncentrality once, or else the `target` that it must meet")

    def chosen(self, quantities: Sequence[str], names: Collection[str]) -> Sequence[str]:
        possible = self._possible(names)
        for quantity in quantities:
            if quantity not in (*possible, *MOMENTS):
                needs = " and ".join(f"`{name}`" for name in sorted(_QUANTITIES[quantity][0]))
                hint = " (as a parameter, its name is nc)" * (quantity == "noncentrality")
                raise InputError(f"the quantity {quantity} takes just {needs}{hint}")
        if not (quantities or _ARGUMENTS.intersection(names)):
            raise self._no_argument()
        return quantities or possible[: 2 if "level" in names else 1]

    def likeliest(self, heading: str, point: Mapping[str, Any]) -> str | None:
        if re.fullmatch(r"p\.?val(ue)?s?|pr\(>.*\)", heading) and "x" in point:
            return "sf"
        if re.fullmatch("crit(ical)?(values?)?", heading):  # That of an upper tail, if by q.
            by_q = "q" in point and ("isf" if point["q"] < Fraction(1, 2) else "ppf")
            return by_q or ("critical" if "power" in self._possible(point) else None)
        return None

    def rivals(self, point: Mapping[str, Any]) -> list[tuple[str, dict[str, str]]]:
        is_open = isinstance(self, StudentT) and "alpha" in point and "alternative" not in point
        settings: list[dict[str, str]] = [{}, *[{"alternative": "greater"}] * is_open]
        return [(name, setting) for setting in settings for name in self._possible(point)]

    def _no_argument(self) -> InputError:
        tests = ", or `alpha` for a test" if self._possible(["alpha"]) else ""
        return InputError(f"give one of `x` for a tail or a density, or `q` for a quantile{tests}")

    def _possible(self, names: Collection[str]) -> list[str]:
        given = _ARGUMENTS.intersection(names)
        return [x.name for x in self.quantities if _QUANTITIES[x.name][0] == given]


class Chi2(LawFamily):
    name, caption = "chi2", r"The $\chi^2$ law"
    parameters = (_DF._replace(check=degrees_or_zero), _NC, *_POINTS, *_TEST, _LEVEL)
    law, inputs = staticmethod(distributions.chi2), ("df", "nc")

    def signatures(self) -> Iterator[Signature]:
        yield from super().signatures()
        for name in "cdf", "sf":
            summary = f"{FUNCTIONS[name][1]}, with df = 0"
            yield Signature(f"chi2_zero_{name}", name, ("nc", "x"), summary, CLAUSE, {"df": "0"})


class FisherF(LawFamily):
    name, caption = "f", "The $F$ law"
    parameters = (
        *_TEST,
        Parameter("dfn", "the numerator's df", r"\nu_1", degrees, aliases=["ν1", "df1"]),
        Parameter("dfd", "the denominator's df", r"\nu_2", degrees, aliases=["ν2", "df2"]),
        _NC,
        Parameter(
            "phi", "√(nc/(dfn + 1)), as in power tables", r"\phi", not_negative, (), "φ", True
        ),
        _NC2,
        *_POINTS,
        _LEVEL,
    )
    inputs = ("dfn", "dfd", "nc")

    def law(self, **parameters: Any) -> Law:
        if "phi" in parameters:
            if extended(parameters["dfn"], "dfn") == INF:
                raise UndefinedError("`phi` gives no noncentrality when `dfn` is infinite")
            phi = not_negative(parameters.pop("phi"), "phi")
            parameters["nc"] = phi**2 * (parameter(parameters["dfn"], "dfn") + 1)
            if parameters["nc"] > MAX_LAW_PARAMETER:
                raise WorkLimitError(f"phi²·(dfn + 1) is past the limit of {MAX_LAW_PARAMETER:,}")
        return distributions.f(**parameters)

    def signatures(self) -> Iterator[Signature]:
        yield from super().signatures()
        summary = "The power of the F test of level alpha"
        yield Signature("f_power", "power", (*self.inputs, "alpha"), summary, CLAUSE)

    def check_names(self, names: Collection[str]) -> None:
        super().check_names(names)
        if "alpha" in names and "nc2" in names:
            raise InputError("a test takes no `nc2`")


class BetaLaw(LawFamily):
    name, caption, quantities = "beta", "The beta law", _WITHOUT_TESTS
    parameters = (
        Parameter("a", "the first shape", "a", parameter),
        Parameter("b", "the second shape", "b", parameter),
        *(_NC, _NC2, *_POINTS, _LEVEL),
    )
    law, inputs = staticmethod(distributions.beta), ("a", "b", "nc")


class StudentT(LawFamily):
    name, caption, quantities = "t", "The $t$ law", _OF_T
    parameters = (
        _DF._replace(check=degrees),
        _NC._replace(latex=r"\delta", check=signed, aliases=["δ", "ncp"]),
        *_POINTS,
        *_TEST,
        Parameter(
            "alternative", "of a t test (default two-sided)", "", words=ALTERNATIVES, optional=True
        ),
        _LEVEL,
    )
    law, inputs = staticmethod(distributions.t), ("df", "nc")


class NormalLaw(LawFamily):
    name, caption = "normal", "The normal law"
    quantities = tuple(x for x in _PLAIN if x.name not in MOMENTS)  # They are its parameters.
    parameters = (
        Parameter("mean", "of a normal law (default 0)", r"\mu", rational, (), "μ", True),
        Parameter("sd", "the standard deviation (default 1)", r"\sigma", positive, (), "σ", True),
        *_POINTS,
    )
    law, inputs = staticmethod(distributions.normal), ("mean", "sd")


class GammaLaw(LawFamily):
    name, caption, quantities = "gamma", "The gamma law", _PLAIN
    parameters = (
        Parameter("shape", "of a gamma law", "k", parameter),
        Parameter("scale", "of a gamma law (default 1)", r"\theta", positive, (), "θ", True),
        *_POINTS,
    )
    law, inputs = staticmethod(distributions.gamma), ("shape", "scale")


class AnyForm(LawFamily):
    name, caption, quantities = "form", "A quadratic form in normal variables", _PLAIN
    parameters = (
        Parameter("weights", "the weights of one quadratic form", "w", rational, is_list=True),
        _DF._replace(optional=True, is_list=True),
        _NC._replace(is_list=True, aliases=[*_NC.aliases, "noncentrality"]),
        Parameter("sd", "of a form's normal term", r"\sigma", not_negative, (), "σ", True),
        *_POINTS,
    )
    inputs = ("weights", "df", "noncentrality", "sd")

    def law(self, **parameters: Any) -> Law:
        return distributions.QuadraticForm(**{k: one_or_many(x) for k, x in parameters.items()})


class Marcum(Family):
    name, caption = "marcum", "Marcum's $Q_m(a, b)$"
    parameters = (
        Parameter("m", "the order of Marcum's Q", "m", parameter),
        Parameter("a", "the size of the signal", "a", not_negative),
        Parameter("b", "the threshold", "b", not_negative),
    )
    quantities = (FamilyQuantity("marcum_q", latex="Q"), FamilyQuantity("marcum_p", latex="P"))

    def value(self, quantity: str, point: Mapping[str, Any]) -> Real:
        upper = distributions.marcum_q(**point)
        return upper if quantity == "marcum_q" else 1 - upper

    def signatures(self) -> Iterator[Signature]:
        yield Signature("marcum_q", "marcum_q", ("m", "a", "b"), "Marcum's Qₘ(a, b)", CLAUSE)


FAMILIES = [Chi2(), FisherF(), BetaLaw(), StudentT(), NormalLaw(), GammaLaw(), AnyForm(), Marcum()]
