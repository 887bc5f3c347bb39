"""Hold the fourth edition's vectors for the laws to unrelated methods, at 25 digits.

    python benchmarks/laws_vectors.py [OPERATION PATTERN ...]

Tails come from `laws_peer`, or with huge degrees from quadrature; moments from Arb's hypergeometric
functions. A root is confirmed by the tails on its two sides. A case gets a few seconds, and is
counted as open if that settles nothing.
"""

import multiprocessing
import resource
import sys
from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import pairwise

import laws_peer as peer
from flint import acb, arb, ctx
from laws_peer import ball
from scipy import stats

from partition_ref.oracle.cases import cases

CLOSE, ZERO, ONE = Fraction(1, 10**25), Fraction(0), Fraction(1)
CPU_SECONDS = 3
OTHER = {"cdf": "sf", "sf": "cdf", "pdf": "pdf"}
TAILS = {"gammainc": "cdf", "gammaincc": "sf", "betainc": "cdf", "betaincc": "sf"}


def exact(x: arb) -> Fraction:
    mantissa, exponent = x.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def by_quadrature(function, start: Fraction, step: Fraction, panels: int) -> arb:
    """Gauss's rule, with 24 nodes on each panel."""
    rule = [arb.legendre_p_root(24, k, weight=True) for k in range(24)]
    ends = [start + step * i for i in range(panels + 1)]
    values = (
        w * function((a + b + step * exact(x)) / 2) for a, b in pairwise(ends) for x, w in rule
    )
    return sum(values) * ball(abs(step)) / 2


def over_the_denominator(function: str, x: Fraction, df: Fraction, nc: Fraction) -> arb:
    """For t with many degrees: a mean over y = log S, around the integrand's peak."""

    def at(y: Fraction) -> arb:
        s = exact(ball(y).exp())
        normal = peer.normal(function, x * s, nc, ONE) * ball(s if function == "pdf" else 1)
        return normal * central_density(df / 2, s * s * df / 2) * ball(s * s * df)

    low, high, width = Fraction(-400), Fraction(4), exact(1 / ball(df).sqrt())
    while high - low > width / 8:
        middle = (low + high) / 2
        rises = at(middle + width / 64).mid() > at(middle).mid()
        low, high = (middle, high) if rises else (low, middle)
    return by_quadrature(at, low - 16 * width, width / 2, 64)


def with_huge_degrees(law: str, function: str, x: Fraction, g: dict) -> arb:
    size = g.get("df") or g.get("dfn") or g["a"]
    width = exact(1 / ball(size).sqrt())
    if function != "pdf":  # Outward from x, in panels over which the density falls moderately.
        density, h = partial(with_huge_degrees, law, "pdf", g=g), x / size**2
        slope = exact((density(x + h) / density(x)).log()) / h
        step = min(x * width * (ONE / 2 if law == "beta" else 2), 4 / abs(slope))
        tail = by_quadrature(density, x, step if slope < 0 else -step, 24)
        return tail if (slope < 0) == (function == "sf") else 1 - tail
    if law == "chi2":
        return peer.poisson_mean(lambda j: central_density(size / 2 + j, x / 2) / 2, g["nc"])
    return getattr(peer, law)("pdf", x, **g, nc2=ZERO)


def central_density(shape: Fraction, x: Fraction) -> arb:
    return (ball(shape - 1) * ball(x).log() - ball(x) - ball(shape).lgamma()).exp()


def value(law: str, function: str, x: Fraction, g: dict) -> arb:
    if law == "t" and g["df"] == "inf":
        return peer.normal(function, x, g["nc"], ONE)
    if g.get("dfd") == "inf":
        mean_square = value("chi2", function, x * g["dfn"], {"df": g["dfn"], "nc": g["nc"]})
        return mean_square * ball(g["dfn"] if function == "pdf" else 1)
    if g.get("dfn") == "inf":
        inverse = peer.gamma(OTHER[function], 1 / x, g["dfd"] / 2, 2 / g["dfd"])
        return inverse / ball(x * x if function == "pdf" else 1)
    largest = 0 if law in ("form", "normal") else max(g.values())
    if law == "t" and g["df"] > 400 and g["nc"] ** 2 < 4 * g["df"]:
        return over_the_denominator(function, x, **g)
    if largest > 2**50 and law != "gamma":
        return with_huge_degrees(law, function, x, g)
    if law == "t" and function != "pdf" and x * g["nc"] > 0 and abs(g["nc"]) > 15:
        square = {"dfn": ONE, "dfd": g["df"], "nc": g["nc"] ** 2}
        across = arb(0, peer.normal("sf", abs(g["nc"]), ZERO, ONE).upper())  # T's other side.
        return value("f", function if x > 0 else OTHER[function], x * x, square) + across
    is_slow = function != "pdf" and law != "t" and (largest > 2000 or g.get("nc", 0) > 300)
    if law == "form" or (is_slow and ctx.prec < 1000):
        return as_a_form(law, function, x, g)
    return getattr(peer, law)(function, x, **g, **({"nc2": ZERO} if law in ("f", "beta") else {}))


