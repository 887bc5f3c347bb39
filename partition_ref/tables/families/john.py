"""John's error, its bounds and the other functions of his setting."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

from partition_ref.errors import InputError
from partition_ref.exact.real import Real
from partition_ref.john import QUANTITIES, Setting, mean_error_probability
from partition_ref.john.setting import sample_size
from partition_ref.tables.family import Family, Parameter, TableQuantity

_GREEK = {"rho": "ρ", "delta": "δ", "eta": "η", "zeta": "ζ"}
_ALIASES = {"probability": "P", "concavity_bound": "(4.5)", **_GREEK}


def _in_a_setting(text: str, name: str) -> Setting:
    others = {"p": 1} if name.startswith("distance") else {"distance": 0}
    return Setting(n1=1, n2=1, **others, **{name: text})


def _prior(text: str, name: str) -> Real:
    return mean_error_probability(Setting(1, 1, 1, distance=0), prior=text)


class John(Family):
    name = "john"
    parameters = (
        Parameter("p", "the dimension", "p", _in_a_setting),
        Parameter("n", "both sizes at once, or inf", "N", sample_size, stands_for=("n1", "n2")),
        Parameter("n1", "the size of the sample from x's own population", "N_1", sample_size),
        Parameter("n2", "the size of the other sample", "N_2", sample_size),
        Parameter("distance", "the Mahalanobis distance", r"\Delta", _in_a_setting, aliases=["Δ"]),
        Parameter("distance_squared", "its square", r"\Delta^2", _in_a_setting, aliases=["Δ²"]),
        Parameter("prior", "the chance of population 1", "", _prior, optional=True),
    )
    quantities = tuple(
        TableQuantity(
            name,
            entry.outward,
            f"\\{name}" if name in _GREEK else "",
            tuple(filter(None, [entry.clause and f"({entry.clause})", _ALIASES.get(name)])),
        )
        for name, entry in QUANTITIES.items()
    )
    groups: ClassVar = {
        "bounds": (
            *("scanned_rao_bound", "rao_bound", "simple_bound", "concavity_bound"),
            *("probability", "half_bound", "chernoff_bound"),
        )
    }

    def value(self, quantity: str, point: Mapping[str, Any]) -> Real:
        entry, setting = QUANTITIES[quantity], dict(point)
        prior = {"prior": setting.pop("prior")} if "prior" in setting else {}
        return entry.function(Setting(**setting), **(prior if entry.takes_prior else {}))

    def check_names(self, names: Collection[str]) -> None:
        if "p" not in names:
            raise InputError("give `p`, the dimension")
        if {"n", "n1", "n2"}.intersection(names) not in ({"n"}, {"n1", "n2"}):
            raise InputError("give both `n1` and `n2`, or else `n` alone")
        if ("distance" in names) == ("distance_squared" in names):
            raise InputError("give either `distance` or `distance_squared`, and not both")

    def chosen(self, quantities: Sequence[str], names: Collection[str]) -> Sequence[str]:
        if "prior" not in names:
            return super().chosen(quantities, names)
        takers = [name for name, entry in QUANTITIES.items() if entry.takes_prior]
        if quantities and set(takers).isdisjoint(quantities):
            raise InputError(f"`prior` is for the quantities {' and '.join(takers)}")
        return quantities or ["mean_probability"]

    def revision(self, quantities: Collection[str], names: Collection[str]) -> str | None:
        # A journal without this mark holds the Bayes error for equal priors, whatever the prior.
        return "john 2" if "prior" in names and "bayes_error" in quantities else None
