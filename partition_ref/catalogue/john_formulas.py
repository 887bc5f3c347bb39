"""John's formulas that take an index s or an angle t as well as the setting."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from partition_ref import john
from partition_ref.catalogue.family import FamilyQuantity, Parameter, UndefinedError
from partition_ref.errors import InputError, shown
from partition_ref.exact.functions import pi
from partition_ref.exact.numbers import rational
from partition_ref.exact.real import Real
from partition_ref.john.definitions import checked_angle, checked_index


def _from_degrees(value: Any, name: str = "degrees") -> Real:
    if not 0 <= (degrees := rational(value, name)) <= 180:
        raise InputError(f"{name} is {shown(value)}, but must be from 0 to 180", "out-of-range")
    return pi() * (degrees / 180)


PARAMETERS = (
    Parameter("s", "the index of hₛ or of a term", "s", checked_index, optional=True),
    Parameter("t", "an angle from 0 to π", "t", lambda text, _: checked_angle(text), optional=True),
    Parameter("t_degrees", "that angle in degrees", r"t^\circ", _from_degrees, optional=True),
)


class Formula(NamedTuple):
    """A quantity, the letter of its argument, and its function of that argument and the setting."""

    quantity: FamilyQuantity
    letter: str
    function: Callable[[Any, john.Setting], Real]

    def value(self, point: Mapping[str, Any], setting: john.Setting) -> Real:
        if self.letter == "s":
            argument: int | Real = checked_index(point["s"])
        else:
            argument = (
                checked_angle(point["t"]) if "t" in point else _from_degrees(point["t_degrees"])
            )
        try:
            return self.function(argument, setting)
        except InputError as error:  # Such as hₛ at p = 1, or (4.2) at an even s.
            raise UndefinedError(str(error)) if error.code == "out-of-range" else error from None


def _of_series(method: str, summary: str, latex: str, odd_only: bool) -> Formula:
    quantity = FamilyQuantity(
        f"odd_{method}" if odd_only else method,
        summary.format("(4.9)" if odd_only else "(3.5)"),
        "up" if method == "tail_bound" else None,
        latex + "'" * odd_only,
    )
    return Formula(
        quantity, "s", lambda s, setting: getattr(john.Series(setting, odd_only), method)(s)
    )


SERIES_PARTS = {
    "term": ("term s of {}", "T_s"),
    "partial_sum": ("the sum of {} before term s", "S_s"),
    "remainder": ("the sum of {} from term s on", "R_s"),
    "tail_bound": ("a bound on the size of that remainder of {}", "B_s"),
}
_ALL = (
    Formula(
        FamilyQuantity("h", "the integral hₛ(ζ)", None, r"h_s(\zeta)", ["(3.8)", "(3.6)"]),
        "s",
        john.h,
    ),
    Formula(
        FamilyQuantity("h_lower_bound", "a lower bound on hₛ", "down", r"\text{(4.2)}", ["(4.2)"]),
        "s",
        john.h_lower_bound,
    ),
    Formula(
        FamilyQuantity("mean_cosine", "the mean of cos t", None, "a(s)", ["(4.3)"]),
        "s",
        lambda s, setting: john.mean_cosine(s, setting.p),
    ),
    Formula(
        FamilyQuantity("angle_density", "the density of t", None, r"\varphi(t)", ["(3.4)"]),
        "t",
        john.angle_density,
    ),
    Formula(
        FamilyQuantity(
            "conditional_error", "the error at the angle t", None, r"\Phi(-\zeta\cos t)", ["(2.22)"]
        ),
        "t",
        john.conditional_error,
    ),
    *(
        _of_series(name, *texts, odd)
        for odd in (False, True)
        for name, texts in SERIES_PARTS.items()
    ),
)
FORMULAS = {formula.quantity.name: formula for formula in _ALL}
