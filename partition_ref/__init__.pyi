# The public names. Type checkers read this file, and __init__.py loads each name as it says.
from partition_ref import distributions, john, lda, tables
from partition_ref.data.sample_csv import read_csv
from partition_ref.errors import (
    InputError,
    MissingExtraError,
    PartitionRefError,
    WorkLimitError,
)
from partition_ref.exact import functions as reals
from partition_ref.exact.numbers import INF, rational
from partition_ref.exact.real import Real
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.boxes.box import Box, NotABoxError
from partition_ref.gordon_olshen.boxes.partition import NotAPartitionError, Partition
from partition_ref.gordon_olshen.cuts.cases import quantile_cut_cases, quantile_cut_verdict
from partition_ref.gordon_olshen.cuts.norm import norm, width
from partition_ref.gordon_olshen.cuts.search import NoQuantileCutError, quantile_cut
from partition_ref.gordon_olshen.files.store import load, save
from partition_ref.gordon_olshen.measures.combined import Mixture, Product
from partition_ref.gordon_olshen.measures.discrete import (
    DiscreteMeasure,
    EmpiricalMeasure,
    EmpiricalMixture,
)
from partition_ref.gordon_olshen.measures.measure import Measure
from partition_ref.gordon_olshen.measures.polynomial import PolynomialDensity, Uniform
from partition_ref.gordon_olshen.measures.populations import Cantor, CosineLaw, Normal
from partition_ref.gordon_olshen.risks import cosine_example
from partition_ref.gordon_olshen.risks.bayes import bayes_risk
from partition_ref.gordon_olshen.risks.risk import expected_risk, learning_curve, risk
from partition_ref.gordon_olshen.rules.aid import ForcedAID, Rule4
from partition_ref.gordon_olshen.rules.certificate import certificate
from partition_ref.gordon_olshen.rules.fictitious import Linear
from partition_ref.gordon_olshen.rules.friedman import ForcedFriedman, Friedman
from partition_ref.gordon_olshen.rules.growth import fit
from partition_ref.gordon_olshen.rules.rule1 import Rule1, Rule2
from partition_ref.gordon_olshen.rules.rule3 import Rule3
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.rules.verifier import verify
from partition_ref.gordon_olshen.trees.tree import DecisionTree
from partition_ref.models.audit.entry import audit
from partition_ref.models.audit.view import paper_view
from partition_ref.models.compare.comparison import compare
from partition_ref.models.criteria.best_split import (
    absolute_error,
    aid,
    entropy,
    friedman_mse,
    gini,
    kolmogorov_smirnov,
    log_loss,
    poisson,
    squared_error,
    stoller,
)
from partition_ref.models.exporting import export_model
from partition_ref.models.imported import CannotJudgeError
from partition_ref.models.model import Model
from partition_ref.models.readers.model_sources import import_model
from partition_ref.models.readers.sources import export_tree, import_tree
from partition_ref.teaching import pictures as plot
from partition_ref.teaching.explanations import explain
from partition_ref.teaching.iris import iris
from partition_ref.version import VERSION as __version__

__all__ = [
    "INF",
    "BasicBox",
    "Box",
    "CannotJudgeError",
    "Cantor",
    "CosineLaw",
    "DecisionTree",
    "DiscreteMeasure",
    "EmpiricalMeasure",
    "EmpiricalMixture",
    "ForcedAID",
    "ForcedFriedman",
    "Friedman",
    "InputError",
    "Linear",
    "Measure",
    "MissingExtraError",
    "Mixture",
    "Model",
    "NoQuantileCutError",
    "Normal",
    "NotABoxError",
    "NotAPartitionError",
    "Partition",
    "PartitionRefError",
    "PolynomialDensity",
    "Product",
    "Real",
    "Rule1",
    "Rule2",
    "Rule3",
    "Rule4",
    "Tree",
    "Uniform",
    "WorkLimitError",
    "__version__",
    "absolute_error",
    "aid",
    "audit",
    "bayes_risk",
    "certificate",
    "compare",
    "cosine_example",
    "distributions",
    "entropy",
    "expected_risk",
    "explain",
    "export_model",
    "export_tree",
    "fit",
    "friedman_mse",
    "gini",
    "import_model",
    "import_tree",
    "iris",
    "john",
    "kolmogorov_smirnov",
    "lda",
    "learning_curve",
    "load",
    "log_loss",
    "norm",
    "paper_view",
    "plot",
    "poisson",
    "quantile_cut",
    "quantile_cut_cases",
    "quantile_cut_verdict",
    "rational",
    "read_csv",
    "reals",
    "risk",
    "save",
    "squared_error",
    "stoller",
    "tables",
    "verify",
    "width",
]
