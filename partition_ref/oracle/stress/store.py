"""The stored cases: how to rebuild each input, and its answer."""

import gzip
import json
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from partition_ref.exact.ball import Ball
from partition_ref.exact.collector import collector_paused
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import fraction_text, rational
from partition_ref.exact.real import Real
from partition_ref.oracle.operation import Answer, Copied, Draft
from partition_ref.oracle.stress import boxes, clauses, laws, normal, rare, splits, trees

PATH = Path(__file__).with_name("answers.jsonl.gz")
RECIPES: dict[str, Callable[[str, int, Draws], Draft]] = {
    recipe.__name__: recipe
    for module in (boxes, clauses, rare, splits, trees, normal, laws)
    for recipe in module.RECIPES
}

_DIGITS, _BITS = 50, 160  # 10⁻⁴⁹ < 2⁻¹⁶⁰


class Record(NamedTuple):
    """A line of the store. `recipe` is a recipe's name, a size and a seed."""

    id: str
    edition: int
    recipe: tuple[str, int, int]
    flags: list[str]
    doubles: bool
    size: int
    error: str | None
    outputs: str
    """The right outputs, as `encoded` writes them."""


def records(operation_name: str) -> list[Record]:
    return _by_operation()[operation_name]


@cache
def _by_operation() -> dict[str, list[Record]]:
    found = defaultdict(list)
    with gzip.open(PATH, "rt", encoding="ascii") as lines:
        for line in lines:
            head, outputs = line.rstrip("\n").split("\t")
            record = Record._make([*json.loads(head), outputs])
            found[record.id.rpartition("-")[0]].append(record)
    return found


@collector_paused()
def built(operation_name: str, recipe: str, size: int, seed: int) -> Draft:
    draws = Draws(seed, f"{operation_name} {recipe} {size}")
    return RECIPES[recipe](operation_name, size, draws)


draft = lru_cache(maxsize=1)(built)


def encoded(outputs: Any) -> str:
    """JSON, in which a number or a set is an object whose one key names its kind."""

    def tagged(value: object) -> dict[str, Any]:
        match value:
            case Real():
                return {"real": list(map(fraction_text, value.enclosure(_DIGITS)))}
            case Fraction():
                return {"rational": fraction_text(value)}
            case Copied():
                return {"copied": fraction_text(value.value)}
            case frozenset():
                return {"names": sorted(value)}
        raise TypeError(value)

    return json.dumps(outputs, default=tagged, separators=(",", ":"))


def answer(record: Record, solve: Callable[[], Answer]) -> Answer:
    """The stored answer. `solve` is called only if a real is asked for more digits than it has."""
    return Answer(decoded(record.outputs, solve), record.error)


def decoded(outputs: str, solve: Callable[[], Answer]) -> Any:
    """The inverse of `encoded`."""

    def fresh_real() -> Real:
        output = solve().outputs[0]
        return Real.of(output["score"] if isinstance(output, dict) else output)

    def untagged(value: dict[str, Any]) -> Any:
        match value:
            case {"real": [low, high]}:
                return _real(rational(low), rational(high), cache(fresh_real))
            case {"rational": text}:
                return rational(text)
            case {"copied": text}:
                return Copied(rational(text))
            case {"names": names}:
                return frozenset(names)
        return value

    return json.loads(outputs, object_hook=untagged)


def _real(low: Fraction, high: Fraction, fresh: Callable[[], Real]) -> Real:
    def enclose(bits: int) -> Ball:
        if bits > _BITS:
            return fresh().ball(bits)
        return Ball.of(low, bits).widened(Ball.of(high - low, bits))

    return Real(low) if low == high else Real.enclosed_by(enclose, between=(low, high))
