"""Hypothesis strategies, so that a disagreement with the oracle shrinks to a small case.

Coordinates come from a small grid of exact doubles, so ties and points on faces are the rule.
"""

import sys
from contextlib import suppress
from fractions import Fraction
from operator import mul, truediv
from typing import Any, NamedTuple

from partition_ref.distributions.law import Law, finite
from partition_ref.errors import InputError, InputTypeError, missing_extra, shown
from partition_ref.exact.numbers import INF, End, Point, integer
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.boxes.box import Box, NotABoxError
from partition_ref.gordon_olshen.measures.discrete import DiscreteMeasure
from partition_ref.gordon_olshen.rules.catalogue import RULES
from partition_ref.gordon_olshen.rules.rule import Rule
from partition_ref.limits import MAX_LAW_PARAMETER
from partition_ref.models.audit.examples import RESPONSE_KINDS, ResponseKind, drawn_example
from partition_ref.models.audit.shrinking import Example

try:
    from hypothesis import strategies as st
except ImportError:
    raise missing_extra("test", "partition_ref.strategies") from None

__all__ = [
    "Sample",
    "basic_boxes",
    "boxes",
    "john_parameters",
    "law_parameters",
    "law_points",
    "measures",
    "points",
    "rules",
    "tie_free_samples",
    "tied_samples",
    "training_samples",
]

_GRID = [Fraction(i, 2) for i in range(7)]


class Sample(NamedTuple):
    """Rows of small integers, and a letter F or G for each. Both letters occur.

    >>> from partition_ref.strategies import Sample
    >>> Sample(X=[[0], [1]], y="FG").y
    'FG'
    """

    X: list[list[int]]
    y: str


def points(dimension: int = 2) -> st.SearchStrategy[Point]:
    """Points whose coordinates are halves from 0 to 3: on the faces of `boxes`, and between.

    >>> from partition_ref.strategies import points
    >>> from hypothesis import find
    >>> find(points(2), lambda x: x[1] > 0)
    (Fraction(0, 1), Fraction(1, 2))
    """
    return st.tuples(*[st.sampled_from(_GRID)] * dimension)


@st.composite
def basic_boxes(
    draw: st.DrawFn, dimension: int = 2, *, infinite: bool = True, empty: bool = False
) -> BasicBox:
    """Basic boxes with whole ends from 0 to 3, which may be `infinite` or `empty` if allowed.

    >>> from partition_ref.strategies import basic_boxes
    >>> from hypothesis import find
    >>> print(find(basic_boxes(1), lambda box: box.r == (1,)))
    [0, 1)
    """
    ends: list[End] = [*_GRID[::2], *([-INF, INF] if infinite else [])]
    pairs = [(a, b) for a in ends for b in ends if a < b] + [(a, a) for a in _GRID[::2]]
    a, b = zip(*(draw(st.sampled_from(pairs)) for _ in range(dimension)), strict=True)
    codes = (draw(st.integers(0, 3)) if empty or x < y else 3 for x, y in zip(a, b, strict=True))
    return BasicBox(a, b, codes)


@st.composite
def boxes(draw: st.DrawFn, dimension: int = 2, *, infinite: bool = True) -> Box:
    """Boxes (2.06), most of them with subsides.

    `infinite` allows infinite ends.

    >>> from partition_ref.strategies import boxes
    >>> from hypothesis import find
    >>> len(find(boxes(1), lambda box: box.subsides).pieces)
    2
    """
    box = Box(draw(basic_boxes(dimension, infinite=infinite)))
    for axis in box.axes:
        for face in box.a[axis], box.b[axis]:
            if isinstance(face, Fraction) and box.a[axis] < box.b[axis] and draw(st.booleans()):
                sides = [_anchored(draw, a, b) for a, b in zip(box.a, box.b, strict=True)]
                sides[axis] = face, face, 3
                with suppress(NotABoxError):  # It may also lie in a face that is taken.
                    box = Box(box.core, [*box.subsides, BasicBox(*zip(*sides, strict=True))])
    return box


