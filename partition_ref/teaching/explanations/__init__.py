"""Answers to "why", put together from the verdicts that the code itself decides by.

`explain` below picks a function of `boxes`, `trees` or `john` by the subject's type. Each yields
the paragraphs and tables that `document` defines and renders. `notation` writes numbers and boxes,
and `norms` works out the norm of a partition or a tree.
"""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from partition_ref.errors import InputTypeError, shown
from partition_ref.exact.numbers import integer
from partition_ref.exact.real import Real
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.boxes.partition import Partition
from partition_ref.gordon_olshen.boxes.subside import SubsideVerdict
from partition_ref.gordon_olshen.cuts.cases import CutVerdict
from partition_ref.gordon_olshen.cuts.construction import QuantileCut
from partition_ref.gordon_olshen.rules.certificate import Certificate
from partition_ref.gordon_olshen.rules.node import GrownNode
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.rules.verifier import Verification
from partition_ref.gordon_olshen.scores.definitions import BestCuts
from partition_ref.john.classifier import Classification
from partition_ref.john.series import Series
from partition_ref.john.setting import Setting
from partition_ref.limits import MAX_COUNT
from partition_ref.teaching.explanations import boxes, john, trees
from partition_ref.teaching.explanations.document import Block, Explanation

__all__ = ["Explanation", "explain"]


_EXPLAINERS: dict[type, Callable[..., Iterable[Block]]] = {
    BasicBox: boxes.basic_box,
    Box: boxes.box,
    Partition: boxes.partition,
    SubsideVerdict: boxes.subside,
    CutVerdict: boxes.cut_verdict,
    QuantileCut: boxes.quantile_cut,
    BestCuts: boxes.best_cuts,
    Tree: trees.tree,
    GrownNode: trees.lone_node,
    Certificate: trees.certificate,
    Verification: trees.verification,
    Classification: john.classification,
    Setting: john.setting,
    Series: john.series,
    Real: john.real,
}


def explain(subject: object, /, *, rows: int = 20, **details: Any) -> Any:
    """Why something is as it is: an `Explanation`, which prints as text and renders in a notebook.

    Text names a clause or a term, such as "2.05". Some subjects take details:

    - a box or a partition, `point`; a basic box, also `subside_of`;
    - a partition, `measure` for its norm box by box, on every axis or on one `axis`;
    - a quantile cut, the `box`, `p` and `measure` that it was made from;
    - a tree, `point` for its path, or `node`, with the sample `X` and `y` for its candidate cuts;
      or `axis`, a name or a position, for the norm of its leaves;
    - John's series, `terms`; anything with an irrational value, `digits`.

    A long table is cut short after `rows` rows. No threshold is rounded.
    `subject` is what to explain, and `details` are the keywords above.

    >>> from partition_ref import BasicBox, explain
    >>> square = BasicBox(a=(0, 0), b=(1, 1), r=(0, 0))
    >>> explain(BasicBox(a=(0, "1/4"), b=(0, "1/2"), r=(3, 3)), subside_of=square)
    {0} × [0.25, 0.5] is no subside of (0, 1) × (0, 1).
      condition  verdict  why
      (2.05i)    holds    it lies in the lower face on axis 0
      (2.05ii)   holds    its ends are within the base's on every axis
      (2.05iii)  fails    it shares no vertex with the base: on axis 1 its ends are ...
    """
    if isinstance(subject, str):
        from partition_ref.teaching.clauses import explain_clause

        _check_details(subject, details, [])
        return explain_clause(subject)
    for kind, explainer in _EXPLAINERS.items():
        if isinstance(subject, kind):
            _check_details(subject, details, list(inspect.signature(explainer).parameters)[1:])
            return Explanation.of(
                explainer(subject, **details), integer(rows, "rows", 1, MAX_COUNT)
            )
    kinds = ", ".join(kind.__name__ for kind in _EXPLAINERS)
    raise InputTypeError(
        f'{shown(subject)} cannot be explained. Give a clause as text, such as "2.05", or one of '
        f"these: {kinds}"
    )


def _check_details(subject: object, details: Iterable[str], allowed: list[str]) -> None:
    for name in details:
        if name not in allowed:
            raise InputTypeError(
                f"explain takes no {shown(name)} with a {type(subject).__name__}; it takes "
                f"{', '.join(allowed) or 'nothing more'}"
            )
