"""John's error, its bounds and the other functions of his setting."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from partition_ref.catalogue.family import Family, FamilyQuantity, Parameter, Signature
from partition_ref.errors import InputError
from partition_ref.exact.real import Real
from partition_ref.john import QUANTITIES, Setting, mean_error_probability
from partition_ref.john.setting import sample_size

_GREEK = {"rho": "ρ", "delta": "δ", "eta": "η", "zeta": "ζ"}
_ALIASES = {"probability": "P", "concavity_bound": "(4.5)", **_GREEK}
SETTING_INPUTS = ("p", "n1", "n2", "distance")
_OPERATIONS = {
    "error": ("probability", "2.17", "The probability of error for an x from the first population"),
    "concavity_bound": ("concavity_bound", "4.6", "The lower bound (4.6)"),
    "simple_bound": ("simple_bound", "4.7", "The lower bound (4.7)"),
    "rao_bound": ("rao_bound", "4.8", "The lower bound (4.8), with the factor 1/(2s+1)"),
    "scanned_rao_bound": ("scanned_rao_bound", "4.8", "The lower bound (4.8), without that factor"),
    "chernoff_bound": ("chernoff_bound", "2.17", "The upper bound min M(t) on (−1, 0]"),
}


def _in_a_setting(text: str, name: str) -> Setting:
    others = {"p": 1} if name.startswith("distance") else {"distance": 0}
    return Setting(n1=1, n2=1, **others, **{name: text})


def _prior(text: str, name: str) -> Real:
    return mean_error_probability(Setting(1, 1, 1, distance=0), prior=text)


class John(Family):
    name = command = "john"
    parameters = (
        Parameter("p", "the dimension", "p", _in_a_setting),
        Parameter(
            "n", "both sizes at once; a size may be inf", "N", sample_size, stands_for=("n1", "n2")
        ),
        Parameter("n1", "the size of the sample from x's own population", "N_1", sample_size),
        Parameter("n2", "the size of the other sample", "N_2", sample_size),
        Parameter("distance", "the Mahalanobis distance", r"\Delta", _in_a_setting, aliases=["Δ"]),
        Parameter("distance_squared", "its square", r"\Delta^2", _in_a_setting, aliases=["Δ²"]),
        Parameter("prior", "the chance of population 1", "", _prior, optional=True),
    )
    quantities = tuple(
        FamilyQuantity(
            name,
            entry.summary,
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

    def signatures(self) -> Iterator[Signature]:
        for name, (quantity, clause, summary) in _OPERATIONS.items():
            yield Signature(f"john_{name}", quantity, SETTING_INPUTS, summary, f"john:{clause}")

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


FAMILIES = [John()]