@st.composite
def measures(draw: st.DrawFn, dimension: int = 2, max_atoms: int = 6) -> DiscreteMeasure:
    """Discrete measures with atoms at `points`.

    Each has at most `max_atoms` atoms.

    >>> from partition_ref.strategies import measures
    >>> from hypothesis import find
    >>> len(find(measures(1), lambda measure: len(measure.atoms) > 1).atoms)
    2
    """
    atom = st.tuples(points(dimension), st.integers(1, 4))
    atoms = draw(st.lists(atom, min_size=1, max_size=max_atoms))
    total = sum(weight for _, weight in atoms)
    return DiscreteMeasure([(x, Fraction(weight, total)) for x, weight in atoms])


@st.composite
def tied_samples(draw: st.DrawFn, max_dimension: int = 3, max_size: int = 24) -> Sample:
    """Samples with at most five values on each axis.

    >>> from partition_ref.strategies import tied_samples
    >>> from hypothesis import find
    >>> find(tied_samples(), bool)
    Sample(X=[[0], [0]], y='FG')
    """
    size, dimension = draw(st.integers(2, max_size)), draw(st.integers(1, max_dimension))
    values = [st.integers(0, draw(st.integers(1, 4))) for _ in range(dimension)]
    return Sample([[draw(value) for value in values] for _ in range(size)], _labels(draw, size))


@st.composite
def tie_free_samples(draw: st.DrawFn, max_dimension: int = 3, max_size: int = 24) -> Sample:
    """Samples with no ties on any axis, as (1.05), (1.07) and Rule 3 need.

    >>> from partition_ref.strategies import tie_free_samples
    >>> from hypothesis import find
    >>> find(tie_free_samples(), bool)
    Sample(X=[[0], [1]], y='FG')
    """
    size, dimension = draw(st.integers(2, max_size)), draw(st.integers(1, max_dimension))
    columns = [draw(st.permutations(range(size))) for _ in range(dimension)]
    return Sample([list(row) for row in zip(*columns, strict=True)], _labels(draw, size))


@st.composite
def training_samples(
    draw: st.DrawFn,
    responses: ResponseKind = "classes",
    *,
    missing: bool = False,
    weighted: bool = False,
    outputs: int = 1,
    features: int | None = None,
    max_size: int = 24,
) -> Example:
    """Lists `X`, `y` and `sample_weight` for any tree learner, full of ties, zeros and decimals.

    `responses` is "classes", "numbers", or "amounts", which are not negative. With `missing`, X
    may hold NaN. It has `features` columns, or else one to three.
    With `weighted` the rows have weights, and `outputs` is the number of responses in a row.

    >>> from partition_ref.strategies import training_samples
    >>> from hypothesis import find
    >>> sample = find(training_samples("amounts", weighted=True), bool)
    >>> len(sample.X), len(set(sample.y)), len(sample.sample_weight)
    (2, 2, 2)
    """
    if responses not in RESPONSE_KINDS:
        raise InputError(f"responses is {shown(responses)}, not one of {', '.join(RESPONSE_KINDS)}")
    return drawn_example(
        lambda bound: draw(st.integers(0, bound - 1)),
        responses,
        missing=missing,
        weighted=weighted,
        outputs=integer(outputs, "outputs", 1),
        features=None if features is None else integer(features, "features", 1),
        max_size=integer(max_size, "max_size", 2),
    )


@st.composite
def rules(draw: st.DrawFn, name: str = "1", dimension: int = 3) -> Rule:
    """One rule, such as "1" or "1.05", with parameters that suit up to `dimension` axes.

    `name` says which rule.

    >>> from partition_ref.strategies import rules
    >>> from hypothesis import find
    >>> find(rules("4"), bool).name
    '4'
    """
    kind = RULES[name]
    options: dict[str, list[Any]] = {
        "k": [2, 3, 4, 5, 7],
        "m": [0, 1, 2, 6],
        "v": ["1/100", "1/20", "1/5"],
        "criterion": ["stoller", "ks"],
        "q2": [False, True],
    }
    chosen = {x: draw(st.sampled_from(options[x])) for x in kind().settings if x in options}
    levels = [Fraction(1, 2), Fraction(2, 3), Fraction(9, 10)]
    if kind(**chosen).uses_subsides:
        levels = [1 - Fraction(1, 4 * dimension), 1 - Fraction(1, 8 * dimension)]
    return kind(p=draw(st.sampled_from(levels)), **chosen)