def as_a_form(law: str, function: str, x: Fraction, g: dict) -> arb:
    """By Arb's integrator. A density is the slope of a very short chord."""
    terms = {
        "form": lambda: [*zip(g["weights"], g["df"], g["noncentrality"], strict=True)],
        "gamma": lambda: [(g["scale"] / 2, 2 * g["shape"], 0)],
        "chi2": lambda: [(ONE, g["df"], g["nc"])],
        "f": lambda: [(1 / g["dfn"], g["dfn"], g["nc"]), (-x / g["dfd"], g["dfd"], 0)],
        "beta": lambda: [(1 - x, 2 * g["a"], g["nc"]), (-x, 2 * g["b"], 0)],
    }[law]()
    x, sd = ZERO if law in ("f", "beta") else x, g.get("sd", ZERO)
    side = 1 if x > sum(w * (k + nc) for w, k, nc in terms) else -1
    if function == "pdf":
        h = x / 2**55
        before, after = (peer.integrated_tail(terms, sd, x + k * h, side, 170) for k in (-1, 1))
        return side * (before - after) / ball(2 * h)
    tail = peer.integrated_tail(terms, sd, x, side, 130)
    return tail if (side > 0) == (function == "sf") else 1 - tail


def moment(law: str, power: int, g: dict) -> arb:
    """The mean of X, or of its square."""
    if law in ("chi2", "gamma", "form"):
        if law == "gamma":
            g = {"weights": [g["scale"] / 2], "df": [2 * g["shape"]], "noncentrality": [0]}
        elif law == "chi2":
            g = {"weights": [1], "df": [g["df"]], "noncentrality": [g["nc"]]}
        terms = list(zip(g["weights"], g["df"], g["noncentrality"], strict=True))
        mean = sum(w * (k + nc) for w, k, nc in terms)
        spread = sum(w * w * (2 * k + 4 * nc) for w, k, nc in terms) + g.get("sd", 0) ** 2
        return ball(mean**power + (power - 1) * spread)
    if law == "beta":
        a, c, mean = ball(g["a"]), ball(g["a"] + g["b"]), ball(g["nc"] / 2)
        series = acb(mean).hypgeom([a + power, c], [a, c + power]).real
        return a.rising(power) / c.rising(power) * (-mean).exp() * series
    b, order = ball(g.get("dfd") or g["df"]) / 2, arb(power) / (2 if law == "t" else 1)
    inverse = b**order * ((b - order).lgamma() - b.lgamma()).exp()
    if law == "t":
        return inverse * ball(g["nc"] ** power + power - 1)
    return (
        inverse * moment("chi2", power, {"df": g["dfn"], "nc": g["nc"]}) / ball(g["dfn"] ** power)
    )


def power_of(law: str, effect: Fraction, size: int, g: dict) -> arb:
    second = max(1, int(size * g.get("ratio", 0) + ONE / 2))
    if law == "t":
        null, scale = (
            {"dfn": ONE, "dfd": Fraction(size + second - 2)},
            1 / (ONE / size + ONE / second),
        )
    else:
        null = {"dfn": g["dfn"], "dfd": size - g["coefficients"]} if law == "f" else {"df": g["df"]}
        scale = size
    if null.get("dfd", 1) < 1:
        return arb(0)
    law = "chi2" if law == "chi2" else "f"
    critical = Fraction(
        (stats.chi2 if law == "chi2" else stats.f).isf(*map(float, (g["alpha"], *null.values())))
    )
    for _ in range(3):  # Newton's method, from SciPy's value.
        tail, slope = (value(law, name, critical, {**null, "nc": ZERO}) for name in ("sf", "pdf"))
        critical += exact((tail - ball(g["alpha"])) / slope)
    return 1 - value(law, "cdf", critical, {**null, "nc": effect**2 * scale})


