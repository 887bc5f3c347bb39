"""The gamma function, and the regularised incomplete gamma and beta functions."""

from collections.abc import Iterator, Mapping
from typing import Any

from partition_ref import distributions
from partition_ref.catalogue.family import Family, FamilyQuantity, Parameter, Signature
from partition_ref.catalogue.laws import CLAUSE, BetaLaw
from partition_ref.distributions.law import parameter, positive
from partition_ref.exact import functions
from partition_ref.exact.real import Real

_ARGUMENT = Parameter("x", "the argument", "x")


class _Special(Family):
    """Each quantity is the function of that name in `module`, and an operation of that name."""

    module: Any = distributions

    def value(self, quantity: str, point: Mapping[str, Any]) -> Real:
        found: Real = getattr(self.module, quantity)(**point)
        return found

    def signatures(self) -> Iterator[Signature]:
        for x in super().signatures():
            yield x._replace(
                name=x.quantity, summary=x.summary.replace("the", "The", 1), clause=CLAUSE
            )


class GammaFunction(_Special):
    name, caption, module = "gamma_function", "Euler's gamma function", functions
    parameters = (_ARGUMENT._replace(check=positive),)
    quantities = (
        FamilyQuantity("gamma", "the gamma function", latex=r"\Gamma(x)"),
        FamilyQuantity("log_gamma", "the logarithm of the gamma function", latex=r"\ln\Gamma(x)"),
    )


class IncompleteGamma(_Special):
    name, caption = "gammainc", "The regularised incomplete gamma function"
    parameters = (Parameter("a", "the shape", "a", parameter), _ARGUMENT)
    quantities = (
        FamilyQuantity("gammainc", "the lower tail of a gamma law", latex="P(a,x)"),
        FamilyQuantity("gammaincc", "the upper tail of a gamma law", latex="Q(a,x)"),
    )


class IncompleteBeta(_Special):
    name, caption = "betainc", "The regularised incomplete beta function"
    parameters = (*map(BetaLaw().parameter, "ab"), _ARGUMENT)
    quantities = (
        FamilyQuantity("betainc", "the lower tail of a beta law", latex="I_x(a,b)"),
        FamilyQuantity("betaincc", "the upper tail of a beta law", latex="1-I_x(a,b)"),
    )


FAMILIES = [GammaFunction(), IncompleteGamma(), IncompleteBeta()]
