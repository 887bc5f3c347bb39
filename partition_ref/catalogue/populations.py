"""The error of John's rule among three populations, given the distances between their means."""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from typing import Any, ClassVar

from partition_ref.catalogue.family import (
    Family,
    FamilyQuantity,
    Parameter,
    Signature,
    UndefinedError,
)
from partition_ref.catalogue.john import John
from partition_ref.errors import InputError
from partition_ref.exact.numbers import rational
from partition_ref.exact.real import Real, real_max
from partition_ref.john import Setting, error_probability
from partition_ref.john.many_populations import triple_error
from partition_ref.john.setting import sample_size, shrinkage
from partition_ref.john.triples.transform import Triple

_SIZES, _DISTANCES = ("n1", "n2", "n3"), ("distance12", "distance13", "distance23")


def _distance(text: str, name: str) -> Fraction:
    try:
        return Setting(1, 1, 1, distance=text).distance_squared
    except InputError as error:
        raise InputError(str(error).replace("distance", name, 1), error.code) from None


class Populations(Family):
    name = command = "populations"
    caption = "John's rule among three normal populations"
    parameters = (
        John().parameter("p"),
        John().parameter("n")._replace(help="all the sizes at once", stands_for=_SIZES),
        John().parameter("n1"),
        John().parameter("n2")._replace(help="the size of the second sample"),
        Parameter("n3", "the size of the third sample", "N_3", sample_size),
        John()
        .parameter("distance")
        ._replace(help="all the distances at once", stands_for=_DISTANCES),
        *(
            Parameter(
                name,
                f"between means {name[-2]} and {name[-1]}",
                rf"\Delta_{{{name[-2:]}}}",
                _distance,
            )
            for name in _DISTANCES
        ),
    )
    quantities = (
        FamilyQuantity("probability", "the error for the first population", latex="P"),
        FamilyQuantity("pairwise_bound", "the larger pairwise error", "down", r"\max P_i"),
        FamilyQuantity("union_bound", "Boole's sum (5.2)", "up", r"\text{(5.2)}", ["(5.2)"]),
    )
    groups: ClassVar = {"bounds": ("pairwise_bound", "probability", "union_bound")}

    def value(self, quantity: str, point: Mapping[str, Any]) -> Real:
        given: Mapping[str, Any] = self.spelled_out(point)
        n1, n2, n3 = (sample_size(given[name], name) for name in _SIZES)
        a, b, c = (_distance(given[name], name) for name in _DISTANCES)
        sizes_and_squares = (n2, a), (n3, b)
        settings = [Setting(given["p"], n1, n, distance_squared=x) for n, x in sizes_and_squares]
        *shorter, longest = sorted(rational(given[name]) for name in _DISTANCES)
        if longest > sum(shorter) or (settings[0].p == 1 and longest < sum(shorter)):
            place = "on a line" if settings[0].p == 1 else "anywhere"
            raise UndefinedError(f"no three means {place} have these distances", "out-of-range")
        if any(x.means_known and not x.distance_squared for x in settings):
            raise UndefinedError("two known means are the same, so (5.1) always ties")
        second, third = map(error_probability, settings)
        if quantity != "probability":
            return second + third if quantity == "union_bound" else real_max([second, third])
        triple = Triple(settings[0].p, (shrinkage(n1), shrinkage(n2), shrinkage(n3)), (a, b, c))
        return triple_error(triple, second, third)

    def signatures(self) -> Iterator[Signature]:
        """None: the operation `john_population_error` takes the means themselves."""
        return iter(())

    def check_names(self, names: Collection[str]) -> None:
        if "p" not in names:
            raise InputError("give `p`, the dimension")
        for whole, parts in ("n", _SIZES), ("distance", _DISTANCES):
            if {whole, *parts}.intersection(names) not in ({whole}, set(parts)):
                raise InputError(f"give all of `{'`, `'.join(parts)}`, or else `{whole}` alone")


FAMILIES = [Populations()]
