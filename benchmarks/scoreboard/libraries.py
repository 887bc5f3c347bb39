"""What each library is asked, as calls in its own language, and what its documents promise."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

PARAMETERS = {"chi2": "{df}", "f": "{dfn}, {dfd}", "beta": "{a}, {b}", "t": "{df}"}
FUNCTIONS = ("cdf", "sf", "pdf", "ppf", "isf")
LOGARITHMS = ("logcdf", "logsf", "logpdf")


@dataclass(frozen=True)
class Calls:
    """A call for each of some operations. `given` is an input, as floats."""

    name: str
    templates: dict[str, str]
    covers: Callable[[dict], bool] = lambda given: True
    is_disclaimed: Callable[[str, dict], bool] = lambda op, given: False
    absolute_error: Fraction | None = None


@dataclass(frozen=True)
class Library:
    title: str
    language: str
    preamble: str
    version: str
    """An expression in its language."""
    promise: str
    calls: list[Calls]
    linked: tuple[str, ...] = ()
    logarithms: tuple[Calls, ...] = ()

    @property
    def all_calls(self) -> list[Calls]:
        return [*self.calls, *self.logarithms]


def is_central(given: dict) -> bool:
    return not given.get("nc")


def templates(names: dict[str, str], forms: list[str], last: str = "") -> dict[str, str]:
    """`forms` has one for each function, with LAW for a law's name and ARGS for its parameters."""
    return {
        f"{law}_{function}": form.replace("LAW", name).replace("ARGS", PARAMETERS[law] + last)
        for law, name in names.items()
        for function, form in zip(FUNCTIONS, forms, strict=True)
    }


def _logarithms(
    forms: dict[str, str],
    central: dict[str, str],
    others: dict[str, str],
    noncentral: dict[str, str],
    last: str,
    **rest,
) -> tuple[Calls, Calls]:
    """As `templates`. `others` has each further law's name and parameters, with a space between."""

    def calls(laws: dict[str, str], last: str = "") -> dict[str, str]:
        named = {law: f"{name} {PARAMETERS[law]}{last}" for law, name in laws.items()}
        return {
            f"{law}_{function}": form.replace("LAW", name).replace("ARGS", arguments)
            for law, text in (named if last else named | others).items()
            for name, arguments in [text.split(" ", 1)]
            for function, form in forms.items()
        }

    return (
        Calls("log-central", calls(central), is_central),
        Calls("log-noncentral", calls(noncentral, last), lambda given: given["nc"] != 0, **rest),
    )


def _laws(*names: str | None) -> dict[str, str]:
    return {law: name for law, name in zip(PARAMETERS, names, strict=True) if name}


def _has_large_ncp(op: str, given: dict) -> bool:
    law = op.partition("_")[0]
    return law != "beta" and (given["nc"] ** 2 if law == "t" else given["nc"]) >= 80


def _suits_davies(given: dict) -> bool:
    weights = given["weights"]
    is_distinct = len({0, *weights}) == len(weights) + 1
    return is_distinct and all(k.is_integer() for k in given["df"])


def _suits_imhof(given: dict) -> bool:
    return _suits_davies(given) and given["sd"] == 0


def _suits_farebrother(given: dict) -> bool:
    return _suits_imhof(given) and min(*given["weights"], given["x"]) > 0


_SCIPY = [f"stats.LAW.{name}({{{x}}}, ARGS)" for name, x in zip(FUNCTIONS, "xxxqq", strict=True)]
_R = [
    "pLAW({x}, ARGS)",
    "pLAW({x}, ARGS, lower.tail = FALSE)",
    "dLAW({x}, ARGS)",
    "qLAW({q}, ARGS)",
    "qLAW({q}, ARGS, lower.tail = FALSE)",
]
_R_LOGARITHMS = {
    "logcdf": "pLAW({x}, ARGS, log.p = TRUE)",
    "logsf": "pLAW({x}, ARGS, lower.tail = FALSE, log.p = TRUE)",
    "logpdf": "dLAW({x}, ARGS, log = TRUE)",
}
_BOOST = [
    "cdf(LAW(ARGS), {x})",
    "cdf(complement(LAW(ARGS), {x}))",
    "pdf(LAW(ARGS), {x})",
    "quantile(LAW(ARGS), {q})",
    "quantile(complement(LAW(ARGS), {q}))",
]
_GSL = [
    "gsl_cdf_LAW_P({x}, ARGS)",
    "gsl_cdf_LAW_Q({x}, ARGS)",
    "gsl_ran_LAW_pdf({x}, ARGS)",
    "gsl_cdf_LAW_Pinv({q}, ARGS)",
    "gsl_cdf_LAW_Qinv({q}, ARGS)",
]
_MPMATH = {
    "chi2_cdf": "gammainc({df}/2, 0, {x}/2, regularized=True)",
    "chi2_sf": "gammainc({df}/2, {x}/2, regularized=True)",
    "beta_cdf": "betainc({a}, {b}, 0, {x}, regularized=True)",
    "beta_sf": "betainc({a}, {b}, {x}, 1, regularized=True)",
}
_R_LAWS = _laws("chisq", "f", "beta", "t")
_BOOST_CENTRAL = _laws("chi_squared", "fisher_f", "beta_distribution<>", "students_t")
_BOOST_NONCENTRAL = _laws(*(f"non_central_{x}" for x in ("chi_squared", "f", "beta", "t")))
_FORM = "{x}, {weights}, {df}, {noncentrality}"

