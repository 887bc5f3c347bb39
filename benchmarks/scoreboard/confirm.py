"""A true value found again in python-flint's Arb, by methods that share no code with the oracle."""

import multiprocessing
import resource
import sys
from fractions import Fraction
from pathlib import Path

from flint import arb, ctx

sys.path.append(str(Path(__file__).parents[1]))
import laws_peer as peer

CPU_SECONDS = 6
CLOSE = Fraction(1, 10**13)
_LONGEST_SERIES = 5000


def is_confirmed(op: str, given: dict, true: Fraction) -> bool:
    """Whether Arb agrees to 13 digits. It works in a child, since nothing else can stop it."""

    def work() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        sys.exit(not _agrees(op, given, true))

    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()
    return child.exitcode == 0


def _agrees(op: str, given: dict, true: Fraction) -> bool:
    law, _, function = op.partition("_")
    given = {k: [*map(Fraction, x)] if type(x) is list else Fraction(x) for k, x in given.items()}
    low, high = sorted([true * (1 - CLOSE), true * (1 + CLOSE)])
    for ctx.prec in (256, 1024, 4096):
        if "x" in given:
            rising = [peer.ball(low), _value(law, function, **given), peer.ball(high)]
        else:  # The tail at the two ends must lie on the two sides of q.
            rest = {key: x for key, x in given.items() if key != "q"}
            ends = [low, min(high, Fraction(1)) if law == "beta" else high]
            tail, ends = ("cdf", ends) if function == "ppf" else ("sf", ends[::-1])
            first, last = (_value(law, tail, x, **rest) for x in ends)
            rising = [first, peer.ball(given["q"]), last]
        if rising[0] < rising[1] < rising[2]:
            return True
    return False


def _value(law: str, function: str, x: Fraction, **given) -> arb:
    zero, nc = Fraction(0), given.get("nc", 0)
    if function.startswith("log"):
        return _value(law, function.removeprefix("log"), x, **given).log()
    if law in ("normal", "gamma"):
        return getattr(peer, law)(function, x, **given)
    if law == "beta" and x == 1 and function != "pdf":
        return arb(int(function == "cdf"))
    if (law, function) == ("chi2", "pdf") and nc <= _LONGEST_SERIES:  # Bessel's fails at large df.
        y, a = peer.ball(x) / 2, peer.ball(given["df"]) / 2
        return peer.poisson_mean(lambda j: y ** (a + j - 1) * (-y - (a + j).lgamma()).exp() / 2, nc)
    if law == "t" or (law != "form" and (function == "pdf" or nc <= _LONGEST_SERIES)):
        doubly = {"nc2": zero} if law in ("f", "beta") else {}
        return getattr(peer, law)(function, x, **given, **doubly)
    if law == "form":
        terms = list(zip(given["weights"], given["df"], given["noncentrality"], strict=True))
    elif law == "chi2":
        terms = [(Fraction(1), given["df"], nc)]
    elif law == "f":
        terms, x = [(1 / given["dfn"], given["dfn"], nc), (-x / given["dfd"], given["dfd"], 0)], 0
    else:
        terms, x = [(1 - x, 2 * given["a"], nc), (-x, 2 * given["b"], 0)], 0
    side = 1 if function == "sf" else -1
    return peer.integrated_tail(terms, given.get("sd", zero), x, side, ctx.prec // 4)
