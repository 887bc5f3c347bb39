"""The rules that people use in place of John's: Fisher's LDA and the nearest centroid.

A function of p, N₁, N₂ and Δ takes a `john.Setting`, or else the setting's keywords.

Start reading at `design.py`, which reduces each rule to one form, and then `probability.py`.

>>> from partition_ref.lda import error_probability
>>> error_probability(p=10, n=10, distance=2).decimal(places=6)
Decimal('0.284822')
"""

from partition_ref.john.classifier import Classification as Verdict
from partition_ref.lda.approximations import Approximation, approximation
from partition_ref.lda.classifier import (
    LinearDiscriminant,
    NearestCentroid,
    pooled_covariance,
)
from partition_ref.lda.pilot import Pilot
from partition_ref.lda.planning import BestFeatures, LeastSizes, best_features, least_size
from partition_ref.lda.probability import bayes_risk, error_probability, overall_error, prior_cutoff
from partition_ref.lda.simulation import simulate

__all__ = [
    "Approximation",
    "BestFeatures",
    "LeastSizes",
    "LinearDiscriminant",
    "NearestCentroid",
    "Pilot",
    "Verdict",
    "approximation",
    "bayes_risk",
    "best_features",
    "error_probability",
    "least_size",
    "overall_error",
    "pooled_covariance",
    "prior_cutoff",
    "simulate",
]
