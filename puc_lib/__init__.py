"""Learning from positive and unlabelled data under covariate shift."""

from puc_lib import metrics, risks, scenarios
from puc_lib._core.prior import PriorInterval
from puc_lib._estimators.adapter import PUAdapter
from puc_lib._estimators.auto import AutoPUClassifier
from puc_lib._estimators.diagnosis import diagnose_shift
from puc_lib._estimators.logistic import PULogisticRegression
from puc_lib._estimators.non_negative import NonNegativePUClassifier
from puc_lib._estimators.one_class_shift import FixedNegativeClassifier, PUcTeClassifier
from puc_lib._estimators.pn import PNcClassifier, PNClassifier
from puc_lib._estimators.prior import estimate_prior, prior_interval
from puc_lib._estimators.pu import PUcClassifier, PUClassifier
from puc_lib._estimators.ratio import RuLSIF

__version__ = "0.2.0"

__all__ = [
    "AutoPUClassifier",
    "FixedNegativeClassifier",
    "NonNegativePUClassifier",
    "PNClassifier",
    "PNcClassifier",
    "PUAdapter",
    "PUClassifier",
    "PULogisticRegression",
    "PUcClassifier",
    "PUcTeClassifier",
    "RuLSIF",
    "diagnose_shift",
    "PriorInterval",
    "estimate_prior",
    "metrics",
    "prior_interval",
    "risks",
    "scenarios",
]