LIBRARIES = {
    "scipy": Library(
        "SciPy", "python", "import scipy; from scipy import stats", "scipy.__version__",
        "The pages of `scipy.stats` for these laws state no accuracy and no range, so nothing is "
        "set apart. They say that the noncentral laws and the beta law use Boost.Math. Python's "
        "warnings count; `scipy.special.errstate` is left at its default.",
        [
            Calls("central", templates(_laws("chi2", "f", "beta", "t"), _SCIPY), is_central),
            Calls("noncentral", templates(_laws("ncx2", "ncf", None, "nct"), _SCIPY, ", {nc}")),
        ],
        logarithms=_logarithms(
            {name: f"stats.LAW.{name}({{x}}, ARGS)" for name in LOGARITHMS},
            _laws("chi2", "f", "beta", "t"),
            {"normal": "norm {mean}, {sd}", "gamma": "gamma {shape}, scale={scale}"},
            _laws("ncx2", "ncf", None, "nct"), ", {nc}",
        ),
    ),
    "r": Library(
        "R", "r", "library(stats)", "getRversion()",
        "The help pages for χ², F and t say that the noncentral code is meant for moderate `ncp`, "
        "and is not highly accurate for large values, above all in the tails. Large is taken here "
        "to start at 80, where `pchisq` changes its method; for t, at ncp² = 80, which is well "
        "inside the 37.62 that its page names. For the noncentral χ², beta and t they say that the "
        "upper tail suffers from cancellation, with a warning where that is likely to matter.",
        [
            Calls("central", templates(_R_LAWS, _R), is_central),
            Calls("noncentral", templates(_R_LAWS, _R, ", ncp = {nc}"),
                  is_disclaimed=_has_large_ncp),
        ],
        logarithms=_logarithms(
            _R_LOGARITHMS, _R_LAWS,
            {"normal": "norm {mean}, {sd}", "gamma": "gamma {shape}, scale = {scale}"},
            _R_LAWS, ", ncp = {nc}", is_disclaimed=_has_large_ncp,
        ),
    ),
    "boost": Library(
        "Boost.Math", "c++",
        "#include <boost/version.hpp>\n#include <boost/math/distributions.hpp>\n"
        "using namespace boost::math;",
        'std::to_string(BOOST_VERSION / 100000) + "." + std::to_string(BOOST_VERSION / 100 % 1000)',
        "The manual gives the errors measured on its own test data, and no bound. It warns that "
        "the noncentral t loses accuracy at a very large δ, and names 500; no case here has over "
        "200. The calls are in `double` with the default policy, which works in `long double` "
        "inside and throws on an error.",
        [
            Calls("central", templates(_BOOST_CENTRAL, _BOOST), is_central),
            Calls("noncentral", templates(_BOOST_NONCENTRAL, _BOOST, ", {nc}")),
        ],
        logarithms=_logarithms(
            {"logpdf": "logpdf(LAW(ARGS), {x})"}, _BOOST_CENTRAL,
            {"normal": "normal {mean}, {sd}", "gamma": "gamma_distribution<> {shape}, {scale}"},
            _BOOST_NONCENTRAL, ", {nc}",
        ),
    ),
    "gsl": Library(
        "GSL", "c++",
        "#include <gsl/gsl_cdf.h>\n#include <gsl/gsl_randist.h>", "GSL_VERSION",
        "GSL has only the central laws. Its manual says that the two tails and their inverses are "
        "computed separately, so that small results keep full accuracy. A call of its error "
        "handler counts as a warning.",
        [Calls("central", templates(_laws("chisq", "fdist", "beta", "tdist"), _GSL), is_central)],
        ("-lgsl", "-lgslcblas"),
    ),
    "mpmath": Library(
        "mpmath", "python", "import mpmath; from mpmath import betainc, gammainc",
        "mpmath.__version__",
        "mpmath has none of the laws, but its incomplete gamma and beta functions are the central "
        "χ² and beta tails. They run at the default 53 bits. Its manual guarantees only the "
        "working precision, and says that a user may have to set that much higher than the "
        "accuracy wanted. So every wrong answer is one of which it warns.",
        [Calls("central", _MPMATH, is_central, lambda op, given: True)],
    ),
    "compquadform": Library(
        "CompQuadForm", "r", "library(CompQuadForm)", 'packageVersion("CompQuadForm")',
        "These functions work to an absolute error, by default 10⁻⁴ for `davies`, 10⁻⁶ for `imhof` "
        "and 10⁻¹⁰ for `farebrother`, and are judged by that alone. A smaller tail has no right "
        "digit and is still right, which is why the ulps are so many. An `ifault` other than 0 "
        "counts as a warning, and so does an `abserr` that covers the error. Each function gets "
        "only the forms that its page allows.",
        [
            Calls("davies", {"form_sf": f"davies({_FORM}, {{sd}})"}, _suits_davies,
                  absolute_error=Fraction("1e-4")),
            Calls("imhof", {"form_sf": f"imhof({_FORM})"}, _suits_imhof,
                  absolute_error=Fraction("1e-6")),
            Calls("farebrother", {"form_sf": f"farebrother({_FORM})"}, _suits_farebrother,
                  absolute_error=Fraction("1e-10")),
        ],
    ),
}  # fmt: skip


def floats(given: dict) -> dict:
    return {k: list(map(float, x)) if isinstance(x, list) else float(x) for k, x in given.items()}


def call_text(template: str, given: dict, language: str) -> str:
    """The call, with literals that its language reads as exactly these doubles."""

    def literal(x: float | list) -> str:
        if isinstance(x, list):
            return f"c({', '.join(map(literal, x))})"
        text = repr(x) if language == "c++" else repr(x).removesuffix(".0")
        if language != "r" or (Fraction(text) == x and len(text) < 17):
            return text
        # R does not round a long decimal correctly.
        digits, _, exponent = x.hex().partition("p")
        return f"{digits.rstrip('0').rstrip('.')}p{exponent}"

    return template.format(**{key: literal(x) for key, x in given.items()})
