"""Every named function of a setting, for the commands, the tables and the oracle."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from operator import attrgetter
from types import MappingProxyType

from partition_ref.errors import InputError, shown
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import Rounding
from partition_ref.john import bounds, probability, series
from partition_ref.john.bounds import chernoff_bound
from partition_ref.john.setting import Setting


@dataclass(frozen=True)
class Quantity:
    """A function of a setting. `outward` is "down" for a lower bound and "up" for an upper one.

    If `takes_prior`, the function also accepts `prior=`, the chance of the first population.

    >>> from partition_ref.john import Setting, quantity
    >>> quantity("4.7").decimal(Setting(p=2, n1=10, n2=10, distance=2), places=6)
    Decimal('0.164559')
    """

    name: str
    clause: str | None  # None for what is not in the paper.
    summary: str
    function: Callable[..., Real]
    outward: Rounding | None = None
    takes_prior: bool = False

    def decimal(
        self,
        setting: Setting,
        digits: int | None = None,
        *,
        places: int | None = None,
        rounding: Rounding = "nearest",
    ) -> Decimal:
        """The value, rounded. A bound is always rounded outward, so that it stays a bound."""
        return self.function(setting).decimal(
            digits, places=places, rounding=self.outward or rounding
        )


_ALL = (
    Quantity("probability", "2.17", "the error for an x from P₁", probability.error_probability),
    Quantity(
        "reverse_probability",
        "2.1",
        "the error for an x from P₂",
        probability.reverse_error_probability,
    ),
    Quantity(
        "mean_probability",
        None,
        "the mean of the two errors",
        probability.mean_error_probability,
        takes_prior=True,
    ),
    Quantity("series", "3.5", "the error by John's series", series.series_probability),
    Quantity("odd_series", "4.9", "the error by its odd terms", series.odd_series_probability),
    Quantity("concavity_bound", "4.6", "a lower bound", bounds.concavity_bound, "down"),
    Quantity("simple_bound", "4.7", "a weaker lower bound", bounds.simple_bound, "down"),
    Quantity("rao_bound", "4.8", "Rao's lower bound", bounds.rao_bound, "down"),
    Quantity(
        "scanned_rao_bound", "4.8", "Rao's bound without 1/(2s+1)", bounds.scanned_rao_bound, "down"
    ),
    Quantity("half_bound", "4.6", "John's upper bound, ½", bounds.half_bound, "up"),
    Quantity("chernoff_bound", None, "Chernoff's upper bound", chernoff_bound, "up"),
    Quantity(
        "bayes_error",
        None,
        "the least mean error of any rule",
        probability.bayes_error,
        takes_prior=True,
    ),
    Quantity("rho", "2.8", "ρ", attrgetter("rho")),
    Quantity("delta", "2.14", "δ", attrgetter("delta")),
    Quantity("eta", "2.18", "η", attrgetter("eta")),
    Quantity("zeta", "2.19", "ζ", attrgetter("zeta")),
)
QUANTITIES: Mapping[str, Quantity] = MappingProxyType({entry.name: entry for entry in _ALL})


def quantity(name: str) -> Quantity:
    """The quantity with this name, or the first with this clause.

    >>> from partition_ref.john import quantity
    >>> quantity("(4.7)").name
    'simple_bound'
    """
    key = str(name).strip().strip("()").replace("-", "_").lower()
    for entry in _ALL:
        if ("4.6" if key == "4.5" else key) in (entry.name, entry.clause):
            return entry
    raise InputError(
        f"there is no quantity {shown(name)}; choose from {', '.join(QUANTITIES)}",
        "unknown-quantity",
    )
