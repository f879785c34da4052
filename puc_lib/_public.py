"""The names of ``puc_lib`` itself. Whatever is imported here is public."""

# ruff: noqa: F401
from puc_lib import metrics, risks, scenarios
from puc_lib._paper.one_class_shift import FixedNegativeClassifier, PUcTeClassifier
from puc_lib._paper.pn import PNcClassifier, PNClassifier
from puc_lib._paper.pu import PUcClassifier, PUClassifier
from puc_lib._paper.ratio import RuLSIF
from puc_lib._practice.adapter import PUAdapter
from puc_lib._practice.auto import AutoPUClassifier
from puc_lib._practice.diagnosis import diagnose_shift
from puc_lib._practice.non_negative import NonNegativePUClassifier
from puc_lib._practice.prior import estimate_prior, prior_interval
from puc_lib._practice.prior_curves import PriorInterval
from puc_lib._practice.target import evaluate_on_target
from puc_lib._slides.logistic import PULogisticRegression
