"""Operations of John's paper."""

from collections.abc import Callable

from partition_ref.exact.real import Real
from partition_ref.john import Classifier, Setting, quantity
from partition_ref.oracle.operations.answer import Answer, Input


def classify(given: Input) -> Answer:
    """Any population with the least score is right, and the first is canonical."""
    rule = Classifier.from_samples(given["samples"], given["covariance"])
    verdict = rule.classify(given["point"])
    return Answer([{"scores": list(verdict.scores), "population": i} for i in verdict.best])


def of_setting(name: str, given: Input) -> Answer:
    return Answer([quantity(name).function(setting_from(given))])


def of_term(function: Callable[[int, Setting], Real], given: Input) -> Answer:
    return Answer([function(given["s"], setting_from(given))])


def of_populations(function: Callable[..., Real], given: Input) -> Answer:
    return Answer(
        [function(*(given[key] for key in ("means", "sizes", "covariance", "population")))]
    )


def setting_from(given: Input) -> Setting:
    return Setting(given["p"], given["n1"], given["n2"], distance=given["distance"])
