"""What every rule has: its parameters, their defaults, and a choice at each node."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from math import isqrt
from typing import Any, ClassVar

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import Number, integer, number_text, rational
from partition_ref.gordon_olshen.cuts.cases import quantile_level
from partition_ref.gordon_olshen.rules.growing import Choice, GrowingNode, Parameters
from partition_ref.gordon_olshen.scores.criterion import RULE_CRITERIA, TwoClassCriterion
from partition_ref.limits import MAX_COUNT, MAX_EXPONENT_DENOMINATOR


@dataclass(frozen=True, kw_only=True)
class Rule(ABC):
    """A way to refine a partition. A parameter left as None gets its default for the sample.

    A box with at least `k` points is cut; by default k is the least integer from 2 up that is
    at least n to the power `exponent` (4.01b). Steps are labelled as `p`-quantile cuts.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    n_is_per_class: ClassVar[bool] = False
    """Section 1 has n points of each class; Section 4 has n in all."""

    k: int | None = None
    p: Number | None = None
    exponent: Number = Fraction(5, 8)

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name in _CHECKS and not (value is None is field.default):
                object.__setattr__(self, field.name, _CHECKS[field.name](value))

    @abstractmethod
    def choices(self, node: GrowingNode) -> Iterator[Choice]:
        """The steps allowed at a node that is not final, the canonical first. None make a leaf."""

    @property
    def settings(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def split_criterion(self) -> TwoClassCriterion | None:
        """What it chooses its own cuts by, if it looks at the labels at all."""
        return RULE_CRITERIA.get(self.settings.get("criterion", ""))

    @property
    def uses_subsides(self) -> bool:
        return False

    def parameters(self, size: int, dimension: int) -> Parameters:
        """The numbers that this rule uses on a sample of `size` points."""
        least_p = 1 - Fraction(1, 4 * dimension) if self.uses_subsides else Fraction(1, 2)
        defaults = Parameters(
            k=_least_k(size // 2 if self.n_is_per_class else size, rational(self.exponent)),
            p=max(Fraction(9, 10), least_p),
            m=2 * dimension,
            v=Fraction(1, 40 * (isqrt(size.bit_length() - 1) + 1)),
        )
        given = {name: x for name, x in self.settings.items() if name in defaults._fields}
        chosen = defaults._replace(**{name: x for name, x in given.items() if x is not None})
        if chosen.p < least_p:
            raise InputError(
                f"p is {number_text(chosen.p)}, but in {dimension} dimensions Lemma (4.05) needs "
                f"p >= 1 - 1/(4d) = {number_text(least_p)}",
                "out-of-range",
            )
        return chosen

    def filled(self, parameters: Parameters) -> Rule:
        """This rule with no parameter left to a default."""
        own = {name: x for name, x in parameters._asdict().items() if name in self.settings}
        return replace(self, **own)


def as_rule(value: object) -> Rule:
    if not isinstance(value, Rule):
        raise InputTypeError(f"rule is {shown(value)}, but must be a rule such as Rule1()")
    return value


def _least_k(n: int, exponent: Fraction) -> int:
    power = n**exponent.numerator
    return max(2, bisect_left(range(n + 1), power, key=lambda k: k**exponent.denominator))


def _share(value: Number, name: str) -> Fraction:
    share = rational(value, name)
    if not 0 < share <= 1:
        raise InputError(f"{name} is {shown(value)}, but needs 0 < {name} <= 1", "out-of-range")
    return share


def _exponent(value: Number) -> Fraction:
    exponent = _share(value, "exponent")
    if exponent.denominator > MAX_EXPONENT_DENOMINATOR:
        raise InputError(
            f"exponent is {shown(value)}, but its denominator must be at most "
            f'{MAX_EXPONENT_DENOMINATOR:,}: write it as text, such as "0.6"',
            "past-limit",
        )
    return exponent


def _one_of(name: str, *allowed: object) -> Callable[[object], object]:
    def check(value: object) -> object:
        if value not in allowed:
            raise InputError(f"{name} is {shown(value)}, but must be one of {allowed}")
        return allowed[allowed.index(value)]

    return check


_CHECKS: dict[str, Callable[[Any], object]] = {
    "k": lambda k: integer(k, "k", least=2, most=MAX_COUNT),
    "m": lambda m: integer(m, "m", least=0, most=MAX_COUNT),
    "p": quantile_level,
    "v": lambda v: _share(v, "v"),
    "exponent": _exponent,
    "criterion": _one_of("criterion", *RULE_CRITERIA),
    "q2": _one_of("q2", False, True),
}