def john_parameters(
    max_p: int = 1000, max_size: int = 10**6, max_distance: int = 40
) -> st.SearchStrategy[dict[str, Any]]:
    """Keyword arguments for `john.error_probability`, with distances in sixteenths.

    The dimension is at most `max_p`, and the distance at most `max_distance`.

    >>> from partition_ref.strategies import john_parameters
    >>> from hypothesis import find
    >>> find(john_parameters(), lambda given: given["p"] > 2)["p"]
    3
    """

    def up_to(least: int, most: int, usual: int) -> st.SearchStrategy[int]:
        return st.integers(least, min(usual, most)) | st.integers(least, most)

    distances = up_to(0, 16 * max_distance, 64).map(lambda sixteenths: Fraction(sixteenths, 16))
    sizes = up_to(1, max_size, 50)
    return st.fixed_dictionaries(
        {"p": up_to(1, max_p, 10), "n1": sizes, "n2": sizes, "distance": distances}
    )


def law_parameters(law: str, largest: int = 10**6) -> st.SearchStrategy[dict[str, Any]]:
    """Keywords for a `law` of `distributions`, such as "chi2" or "QuadraticForm", all doubles.

    Most are small, and none is above `largest`. F and beta are singly noncentral.

    >>> from partition_ref.strategies import law_parameters
    >>> from hypothesis import find
    >>> find(law_parameters("chi2"), lambda given: given["nc"] > 0)
    {'df': 1.0, 'nc': 1.0}
    """
    largest = integer(largest, "largest", 1, MAX_LAW_PARAMETER)
    whole = st.integers(1, min(30, largest)) | st.integers(1, largest)
    positive = st.builds(truediv, whole, st.sampled_from([1, 2, 16]))
    zero_or_more = st.just(0.0) | positive
    signed = st.builds(mul, st.sampled_from([1, -1]), positive)
    if law == "QuadraticForm":
        terms = st.lists(st.tuples(signed, positive, zero_or_more), min_size=1, max_size=8)
        keys = "weights", "df", "noncentrality"
        columns = terms.map(
            lambda rows: dict(zip(keys, map(list, zip(*rows, strict=True)), strict=True))
        )
        return st.builds(lambda given, sd: {**given, "sd": sd}, columns, zero_or_more)
    laws = {
        "normal": {"mean": zero_or_more | signed, "sd": positive},
        "gamma": {"shape": positive, "scale": positive},
        "chi2": {"df": positive, "nc": zero_or_more},
        "f": {"dfn": positive, "dfd": positive, "nc": zero_or_more},
        "beta": {"a": positive, "b": positive, "nc": zero_or_more},
        "t": {"df": positive, "nc": zero_or_more | signed},
    }
    if law not in laws:
        raise InputError(f"law is {shown(law)}, not one of {', '.join(laws)} and QuadraticForm")
    return st.fixed_dictionaries(laws[law])


@st.composite
def law_points(draw: st.DrawFn, law: Law, depth: int = 300) -> float:
    """Doubles from the middle of a law, and from both tails down to the chance 10**−`depth`.

    >>> from partition_ref.distributions import chi2
    >>> from partition_ref.strategies import law_points
    >>> from hypothesis import find
    >>> round(find(law_points(chi2(2)), lambda x: x > 100), 1)
    101.3
    """
    if not isinstance(law, Law):
        raise InputTypeError(f"law is {shown(law)}, but must be one from `distributions`")
    depth = integer(depth, "depth", 0)
    quantile, decades = draw(st.sampled_from([law.isf, law.ppf])), draw(st.integers(0, depth))
    x = finite(quantile(Fraction(1, max(2, 10**decades))))
    return float(x) if abs(x) < sys.float_info.max else x.sign() * sys.float_info.max


def _anchored(draw: st.DrawFn, a: End, b: End) -> tuple[End, End, int]:
    """A non-empty part of the side from a to b that keeps one of its ends (2.05iii)."""
    inner = [x for x in _GRID[::2] if a <= x <= b]
    low, high = draw(st.sampled_from([(a, b), *((a, x) for x in inner), *((x, b) for x in inner)]))
    return low, high, draw(st.integers(0, 3)) if low < high else 3


def _labels(draw: st.DrawFn, size: int) -> str:
    letters = draw(st.lists(st.sampled_from("FG"), min_size=size, max_size=size))
    if len(set(letters)) == 1:
        letters[-1] = "G" if letters[0] == "F" else "F"
    return "".join(letters)