def around_a_limit(op: str, g: dict, ours: Fraction, ends: list[Fraction]) -> list[arb]:
    law, x, tail = op.partition("_")[0], g.pop("x"), (1 - g.pop("level")) / 2
    if law == "cohens":
        n1, n2 = g["size"], int(g["size"] * g["ratio"] + ONE / 2)
        ends = [d * exact(ball(n1 * n2 / (n1 + n2)).sqrt()) for d in ends]
        law, g = "t", {"df": n1 + n2 - 2}
    elif law == "eta":
        law, ends = "f", [(g["dfn"] + g["dfd"] + 1) * share / (1 - share) for share in ends]
    goal = ball(tail if op.endswith("lower") else 1 - tail)
    if not ours:
        return [arb(0), goal, value(law, "sf", x, {**g, "nc": ZERO})]
    low, high = (value(law, "sf", x, {**g, "nc": nc}) for nc in ends)
    return [low, goal, high]


def around(op: str, g: dict, ours: Fraction) -> list[arb]:
    """Three numbers that are in order if our value is right."""
    law, _, function = op.partition("_")
    ends = [ours - abs(ours) * CLOSE - CLOSE**20, ours + abs(ours) * CLOSE + CLOSE**20]
    if "level" in g:
        return around_a_limit(op, g, ours, ends)
    if q := g.pop("q", None):
        tail, ends = ("cdf", ends) if function == "ppf" else ("sf", ends[::-1])
        return [value(law, tail, ends[0], g), ball(q), value(law, tail, ends[1], g)]
    if "target" in g:
        sizes = [(g["effect"], int(n)) for n in (ours - 1, ours)] if "effect" in g else []
        pairs = sizes or [(effect, int(g["size"])) for effect in ends]
        low, high = (power_of(law, *pair, g) if pair[1] else arb(0) for pair in pairs)
        return [low, ball(g["target"]), high]
    return [ball(ends[0]), true_value(op, g.pop("x", None), g), ball(ends[1])]


def true_value(op: str, x: Fraction, g: dict) -> arb:
    law, _, function = op.partition("_")
    if function == "plan_power":
        return power_of(law, g["effect"], int(g["size"]), g)
    if function in ("mean", "var"):
        mean = moment(law, 1, g)
        return mean if function == "mean" else moment(law, 2, g) - mean**2
    if op in ("gamma", "log_gamma"):
        return ball(x).gamma() if op == "gamma" else ball(x).lgamma()
    if op.startswith("betainc"):
        return value("beta", TAILS[op], x, {**g, "nc": ZERO})
    if op.startswith("gammainc"):
        return value("gamma", TAILS[op], x, {"shape": g["a"], "scale": ONE})
    if function.startswith("zero"):  # The recurrence in the degrees of freedom, from 2 down to 0.
        two, tail = {"df": 2 * ONE, **g}, function.removeprefix("zero_")
        step = 2 * peer.chi2("pdf", x, **two) * (1 if tail == "cdf" else -1)
        return (value(law, tail, x, two) if x else arb(int(tail == "sf"))) + step
    found = value(law, name := function.removeprefix("log"), x, g)
    if name == function:
        return found
    is_near_one = name != "pdf" and found > 0.5
    return (-value(law, OTHER[name], x, g)).log1p() if is_near_one else found.log()


def verdict(case) -> int:
    """0 if it is confirmed, 3 if it is refuted, and otherwise 1."""
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    ours = case.answer.outputs[0].enclosure(35)[0]
    for ctx.prec in (320, 1500, 6000):
        given = {
            key: [*map(Fraction, x)] if type(x) is list else x if x == "inf" else Fraction(x)
            for key, x in case.input.items()
        }
        low, middle, high = around(case.operation.name, given, ours)
        if low < middle < high or low > middle or middle > high:
            return 0 if low < middle < high else 3
    return 1


if __name__ == "__main__":
    tally = Counter()
    for case in cases(sys.argv[1:]):
        if case.edition == 4 and case.operation.clause == "note:16" and "doubly" not in case.id:
            fork = multiprocessing.get_context("fork")
            (child := fork.Process(target=lambda case=case: sys.exit(verdict(case)))).start()
            child.join()
            tally[found := {0: "confirmed", 3: "REFUTED"}.get(child.exitcode, "open")] += 1
            if child.exitcode:
                print(found, case.id, case.input, flush=True)
    print(dict(tally))
