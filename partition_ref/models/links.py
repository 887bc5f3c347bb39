"""Link functions, from a model's raw outputs to its predictions. Chapter 19 derives the bounds."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias, get_args

from partition_ref.exact.functions import exp
from partition_ref.exact.real import Real

LinkName: TypeAlias = Literal[
    "identity", "logistic", "softmax", "exp", "signed square", "step", "sorted"
]
LINKS: tuple[LinkName, ...] = get_args(LinkName)

_BEYOND_DOUBLES = Fraction(800)  # Beyond ±800, exp overflows or underflows in a double.
_LINK_ROUNDINGS = 16  # We assume that a library's link loses at most this many unit roundoffs.
_LEAST_NORMAL = Fraction(1, 2**126)  # A smaller prediction may underflow in a float32.


class Link(NamedTuple):
    """The function `name`, applied to `slope` times the raw outputs."""

    name: LinkName = "identity"
    slope: Fraction = Fraction(1)

    def __str__(self) -> str:
        return self.name if self.slope == 1 else f"{self.name} of {float(self.slope)} times"

    def of(self, raw: Sequence[Fraction]) -> list[Real]:
        scores = [self.slope * x for x in raw]
        match self.name:
            case "identity":
                return list(map(Real, scores))
            case "logistic":
                return [1 / (1 + _exp(-x)) for x in scores]
            case "softmax":
                top = max(scores)
                powers = [_exp(x - top) for x in scores]
                total = sum(powers, Real(0))
                return [power / total for power in powers]
            case "exp":
                return list(map(_exp, scores))
            case "signed square":
                return [Real(x * abs(x)) for x in scores]
            case "step":
                return [Real(int(x > 0)) for x in scores]
            case "sorted":
                return list(map(Real, sorted(scores)))

    def allowances(
        self, raw: Sequence[Fraction], errors: Sequence[Fraction], roundoff: Fraction
    ) -> list[Real]:
        """How far each of a library's predictions can be from `of(raw)`.

        `errors` bounds the error of each raw output, and `roundoff` is the unit roundoff of the
        library's format.
        """
        in_link = _LINK_ROUNDINGS * roundoff
        pairs = [(abs(self.slope * x), self.slope * e) for x, e in zip(raw, errors, strict=True)]
        match self.name:
            case "identity":
                return [Real(e) for _, e in pairs]
            case "logistic":
                return [Real(e / 4 + in_link) for _, e in pairs]
            case "softmax":
                return [Real(self.slope * max(errors) / 2 + in_link + len(raw) * roundoff)] * len(
                    raw
                )
            case "exp":
                growths = (_exp(e) * (1 + in_link) - 1 for _, e in pairs)
                return [y * g + _LEAST_NORMAL for y, g in zip(self.of(raw), growths, strict=True)]
            case "signed square":
                return [Real((x + e) ** 2 * (1 + in_link) - x**2 + _LEAST_NORMAL) for x, e in pairs]
            case "step":
                return [Real(int(x <= e)) for x, e in pairs]
            case "sorted":
                return [Real(self.slope * max(errors))] * len(raw)


def _exp(x: Fraction) -> Real:
    return exp(max(-_BEYOND_DOUBLES, min(x, _BEYOND_DOUBLES)))
