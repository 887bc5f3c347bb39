"""John's rule at one point, his error among its bounds, and his series term by term."""

from collections.abc import Iterator

from partition_ref.errors import InputTypeError, WorkLimitError
from partition_ref.exact.numbers import integer
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import decimal_text
from partition_ref.john.classifier import Classification, significance_level
from partition_ref.john.probability import error_probability
from partition_ref.john.quantities import QUANTITIES
from partition_ref.john.series import Series
from partition_ref.john.setting import Setting
from partition_ref.limits import MAX_EXPLAINED_TERMS
from partition_ref.teaching.explanations.document import Block, Math, Phrase, TextTable
from partition_ref.teaching.explanations.notation import listed, number, ratio, rounded

_SCORE = Math(
    "z = N/(N+1) (mean - x) Σ⁻¹ (mean - x)′",
    r"z = \frac{N}{N+1} (\bar x - x) \Sigma^{-1} (\bar x - x)'",
)
_ERROR = Math("P = Pr(u·v < 0)", r"P = \Pr(u \cdot v \lt 0)")
_PARAMETERS = {
    "rho": Math("ρ = √(N1 N2/((N1+1)(N2+1)))", r"\rho = \sqrt{N_1 N_2/((N_1+1)(N_2+1))}"),
    "delta": Math("δ = Δ √(N2/(N2+1))", r"\delta = \Delta \sqrt{N_2/(N_2+1)}"),
    "eta": Math("η = δ/√(2(1-ρ))", r"\eta = \delta/\sqrt{2(1-\rho)}"),
    "zeta": Math("ζ = δ/√(2(1+ρ))", r"\zeta = \delta/\sqrt{2(1+\rho)}"),
}
_RISING = ("rao_bound", "simple_bound", "concavity_bound", "probability", "half_bound")


def classification(verdict: Classification, *, digits: int = 6) -> Iterator[Block]:
    if verdict.p is None:
        raise InputTypeError("only a classification by John's rule has an explanation")
    yield f"The point goes to population {verdict.population}, which has the least z (5.1)."
    yield "Here ", _SCORE, ". The least z has the greatest significance level."
    best = verdict.best
    rows = (
        (i, ratio(z), rounded(significance_level(z, verdict.p), digits), "least" * (i in best))
        for i, z in enumerate(verdict.scores)
    )
    yield TextTable(("population", "z", "level", ""), rows, len(verdict.scores))
    if verdict.tied:
        yield "Populations ", listed(best), " tie. The paper is silent, and the first is taken."


def setting(given: Setting, *, digits: int = 10) -> Iterator[Block]:
    error = rounded(error_probability(given), digits)
    yield "At ", _numbers(given), " the error ", _ERROR, " is ", error, "."

    def row(name: str, meaning: Phrase) -> tuple[Phrase, ...]:
        entry = QUANTITIES[name]
        try:
            value: Phrase = rounded(entry.function(given), digits, entry.outward or "nearest")
        except WorkLimitError as reason:
            value = f"none: {reason}"
        return f"({entry.clause})", meaning, value

    # With both means known η is infinite.
    rows = [row(*x) for x in _PARAMETERS.items() if not (given.means_known and x[0] == "eta")]
    yield TextTable(("clause", "parameter", "value"), rows)
    yield "The error among its bounds, rising. Each bound is rounded outward."
    rows = [row(name, QUANTITIES[name].summary) for name in _RISING]
    yield TextTable(("clause", "quantity", "value"), rows)


def series(expansion: Series, *, terms: int = 20, digits: int = 10) -> Iterator[Block]:
    count = integer(terms, "terms", least=1, most=MAX_EXPLAINED_TERMS)
    clause = "(4.9), which starts from 1/2," if expansion.odd_only else "(3.5)"
    error = rounded(error_probability(expansion.setting), digits)
    yield f"The series {clause} at ", _numbers(expansion.setting), " sums to ", error, "."
    yield "Each sum is within its tail bound of that. The bounds are rounded up."

    def rows() -> Iterator[tuple[Phrase, ...]]:
        total = expansion.partial_sum(0)
        for n in range(count):
            total += (term := expansion.term(n))
            tail = rounded(expansion.tail_bound(n + 1), 3, "up")
            yield n + 1, rounded(term, digits), rounded(total, digits), tail

    yield TextTable(("terms", "last term", "sum", "tail bound"), rows())


def real(value: Real, *, digits: int = 20) -> Iterator[Block]:
    if value.exact is not None:
        yield "This is exactly ", ratio(value.exact), "."
        return
    yield "This is ", rounded(value, digits), ", and every digit is proved."
    low, high = (decimal_text(value.decimal(digits, rounding=way)) for way in ("down", "up"))
    yield f"It was enclosed ever more tightly until that was settled. It is from {low} to {high}."


def _numbers(given: Setting) -> Phrase:
    symbols = Math("p", "p"), Math("N1", "N_1"), Math("N2", "N_2"), Math("Δ²", r"\Delta^2")
    values = map(number, (given.p, given.n1, given.n2, given.distance_squared))
    return listed((symbol, " = ", value) for symbol, value in zip(symbols, values, strict=True))
