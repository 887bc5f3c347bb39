"""The result of an audit, of one tree or of an ensemble."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from heapq import merge
from itertools import groupby
from operator import attrgetter

from partition_ref.data.columns import Numbers
from partition_ref.errors import counted
from partition_ref.models.audit.verdicts import (
    AuditFinding,
    NodeVerdict,
    NumberVerdict,
    VerdictKind,
)
from partition_ref.models.audit.wording import Wording

_MOST_FAULTS_SHOWN = 20


class AuditResult(ABC):
    """What the audits of a tree and of an ensemble share. It is true if there is no fault."""

    criterion: str
    strict: bool
    unjudged: tuple[str, ...]
    """The aspects of the tree's growth that could not be judged, and why."""
    library: str | None
    """The library and version whose `apply` confirmed the routing. None for the JSON form."""

    @property
    @abstractmethod
    def findings(self) -> tuple[AuditFinding, ...]:
        """Whatever is not exactly right, node by node. Each has a `cause`."""

    @property
    @abstractmethod
    def counts(self) -> Counter[VerdictKind]:
        """How many nodes have each verdict."""

    @abstractmethod
    def in_words(self, finding: AuditFinding) -> str: ...

    @property
    def faults(self) -> tuple[AuditFinding, ...]:
        """The findings that fail the audit. Those that rounding explains count only if `strict`."""
        excused = ("convention",) if self.strict else ("convention", "rounding")
        return tuple(finding for finding in self.findings if finding.cause not in excused)

    @property
    def rounding(self) -> tuple[AuditFinding, ...]:
        """The findings that the library's own arithmetic explains."""
        return tuple(finding for finding in self.findings if finding.cause == "rounding")

    @property
    def conventions(self) -> tuple[AuditFinding, ...]:
        """The findings that are right under another accepted definition."""
        return tuple(finding for finding in self.findings if finding.cause == "convention")

    @property
    def ok(self) -> bool:
        return not self.faults

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in sorted(self.counts.items()))
        found = counted(len(self.faults), "fault") if self.faults else "No fault"
        sentences = [f"{found} in {self._size}, by {self.criterion}: {counts}."]
        for cause, findings in ("Rounding", self.rounding), ("A convention", self.conventions):
            if kinds := sorted(Counter(finding.kind for finding in findings).items()):
                listed = ", ".join(f"{count:,} {kind}" for kind, count in kinds)
                sentences.append(f"{cause} explains {listed}.")
        if any((fault.node, fault.kind) == (0, "wrong-value") for fault in self.faults):
            sentences.append("A root's value is wrong, so check that y is the one that was fitted.")
        if self.unjudged:
            sentences.append(f"Not judged: {'; '.join(self.unjudged)}.")
        return " ".join(sentences)

    @property
    def _size(self) -> str:
        return counted(self.counts.total(), "node")

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        faults = self.faults
        lines = list(map(self.in_words, faults[:_MOST_FAULTS_SHOWN]))
        if more := len(faults) - len(lines):
            lines.append(f"... and {more:,} more")
        return "\n".join([*lines, self.summary])

    def __repr__(self) -> str:
        return f"<Audit: {self.summary}>"


@dataclass(frozen=True, repr=False)
class Audit(AuditResult):
    """A verdict on each of a tree's nodes, and on each stored number that is not right."""

    criterion: str
    nodes: tuple[NodeVerdict, ...]
    stored: tuple[NumberVerdict, ...]
    strict: bool
    unjudged: tuple[str, ...]
    names: tuple[str, ...]
    numbers: tuple[Numbers, ...]
    """The number type in which each column was given."""
    library: str | None

    @cached_property
    def findings(self) -> tuple[AuditFinding, ...]:
        of_splits: list[AuditFinding] = [verdict for verdict in self.nodes if verdict.cause]
        return tuple(merge(of_splits, self.stored, key=attrgetter("node")))

    @property
    def counts(self) -> Counter[VerdictKind]:
        return Counter(verdict.kind for verdict in self.nodes)

    def in_words(self, finding: AuditFinding) -> str:
        return Wording(self.names, self.numbers)(finding)

    def describe(self, node: int) -> str:
        """One node's verdict in words, and a line for each of its numbers that is not right."""
        verdict = self.nodes[node]
        return "\n".join(map(self.in_words, [verdict, *self._stored_by_node.get(verdict.node, ())]))

    @cached_property
    def _stored_by_node(self) -> dict[int, list[NumberVerdict]]:
        return {node: list(found) for node, found in groupby(self.stored, attrgetter("node"))}


@dataclass(frozen=True, repr=False)
class EnsembleAudit(AuditResult):
    """An audit of each tree. For boosting, they are ordered by stage and then by class."""

    criterion: str
    members: tuple[Audit, ...]
    strict: bool
    unjudged: tuple[str, ...]
    library: str | None

    @cached_property
    def findings(self) -> tuple[AuditFinding, ...]:
        members = enumerate(self.members)
        return tuple(x._replace(tree=i) for i, member in members for x in member.findings)

    @property
    def counts(self) -> Counter[VerdictKind]:
        return sum((member.counts for member in self.members), Counter[VerdictKind]())

    def in_words(self, finding: AuditFinding) -> str:
        return f"tree {finding.tree}, {self.members[finding.tree or 0].in_words(finding)}"

    @property
    def _size(self) -> str:
        return f"{super()._size} of {counted(len(self.members), 'tree')}"
