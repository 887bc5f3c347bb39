"""One thing that the oracle can be asked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from partition_ref.errors import InputError, shown
from partition_ref.exact.draws import Draws
from partition_ref.oracle.operations.answer import Answer, Input


class Draft(NamedTuple):
    """A would-be case: its input, the bugs that it hunts, and what else sets it apart."""

    input: Input
    flags: Mapping[str, object]
    """Those with a true value apply."""
    outcome: object = None


@dataclass(frozen=True)
class Operation:
    """`inputs` and `output` name types of the schema. A key that ends in "?" may be left out."""

    name: str
    clause: str
    summary: str
    inputs: Mapping[str, str]
    output: str
    solve: Callable[[Input], Answer]
    draft: Callable[[Draws], Draft]
    quota: int
    """How many drawn cases are published."""
    set_pieces: Sequence[Draft] = ()
    """Published cases that no draw would find."""
    tree_fault: Callable[[Input, Any, bool], str | None] | None = None

    def answer(self, given: Input) -> Answer:
        """The right answers. Illegal input raises `InputError`."""
        self.check_keys(given)
        return self.solve(given)

    def check_keys(self, given: Input) -> None:
        required = {key for key in self.inputs if not key.endswith("?")}
        if not required <= given.keys() <= {key.rstrip("?") for key in self.inputs}:
            raise InputError(
                f"{self.name} takes the keys {', '.join(self.inputs)}; not {shown(list(given))}"
            )

    def answer_or_error(self, given: Input) -> Answer:
        try:
            return self.answer(given)
        except InputError as error:
            return Answer(error=error.code)
