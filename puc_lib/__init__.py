"""Learning from positive and unlabelled data under covariate shift."""

# ruff: noqa: F401
from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.4.0"

# A name is loaded on first use, so that ``puc --help`` does not wait for scikit-learn.
# Enter a new one twice: here, and in the imports below, which type checkers and editors read.
_MODULES = {
    "_common.encoder": "TableEncoder",
    "_paper.classifiers": (
        "PUClassifier PUcClassifier PUcTeClassifier FixedNegativeClassifier "
        "PNClassifier PNcClassifier"
    ),
    "_paper.ratio": "RuLSIF",
    "_practice.default.adapter": "PUAdapter",
    "_practice.default.auto": "AutoPUClassifier",
    "_practice.shift.classifier_ratio": "ClassifierRatio",
    "_practice.shift.diagnosis": "diagnose_shift",
    "_practice.shift.headroom": "shift_headroom",
    "_practice.shift.non_negative": "NonNegativePUClassifier",
    "_practice.prior.estimate": "estimate_prior prior_interval",
    "_practice.prior.interval": "PriorInterval",
    "_practice.shift.target": "evaluate_on_target",
    "_slides.logistic": "PULogisticRegression",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

if TYPE_CHECKING:
    from puc_lib import metrics, risks, scenarios
    from puc_lib._common.encoder import TableEncoder
    from puc_lib._paper.classifiers import (
        FixedNegativeClassifier,
        PNcClassifier,
        PNClassifier,
        PUcClassifier,
        PUClassifier,
        PUcTeClassifier,
    )
    from puc_lib._paper.ratio import RuLSIF
    from puc_lib._practice.default.adapter import PUAdapter
    from puc_lib._practice.default.auto import AutoPUClassifier
    from puc_lib._practice.prior.estimate import estimate_prior, prior_interval
    from puc_lib._practice.prior.interval import PriorInterval
    from puc_lib._practice.shift.classifier_ratio import ClassifierRatio
    from puc_lib._practice.shift.diagnosis import diagnose_shift
    from puc_lib._practice.shift.headroom import shift_headroom
    from puc_lib._practice.shift.non_negative import NonNegativePUClassifier
    from puc_lib._practice.shift.target import evaluate_on_target
    from puc_lib._slides.logistic import PULogisticRegression
else:
    __all__ = [*_HOMES, "metrics", "risks", "scenarios"]

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'puc_lib' has no attribute {name!r}")
        module = import_module(f"puc_lib.{_HOMES.get(name, name)}")
        return getattr(module, name) if name in _HOMES else module

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
