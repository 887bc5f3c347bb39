"""Checks rows against both readings and both real libraries, and records what they show."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from operator import sub
from typing import Any, NamedTuple

from partition_ref.data.columns import nearest_double
from partition_ref.limits import MAX_RUN_PROBES
from partition_ref.models.compare.causes import WitnessKind
from partition_ref.models.compare.ties import screened_ties, tied_votes
from partition_ref.models.compare.witnesses import RowJudge, Witness
from partition_ref.models.domain import Domain
from partition_ref.models.library_check import (
    Library,
    LibraryAnswer,
    allowed_values,
    check_labels,
    contradiction,
    exact_probe_count,
    midpoints,
    misreading,
)
from partition_ref.models.model import ROUNDOFF, Evaluation
from partition_ref.models.rows import PastableRow
from partition_ref.models.sampling import sampled_probes

SUSPECTS = 6
"""How many suspicious rows of each kind are examined exactly."""

_NODES_PER_RUN_PROBE = 200


class Evidence(NamedTuple):
    """One row as the user gave it, with each model's exact evaluation and its library's answer."""

    row: Sequence[float]
    evaluations: tuple[Evaluation, Evaluation]
    answers: tuple[LibraryAnswer, LibraryAnswer]
    input_cause: tuple[WitnessKind, str] | None = None
    """The cause, if the two libraries convert this row to different numbers."""


class RowChecker:
    """Collects `witnesses`, the rows with `ties`, and any `contradiction` of a reading."""

    def __init__(
        self,
        judge: RowJudge,
        libraries: tuple[Library, Library],
        tolerances: Sequence[Fraction],
        ties: bool,
    ) -> None:
        """`ties` records near ties too."""
        self.judge, self.models, self.libraries = judge, (judge.a, judge.b), libraries
        self._tolerances, self._records_ties = tolerances, ties
        self.witnesses: list[Witness] = []
        self.ties: list[list[Any]] = []
        self.contradiction: str | None = None
        self.rows_run, self._is_search_cut_short = 0, False
        self.has_difference_outside_proof = False
        """Whether some row differs for a reason that a proof about the trees does not cover."""

    @property
    def may_have_ties(self) -> bool:
        """Whether a tie was found, or was not sought in a forest that differs anyway."""
        is_found = bool(self.ties) or any(x.kind == "tie" for x in self.witnesses)
        return is_found or self._is_search_cut_short

    def answers(
        self, ones: Sequence[Sequence[float]], others: Sequence[Sequence[float]], given: Any = None
    ) -> list[tuple[LibraryAnswer, LibraryAnswer]]:
        self.rows_run += len(ones)
        sides = zip(self.libraries, (ones, others), self.models, strict=True)
        one, other = (library.answers(rows, model.classes, given) for library, rows, model in sides)
        return list(zip(one, other, strict=True))

    def confirm(self, found: Sequence[Witness]) -> None:
        """Keep the witnesses that the real libraries confirm, or all if neither can be run."""
        if not any(library.runner for library in self.libraries):
            self.witnesses += found
            return
        rows = [witness.coded_row for witness in found]
        self._examine_rows(rows, self.answers(rows, rows))

    def probe(self, domain: Domain) -> None:
        """Run many probes. Examine the first few exactly, and those where the runs differ most."""
        runners = [library.runner for library in self.libraries]
        if not (any(runners) or self._records_ties):
            return
        count = exact = exact_probe_count(self.models)
        if all(runners):
            nodes = sum(len(tree.entries) for model in self.models for tree in model.trees)
            count = min(4 * exact + nodes // _NODES_PER_RUN_PROBE, MAX_RUN_PROBES)
        rows = sampled_probes(self.models, domain, self.judge.pairing.ordinary, count)
        if self._records_ties:
            rows[:0] = ties = self._likely_ties(domain, rows)
            exact += len(ties)
        answers = self.answers(rows, rows)
        chosen = sorted({*range(len(rows))[:exact], *suspects(answers, range(len(rows)))})
        self._examine_rows([rows[i] for i in chosen], [answers[i] for i in chosen])
        for side in () if self.witnesses or self.contradiction else (0, 1):
            check_labels(self.libraries[side], self.models[side], rows, [x[side] for x in answers])

    def _likely_ties(self, domain: Domain, rows: Sequence[list[float]]) -> list[list[float]]:
        a = self.judge.a
        if a.link.name == "identity":
            self._is_search_cut_short = bool(self.witnesses)  # The rest cannot undo a FAIL.
            if (ties := list(tied_votes(a, domain, rows))) or self.witnesses:
                return ties
        runnable = (x for x in zip(self.models, self.libraries, strict=True) if x[1].runner)
        return screened_ties(*side, domain, rows) if (side := next(runnable, None)) else []

    def _examine_rows(
        self,
        rows: Sequence[Sequence[float]],
        answers: Sequence[tuple[LibraryAnswer, LibraryAnswer]],
    ) -> None:
        evaluations = zip(*(model.evaluate(rows) for model in self.models), strict=True)
        for evidence in map(Evidence, rows, evaluations, answers):
            self.examine(evidence)

    def examine(self, evidence: Evidence) -> None:
        """Record the row if it is a contradiction of a reading, a witness or a tie."""
        judge, (one, other) = self.judge, evidence.evaluations
        sides = zip(
            self.libraries, self.models, evidence.evaluations, evidence.answers, strict=True
        )
        for library, model, evaluation, answer in sides:
            if read := misreading(model, evaluation, answer):
                why = contradiction(library, model.labelled(evidence.row), answer, read)
                self.contradiction, self.has_difference_outside_proof = (
                    self.contradiction or why,
                    True,
                )
                if self._labels_differ(evidence) or self._values_differ(evidence):
                    self._add(evidence, "library", why)
                return
        witness = judge.witness(evidence.row, one, other, evidence.input_cause)
        if witness and (witness.classes or not _overflow_alike(*_predictions(evidence))):
            self.has_difference_outside_proof |= bool(evidence.input_cause)
            self.witnesses.append(replace(witness, predictions=_predictions(evidence)))
        elif judge.is_tie(one, other):
            if judge.counts_ties and self._labels_differ(evidence):
                self._add(evidence, "tie", "the scores are tied to within rounding")
            elif self._records_ties:
                self.ties.append(PastableRow(judge.a.labelled(evidence.row)))
        if not witness and self.is_rounding_too_large(evidence):
            self.has_difference_outside_proof = True
            self._add(evidence, "rounding", "the libraries' own rounding is past the tolerance")
        elif not (witness or judge.is_read_alike) and self._values_differ(evidence):
            self._add(evidence, "link", "for one raw output, they give a class different values")

    def is_misread_alone(self, evidence: Evidence) -> bool:
        """Whether a library contradicts its reading, when only one of the two can be run.

        When both are run, `suspects` finds such rows more cheaply, by comparing the two runs.
        """
        if all(library.runner for library in self.libraries):
            return False
        return any(map(misreading, self.models, evidence.evaluations, evidence.answers))

    def _labels(self, evidence: Evidence) -> list[Any]:
        """Each side's real label; failing that, its reading's label if certain; or else None."""
        labels = []
        for side, (evaluation, answer) in enumerate(zip(*evidence[1:3], strict=True)):
            contenders = (
                [] if answer.label is not None else self.models[side].contenders(evaluation)
            )
            is_sure = len(contenders) == 1
            labels.append(self.judge.labels[side][contenders[0]] if is_sure else answer.label)
        return labels

    def _labels_differ(self, evidence: Evidence) -> bool:
        one, other = self._labels(evidence)
        return None not in (one, other) and one != other

    def _values_differ(self, evidence: Evidence) -> bool:
        """Whether the predictions differ by more than both libraries' rounding.

        For a side that was not run, the prediction of its reading is used.
        """
        ends = []
        for model, evaluation, answer in zip(self.models, *evidence[1:3], strict=True):
            allowed = allowed_values(model, evaluation, len(answer.values))
            if len(answer.values) not in (0, len(allowed)):
                return False
            radii = [nearest_double((high - low) / 2) for low, high in allowed]
            centres = answer.values or midpoints(allowed)
            # Reversed, since a binary classifier may give only the second class's value.
            ends.append(list(zip(centres, radii, strict=True))[::-1])
        return any(_are_apart(x, y, r + s) for (x, r), (y, s) in zip(*ends, strict=False))

    def is_rounding_too_large(self, evidence: Evidence) -> bool:
        """Whether the two real outputs are further apart than the tolerance allows."""
        one, other = (answer.values[::-1] for answer in evidence.answers)
        if any(math.isfinite(x) != math.isfinite(y) for x, y in zip(one, other, strict=False)):
            return True
        is_open = one and other and one != other
        limits = self.rounding_limits(evidence.evaluations[0].raw) if is_open else []
        return any(map(_are_apart, one, other, limits[::-1]))

    def rounding_limits(self, raw: Sequence[Fraction]) -> list[Fraction]:
        """How far apart the tolerance lets the predictions be. Empty if the links differ."""
        a, b = self.models
        if a.link != b.link:
            return []
        allowances = a.link.allowances(raw, self._tolerances, ROUNDOFF[a.sums] + ROUNDOFF[b.sums])
        return [allowance.enclosure(5)[1] for allowance in allowances]

    def _add(self, evidence: Evidence, kind: WitnessKind, cause: str) -> None:
        one, other = evidence.evaluations
        classes = tuple(self._labels(evidence)) if self._labels_differ(evidence) else None
        witness = Witness.at(self.judge.a, evidence.row, one.raw, other.raw, kind, cause, classes)
        self.witnesses.append(replace(witness, predictions=_predictions(evidence)))


def suspects(
    answers: Sequence[tuple[LibraryAnswer, LibraryAnswer]], among: Sequence[int]
) -> list[int]:
    """The rows at which the two runs differ most.

    This only chooses which rows to examine exactly.
    """

    def gap(row: int) -> float:
        (one, _), (other, _) = answers[row]
        gap: float = 0 if one == other else sum(map(abs, map(sub, one[::-1], other[::-1])))
        return gap if gap == gap else math.inf

    unlike = (row for row in among if labels_differ(answers[row]))
    return [*islice(unlike, SUSPECTS), *heapq.nlargest(SUSPECTS, among, key=gap)]


def labels_differ(answers: tuple[LibraryAnswer, LibraryAnswer]) -> bool:
    """Whether both libraries gave a label, and not the same one."""
    (_, one), (_, other) = answers
    return one is not None and other is not None and one != other


def _are_apart(x: float, y: float, most: Fraction | float) -> bool:
    if math.isfinite(x) and math.isfinite(y):
        return abs(Fraction(x) - Fraction(y)) > most
    return math.isfinite(x) or math.isfinite(y)


def _overflow_alike(ones: Sequence[float], others: Sequence[float]) -> bool:
    return bool(ones) and ones == others and not all(map(math.isfinite, ones))


def _predictions(evidence: Evidence) -> tuple[tuple[float, ...], tuple[float, ...]]:
    return evidence.answers[0].values, evidence.answers[1].values
