"""Inputs that are smaller than a given one: with fewer rows, atoms, subsides or axes."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from partition_ref.exact.numbers import extended, number_text, rational
from partition_ref.oracle.operation import Input

# The lists of an input that have an entry for the same things, by the key of the first.
_PARALLEL = {
    "queries": (),
    "points": ("labels", "responses", "weights"),
    "noncentrality": ("weights", "df"),
    "samples": (),
    "boxes": (),
}
# The keys of vectors with an entry for each axis, or of lists of such vectors.
_BY_AXIS = {"a", "b", "r", "at", "point", "points", "queries", "samples", "means", "variances"}


class Entries(NamedTuple):
    """Things of one kind in an input: how many there are, and the input with only some of them."""

    size: Callable[[Input], int]
    keeping: Callable[[Input, Sequence[int]], Input]


def entries_of(given: Input) -> Iterator[Entries]:
    """Each kind of thing that can be dropped from the input. What is left may be illegal."""
    yield Entries(lambda x: len(next(_vectors(x), ())), _with_axes)
    for key in (key for key in _PARALLEL if key in given):
        yield Entries(partial(_size, key, None), partial(_with_rows, key))
    for key, value in given.items():
        for inner, keeping in ("atoms", _with_atoms), ("subsides", _with_subsides):
            if isinstance(value, dict) and inner in value:
                yield Entries(partial(_size, key, inner), partial(keeping, key))


def simpler(given: Input) -> Iterator[Input]:
    """The input without an optional key, with a smaller k, or with ranks for its coordinates."""
    for key in ("prior_f", "losses", "weights"):
        if key in given and "noncentrality" not in given:
            yield {name: x for name, x in given.items() if name != key}
    if (k := given.get("parameters", {}).get("k", 0)) > 2:
        yield {**given, "parameters": {**given["parameters"], "k": max(2, k // 2)}}
    columns = zip(*_vectors(given, _BY_AXIS - {"r"}), strict=False)
    values = [{x: extended(x) for x in set(xs) - {None, "-inf", "inf", "nan"}} for xs in columns]
    orders = [{x: str(i) for i, x in enumerate(sorted(set(xs.values())))} for xs in values]

    def ranked(vector: list[Any]) -> list[Any]:
        places = zip(vector, values, orders, strict=False)
        return [order[value[x]] if x in value else x for x, value, order in places]

    if (ranks := _mapped(given, ranked, _BY_AXIS - {"r"})) != given:
        yield ranks


def _size(key: str, inner: str | None, given: Input) -> int:
    return len(given[key][inner] if inner else given[key])


def _at(entries: Sequence[Any], kept: Sequence[int]) -> list[Any]:
    return [entries[i] for i in kept if i < len(entries)]


def _with_rows(key: str, given: Input, kept: Sequence[int]) -> Input:
    return {**given, **{x: _at(given[x], kept) for x in (key, *_PARALLEL[key]) if x in given}}


def _with_subsides(key: str, given: Input, kept: Sequence[int]) -> Input:
    return {**given, key: {**given[key], "subsides": _at(given[key]["subsides"], kept)}}


def _with_atoms(key: str, given: Input, kept: Sequence[int]) -> Input:
    """The last atom that is kept takes the mass of those that are dropped."""
    atoms = _at(every := given[key]["atoms"], kept)
    rest = sum(rational(x["mass"]) for x in every) - sum(rational(x["mass"]) for x in atoms[:-1])
    atoms[-1:] = [{**atom, "mass": number_text(rest)} for atom in atoms[-1:]]
    return {**given, key: {"atoms": atoms}}


def _with_axes(given: Input, kept: Sequence[int]) -> Input:
    fewer: dict[str, Any] = _mapped(given, lambda vector: _at(vector, kept), _BY_AXIS)
    if "covariance" in given:
        fewer["covariance"] = [_at(row, kept) for row in _at(given["covariance"], kept)]
    if "axis" in given:  # Without its own axis the input is illegal.
        fewer["axis"] = kept.index(given["axis"]) if given["axis"] in kept else -1
    return fewer


def _is_vector(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and not isinstance(value[0], (list, dict))


def _vectors(value: Any, keys: set[str] = _BY_AXIS, key: str = "") -> Iterator[list[Any]]:
    if _is_vector(value):
        yield from [value] * (key in keys)
    elif isinstance(value, (list, dict)):
        for name, x in value.items() if isinstance(value, dict) else ((key, x) for x in value):
            yield from _vectors(x, keys, name)


def _mapped(value: Any, change: Callable[[Any], Any], keys: set[str], key: str = "") -> Any:
    """A JSON value with each of its `_vectors` changed."""
    if _is_vector(value):
        return change(value) if key in keys else value
    if isinstance(value, dict):
        return {name: _mapped(x, change, keys, name) for name, x in value.items()}
    return [_mapped(x, change, keys, key) for x in value] if isinstance(value, list) else value
