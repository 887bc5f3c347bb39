"""One library's answers, judged by the runner of `partition-ref check` and by its own promise."""

import math
import sys
from fractions import Fraction
from functools import cache, partial
from itertools import count, islice
from pathlib import Path

from confirm import is_confirmed
from libraries import LIBRARIES, Calls, call_text, floats
from port import Worker

from partition_ref.data.json_text import json_line
from partition_ref.exact.draws import Draws
from partition_ref.oracle.cases import Case, cases
from partition_ref.oracle.examiner import Examiner
from partition_ref.oracle.judge import Level, Standard
from partition_ref.oracle.nearby import is_fair, plainest
from partition_ref.oracle.operations import operation
from partition_ref.oracle.ports import ProcessPort

DIGITS = 6
_TRIALS = 60
_CANDIDATES = 3
_THREE_DIGITS = 2**42  # In ulps.


def measured(key: str, size: int) -> dict:
    library, functions = LIBRARIES[key], []
    (worker := Worker(library)).stop()
    for calls in library.calls:
        with examined(key, calls) as port:
            for op, template in calls.templates.items():
                print(key, calls.name, op, file=sys.stderr)
                asked = [x for x in _cases(op, size) if calls.covers(floats(x.input))]
                answers = [judged(port, calls, case) for case in asked]
                failure = smallest_failure(port, calls, list(zip(asked, answers, strict=True)))
                if failure:
                    failure["call"] = call_text(template, failure["given"], library.language)
                found = {"answers": answers, "failure": failure}
                functions.append({"op": op, "kind": calls.name, "template": template, **found})
    return {"version": worker.version, "size": size, "functions": functions}


def examined(key: str, calls: Calls) -> Examiner:
    command = [sys.executable, str(Path(__file__).with_name("port.py")), key, calls.name]
    return Examiner(partial(ProcessPort, command, 120), Standard(Level(digits=DIGITS)))


@cache
def _cases(name: str, size: int) -> list[Case]:
    """The vectors of edition 2, fresh ones, and more that are central. Quantiles cost more."""
    op, draws = operation(name), Draws(0, f"scoreboard {name}")
    size = size // 2 if "q" in op.inputs else size * 4 if name == "form_sf" else size
    drawn = (Case.of(op, op.batches[0].draft(draws), 0) for _ in count())
    found = [*(case for case in cases([name]) if case.edition == 2), *islice(drawn, size)]
    if "nc" in op.inputs:
        found += islice((case for case in drawn if case.input["nc"] == "0"), size // 2)
    return [case for case in {case.id: case for case in found}.values() if is_asked(case)]


def is_asked(case: Case) -> bool:
    """No library is blamed for underflow, a convention, or a digit that rests on q's last bits."""
    q, x = Fraction(case.input.get("q", 0)), case.input.get("x")
    if any(0 < abs(q - level) < 2**-21 for level in (Fraction(1, 2), 1)):
        return False
    ends = {"chi2_pdf": ["0"], "f_pdf": ["0"], "beta_pdf": ["0", "1"]}
    if x in ends.get(case.operation.name.replace("_log", "_"), []) or not (
        case.doubles and is_fair(case, Fraction)
    ):
        return False
    true = case.answer.outputs[0]
    return true.exact != 1 and abs(float(true)) > 1e-300


def judged(port: Examiner, calls: Calls, case: Case) -> dict:
    result, given, true = port.result(case), floats(case.input), case.answer.outputs[0]
    reply = port.last_reply
    is_right, is_flagged = result.status == "passed", result.ulps is None or reply["warning"]
    if calls.absolute_error and result.ulps is not None:
        error = abs(true - Fraction(float(reply["output"])))
        is_right = error <= calls.absolute_error
        is_flagged = is_flagged or error <= Fraction(reply["bound"])
    is_disclaimed = calls.is_disclaimed(case.operation.name, given)
    outcomes = {
        "right": is_right,
        "flagged": is_flagged,
        "disclaimed": is_disclaimed,
        "silent": True,
    }
    return {
        "op": case.operation.name,
        "outcome": next(name for name, holds in outcomes.items() if holds),
        "ulps": None if result.ulps is None else float(min(result.ulps, Fraction(10**300))),
        "given": given,
        "output": reply.get("output", reply.get("error")),
        "true": str(true.decimal(17)),
        "depth": _depth(case),
    }


def _depth(case: Case) -> float:
    """For the picture: −log₁₀ of the value, or for a quantile of q."""
    level = float(case.input["q"]) if "q" in case.input else float(case.answer.outputs[0])
    return -math.log10(abs(level))


def smallest_failure(port: Examiner, calls: Calls, answered: list[tuple[Case, dict]]) -> dict:
    """Of the worst kind there is, shrunk and confirmed. Empty if Arb confirms none in its time."""

    def gravity(answer: dict) -> tuple[bool, bool]:
        return answer["outcome"] == "silent", answer["ulps"] > _THREE_DIGITS

    wrong = [pair for pair in answered if pair[1]["outcome"] in ("silent", "disclaimed")]
    gravest = max((gravity(answer) for _, answer in wrong), default=None)

    def fails(case: Case) -> bool:
        if not (is_asked(case) and calls.covers(floats(case.input))):
            return False
        answer = judged(port, calls, case)
        return answer["outcome"] in ("silent", "disclaimed") and gravity(answer) == gravest

    def length(case: Case) -> int:
        return len(json_line(case.input))

    starts = sorted((case for case, answer in wrong if gravity(answer) == gravest), key=length)
    smallest = (plainest(case, fails, port.held, _TRIALS) for case in starts[:_CANDIDATES])
    for case in sorted(smallest, key=length):
        answer = judged(port, calls, case)
        if is_confirmed(case.operation.name, case.input, Fraction(answer["true"])):
            return answer
    return {}
