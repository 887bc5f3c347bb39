"""One thing that the oracle can be asked, and its right answers.

An output is made of dicts, lists, booleans, integers, text and None, with these leaves besides:
a `Fraction` or a `Real` for a computed number, a `Copied` for one taken from the input, and a
frozenset for names in any order.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from partition_ref.data.columns import nearest_double
from partition_ref.errors import InputError, shown
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import number_text
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import decimal_text
from partition_ref.oracle.floats import Floats

Input: TypeAlias = Mapping[str, Any]

ENCLOSURE_DIGITS = 40


@dataclass(frozen=True)
class Copied:
    """A number such as a threshold, which even a port in doubles must give exactly."""

    value: Fraction


@dataclass(frozen=True)
class Answer:
    """Every right output, the canonical one first; or the code of the error that is due."""

    outputs: Sequence[Any] = ()
    error: str | None = None
    choices: Any = None
    """For a tree, the splits that its rule allows at each node."""

    def expected_json(self, digits: int = ENCLOSURE_DIGITS) -> dict[str, Any]:
        """The answer as a vector holds it: each real enclosed, and every right output listed."""
        if self.error:
            return {"error": self.error}

        def enclosed(real: Real) -> dict[str, str]:
            low, high = (Real(end) for end in real.enclosure(digits))
            return {
                "low": decimal_text(low.decimal(digits, rounding="down")),
                "high": decimal_text(high.decimal(digits, rounding="up")),
                "double": repr(nearest_double(real)),
            }

        outputs = _json(self.outputs, enclosed)
        return {
            "output": outputs[0],
            **({"allowed": outputs} if len(outputs) > 1 else {}),
            **({"choices": _json(self.choices, enclosed)} if self.choices else {}),
        }

    def reply_json(self, digits: int = ENCLOSURE_DIGITS) -> dict[str, Any]:
        """The answer as a port gives it: the canonical output, with reals correctly rounded."""
        if self.error:
            return {"error": self.error}
        return {"output": _json(self.outputs[0], lambda real: decimal_text(real.decimal(digits)))}


def _json(value: Any, real_json: Callable[[Real], Any]) -> Any:
    match value:
        case Real():
            return real_json(value)
        case Fraction():
            return number_text(value)
        case Copied():
            return number_text(value.value)
        case frozenset():
            return sorted(value)
        case dict():
            return {key: _json(entry, real_json) for key, entry in value.items()}
        case list() | tuple():
            return [_json(entry, real_json) for entry in value]
    return value


class Draft(NamedTuple):
    """A candidate for a case: its input, its flags, and an outcome by which drafts are grouped."""

    input: Input
    flags: Mapping[str, object]
    """A flag applies if its value is true."""
    outcome: object = None


class Batch(NamedTuple):
    """Cases that were published together: those written `by_hand`, then `size` drawn ones.

    A published batch must never change, since another size or draw would choose other cases. To add
    cases, append a batch with a later `edition` than any released. A batch whose edition is None is
    not published, and only supplies fresh cases.
    """

    draft: Callable[[Draws], Draft]
    size: int
    by_hand: Sequence[Draft] = ()
    edition: int | None = 1


@dataclass(frozen=True)
class Operation:
    """`inputs` and `output` name types of the schema. A key that ends in "?" may be left out."""

    name: str
    clause: str
    summary: str
    inputs: Mapping[str, str]
    output: str
    solve: Callable[[Input], Answer]
    batches: Sequence[Batch]
    """Fresh cases are drawn as the first batch was."""
    output_fault: Callable[[Input, Any, Floats | None], str | None] | None = None
    """What is wrong with a port's output, where the right ones are too many to list.

    It gets the port's floats, if it has any, and raises `InputError` for a malformed output.
    """

    @property
    def input_types(self) -> dict[str, str]:
        """`inputs`, with the "?" taken off the optional keys."""
        return {key.rstrip("?"): kind for key, kind in self.inputs.items()}

    def answer(self, given: Input) -> Answer:
        """The right answers. Illegal input raises `InputError`."""
        self.check_keys(given)
        return self.solve(given)

    def check_keys(self, given: Input) -> None:
        required = {key for key in self.inputs if not key.endswith("?")}
        if not required <= given.keys() <= self.input_types.keys():
            raise InputError(
                f"{self.name} takes the keys {', '.join(self.inputs)}; not {shown(list(given))}"
            )
