"""John's error, its bounds and the other functions of his setting."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from partition_ref.catalogue.family import Family, FamilyQuantity, Parameter, Signature
from partition_ref.catalogue.john_formulas import FORMULAS, PARAMETERS, SERIES_PARTS
from partition_ref.errors import InputError
from partition_ref.exact.real import Real
from partition_ref.john import QUANTITIES, Setting, mean_error_probability
from partition_ref.john.setting import sample_size

_GREEK = {"rho": "ρ", "delta": "δ", "eta": "η", "zeta": "ζ"}
# A formula that the paper gives no letter is headed by its number.
_SYMBOLS = {
    "probability": "P",
    "reverse_probability": "P'",
    "mean_probability": r"\bar P",
    "series": r"\text{(3.5)}",
    "odd_series": r"\text{(4.9)}",
    "concavity_bound": r"\text{(4.6)}",
    "simple_bound": r"\text{(4.7)}",
    "rao_bound": r"\text{(4.8)}",
    "scanned_rao_bound": r"\text{(4.8)}^*",
    "half_bound": r"\frac12",
    "chernoff_bound": r"\min M(t)",
    "bayes_error": "P^*",
    **{name: f"\\{name}" for name in _GREEK},
}
_ALIASES = {"probability": "P", "concavity_bound": "(4.5)", **_GREEK}
_SIZES_AND_DISTANCE = {"n", "n1", "n2", "distance", "distance_squared"}
# Each optional parameter, with the quantities that take it. The first of them is the usual one.
_TAKERS = {
    "prior": [name for name, entry in QUANTITIES.items() if entry.takes_prior],
    "s": [name for name, formula in FORMULAS.items() if formula.letter == "s"],
    "t": [name for name, formula in FORMULAS.items() if formula.letter == "t"],
}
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


def setting_at(point: Mapping[str, Any]) -> Setting:
    """The setting among a point's parameters. Where only p is given, the others do not matter."""
    others = {name: point[name] for name in _SIZES_AND_DISTANCE if name in point}
    return Setting(point["p"], **others or {"n": 1, "distance": 0})


def _letters(names: Collection[str]) -> list[str]:
    """Which of the optional parameters are given. An angle counts as t in either unit."""
    return [x for x in _TAKERS if x in names or (x == "t" and "t_degrees" in names)]


def _check_needs(quantity: str, names: Collection[str]) -> None:
    if quantity in FORMULAS and (letter := FORMULAS[quantity].letter) not in _letters(names):
        raise InputError(f"the quantity {quantity} needs `{letter}`")
    if quantity != "mean_cosine" and _SIZES_AND_DISTANCE.isdisjoint(names):
        raise InputError(f"the quantity {quantity} needs `n` and `distance`")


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
        Parameter("prior", "the chance of population 1", r"\pi_1", _prior, optional=True),
        *PARAMETERS,
    )
    quantities = tuple(
        FamilyQuantity(
            name,
            entry.summary,
            entry.outward,
            _SYMBOLS[name],
            tuple(filter(None, [entry.clause and f"({entry.clause})", _ALIASES.get(name)])),
        )
        for name, entry in QUANTITIES.items()
    ) + tuple(formula.quantity for formula in FORMULAS.values())
    groups: ClassVar = {
        "bounds": (
            *("scanned_rao_bound", "rao_bound", "simple_bound", "concavity_bound"),
            *("probability", "half_bound", "chernoff_bound"),
        ),
        "terms": tuple(SERIES_PARTS),
        "odd_terms": tuple(f"odd_{name}" for name in SERIES_PARTS),
    }

    def value(self, quantity: str, point: Mapping[str, Any]) -> Real:
        _check_needs(quantity, point)
        if quantity in FORMULAS:
            return FORMULAS[quantity].value(point, setting_at(point))
        entry = QUANTITIES[quantity]
        prior = {"prior": point["prior"]} if entry.takes_prior and "prior" in point else {}
        return entry.function(setting_at(point), **prior)

    def signatures(self) -> Iterator[Signature]:
        for name, (quantity, clause, summary) in _OPERATIONS.items():
            yield Signature(f"john_{name}", quantity, SETTING_INPUTS, summary, f"john:{clause}")

    def check_names(self, names: Collection[str]) -> None:
        if "p" not in names:
            raise InputError("give `p`, the dimension")
        if "t" in names and "t_degrees" in names:
            raise InputError("give either `t` or `t_degrees`, and not both")
        if "s" in names and _SIZES_AND_DISTANCE.isdisjoint(names):
            return  # These are enough for a(s).
        if {"n", "n1", "n2"}.intersection(names) not in ({"n"}, {"n1", "n2"}):
            raise InputError("give both `n1` and `n2`, or else `n` alone")
        if ("distance" in names) == ("distance_squared" in names):
            raise InputError("give either `distance` or `distance_squared`, and not both")

    def chosen(self, quantities: Sequence[str], names: Collection[str]) -> Sequence[str]:
        usual = [_TAKERS[letter][0] for letter in _letters(names)] or ["probability"]
        if _SIZES_AND_DISTANCE.isdisjoint(names):
            usual = ["mean_cosine"]
        for quantity in quantities:
            _check_needs(quantity, names)
        for letter in _letters(names):
            if set(_TAKERS[letter]).isdisjoint(quantities or usual):
                *others, last = _TAKERS[letter]
                raise InputError(f"`{letter}` is for the quantities {', '.join(others)} and {last}")
        return quantities or usual

    def rivals(self, point: Mapping[str, Any]) -> list[tuple[str, dict[str, str]]]:
        names = [
            name for letter in _letters(point) if letter != "prior" for name in _TAKERS[letter]
        ]
        if _SIZES_AND_DISTANCE.isdisjoint(point):
            return [("mean_cosine", {})]
        return [(name, {}) for name in names or QUANTITIES]

    def revision(self, quantities: Collection[str], names: Collection[str]) -> str | None:
        # A journal without this mark holds the Bayes error for equal priors, whatever the prior.
        return "john 2" if "prior" in names and "bayes_error" in quantities else None


FAMILIES = [John()]
