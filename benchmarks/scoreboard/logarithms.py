"""The scoreboard's last section, on the libraries' own logarithms of tails and densities.

    python benchmarks/scoreboard/logarithms.py

It measures them on the published vectors, and replaces that section alone.
"""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from libraries import LIBRARIES, LOGARITHMS, Library, call_text, floats
from measure import examined, is_asked, judged, smallest_failure
from port import Worker

from partition_ref.oracle.cases import cases

PAGE = Path(__file__).parents[2] / "docs/scoreboard.md"
HEADING = "\n## The logarithms\n"
INTRODUCTION = """
These calls are put to the vectors of `*_logcdf`, `*_logsf` and `*_logpdf`, and are not in the
totals above. A cell counts the right answers, by the same standard, with the silently wrong ones in
brackets. *Underflows* are the cases whose tail or density is itself below the least double, so that
taking its logarithm gives −∞. Boost has only `logpdf` for these laws; the others have none.
Below the table is the smallest silently wrong call for each law, where Arb confirmed one.
"""
_LEAST_LOGARITHM = math.log(5e-324)


def _cell(answers: list[dict]) -> str:
    counts = Counter(x["outcome"] for x in answers)
    silent = f" ({counts['silent']})" if counts["silent"] else ""
    return f"{counts['right']} of {len(answers)}{silent}" if answers else ""


def _measured(key: str, library: Library) -> tuple[list[str], list[str]]:
    """The library's rows of the table, and its smallest silently wrong call for each law."""
    rows, failures = [], []
    for calls in library.logarithms:
        with examined(key, calls) as port:
            for law in dict.fromkeys(op.partition("_")[0] for op in calls.templates):
                asked = [
                    case
                    for case in cases([op for op in calls.templates if op.startswith(f"{law}_")])
                    if "infinite" not in case.flags
                    and is_asked(case)
                    and calls.covers(floats(case.input))
                ]
                pairs = [(case, judged(port, calls, case)) for case in asked]
                columns = [[x for _, x in pairs if x["op"].endswith(name)] for name in LOGARITHMS]
                columns.append([x for _, x in pairs if Fraction(x["true"]) < _LEAST_LOGARITHM])
                kind = "noncentral " * calls.name.endswith("noncentral")
                rows.append(" | ".join([f"{kind}`{law}`", *map(_cell, columns)]))
                silent = [pair for pair in pairs if pair[1]["outcome"] == "silent"]
                if found := smallest_failure(port, calls, silent):
                    call = call_text(calls.templates[found["op"]], found["given"], library.language)
                    mark = ";  //" if library.language == "c++" else "  #"
                    values = f"{float(found['output']):.10g}, not {float(found['true']):.10g}"
                    failures.append(f"{call}{mark} {values}")
    return rows, failures


def _lines() -> Iterator[str]:
    yield HEADING + INTRODUCTION
    yield "| Library | Law | `logcdf` | `logsf` | `logpdf` | Underflows |"
    yield "|---|---|--:|--:|--:|--:|"
    blocks = []
    for key, library in LIBRARIES.items():
        if library.logarithms:
            (worker := Worker(library)).stop()
            rows, failures = _measured(key, library)
            for i, row in enumerate(rows):
                yield f"| {f'{library.title} {worker.version}' * (not i)} | {row} |"
            if failures:
                blocks += [f"\n```{library.language}\n{library.preamble}", *failures, "```"]
    yield from blocks


def write() -> None:
    section = "\n".join(_lines()) + "\n"
    PAGE.write_text(PAGE.read_text("utf-8").partition(HEADING)[0] + section, "utf-8")


if __name__ == "__main__":
    write()
