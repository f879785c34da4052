"""PU probabilities from any scikit-learn classifier."""

import warnings
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from puc_lib._common import inputs
from puc_lib._common.encoder import ColumnWarning, TableEncoder
from puc_lib._common.inputs import take_rows
from puc_lib._common.samples import Samples, unwrapped, with_input_tags
from puc_lib._practice.default.calibrated import CalibratedPUClassifier, evenly_labelled
from puc_lib._practice.default.folds import is_whole, tabulate
from puc_lib._practice.default.held_out import FoldModels, HeldOut, Scorer, label_ceiling
from puc_lib._practice.default.link import needed_stretch
from puc_lib._practice.shift.weights import importance_weights

_SUREST = 1e-4  # chances are drawn this far in from 0 and 1, which keeps their order
_MOST_REPEATS = 20  # on average; heavier whole weights are passed on as weights


class _StandIn(TransformerMixin, BaseEstimator):
    """Encodes raw input only to find copies and importance weights.

    The classifier reads the columns for itself, so a column that this cannot use is no loss.
    """

    def fit(self, X: Any, y: Any = None) -> "_StandIn":
        with warnings.catch_warnings(action="ignore", category=ColumnWarning):
            self.encoder_ = TableEncoder().fit(pd.DataFrame(X))
        return self

    def transform(self, X: Any) -> np.ndarray:
        with warnings.catch_warnings(action="ignore", category=ColumnWarning):
            return self.encoder_.transform(pd.DataFrame(X, columns=list(self.encoder_.kinds_)))


def _stand_in(X: Any, X_target: Any) -> _StandIn | None:
    return _StandIn() if inputs.holds_more_than_numbers(X, X_target) else None


@dataclass(eq=False, repr=False)
class PUAdapter(CalibratedPUClassifier):
    r"""Your own classifier as the learner: PU probabilities, the prior and importance weights.

    The classifier learns to tell labelled rows (:math:`s = 1`) from unlabelled ones. If positives
    are labelled at random, then :math:`P(s = 1 \mid x) = c P(y = 1 \mid x)` (Elkan and Noto 2008),
    so it already ranks rows as a supervised model would. The adapter cross-validates it, and fits
    a rising curve from its held-out scores to :math:`P(y = 1 \mid x)` by the PU likelihood. The
    classifier need not be calibrated. It is fitted ``n_folds + 1`` times.

    Parameters
    ----------
    estimator : classifier
        Anything with ``predict_proba``, a ``Pipeline`` included. It is cloned. It must take
        ``sample_weight`` if you use ``alpha``, ``propensity`` or weights that are not whole.
    prior : float or None
        The share of positives in the source population. None estimates it from the held-out
        scores, and warns if the data cannot identify it.
    target_prior : float or None
        The share of positives in the target, if you know it. The intercept is then moved until
        the target's probabilities average to it. None assumes covariate shift, and moves nothing.
        Leave it out if the target holds kinds of row that the source lacks: when those are
        misjudged, other rows are pushed across the cut to make up the share.
    scenario : {"case-control", "single-sample"}
        Whether the unlabelled rows, or all the rows together, are a sample of the population.
    alpha : float or None
        From 0 to 1: weight the rows by ``RuLSIF``'s relative density ratio at this alpha, to
        correct a covariate shift towards ``X_target``. None uses no importance weights.
    n_folds : int
        The number of folds that give the held-out scores.
    preprocessor : transformer or None
        Cloned, fitted on ``X``, and applied to every table, the target included. With None, a
        data frame, an array with gaps or a list of texts reaches the classifier as it is.
    pos_label : object or None
        The label of the positives. It is needed if the labels are words.
    random_state : int, generator or None
        The random seed. The same seed gives the same scores. It also seeds the classifier,
        wherever that has a ``random_state`` of None.
    n_jobs : int or None
        The number of threads, or -1 for one on each core. It changes no result.

    Attributes
    ----------
    estimator_ : classifier
        The clone that was fitted to all the rows. It predicts the label, and not the class.
    weights_ : array
        The importance weight of each row of ``X``.
    classes_ : array
        The two labels, sorted.
    prior_ : float
        The source's prior, as given or estimated.
    prior_interval_ : PriorInterval
        What the data say of the prior, whether or not one was given.
    held_out_proba_ : array
        Each training row's chance of being positive, given its label, from models that never saw
        it. It is 1 for a labelled row. Use it, and not ``predict_proba(X)``, to find the hidden
        positives in ``X``: a model has learnt that its own unlabelled rows have no label.
    held_out_decision_ : array
        Each training row's held-out log-odds in the source, with no regard to its label. These
        are the scores to give to ``puc_lib.metrics``.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from puc_lib import PUAdapter, scenarios
    >>> X, y = make_moons(600, noise=0.15, random_state=0)
    >>> X, s, y = scenarios.single_sample(X, y, label_frequency=0.4, random_state=0)
    >>> learner = KNeighborsClassifier(30)
    >>> model = PUAdapter(learner, 0.5, scenario="single-sample", random_state=0).fit(X, s)
    >>> print(((model.held_out_proba_ > 0.5) == y).mean() > 0.9)
    True
    """

    estimator: Any
    prior: float | None = None
    _: KW_ONLY
    alpha: float | None = None
    n_folds: int = 5

    _choose_encoder = staticmethod(_stand_in)

    def _learn(self, samples: Samples, X: Any, X_target: Any) -> tuple[HeldOut, Any]:
        inputs.check_count("n_folds", self.n_folds, 2)
        if not hasattr(self.estimator, "predict_proba"):
            raise ValueError(
                f"estimator must be a classifier with predict_proba, which {self.estimator!r} "
                "lacks. CalibratedClassifierCV adds it to any classifier."
            )
        even, take = evenly_labelled(samples)
        rows = samples.rows
        target = samples.target
        keys = None
        self._columns = samples.reader.columns
        if self.preprocessor is None:
            rows = _as_given(X, self._columns)
            target = None if X_target is None else _as_given(unwrapped(X_target, X), self._columns)
        if isinstance(samples.reader.preprocessor, _StandIn):
            # The encoding can lose differences between rows that the classifier sees. An array's
            # objects may not be hashable, as categories have to be.
            has_names = self._columns is not None
            hashes = pd.util.hash_pandas_object(pd.DataFrame(rows), False, categorize=has_names)
            keys = hashes.to_numpy()[take]
        self.weights_ = importance_weights(samples, self.alpha, type(self).__name__)
        learner = _Learner(self, take_rows(rows, take), even, keys, self.weights_[take])
        self.estimator_ = learner.classifier
        return learner, target

    def _scores(self, X: Any) -> np.ndarray:
        if self.preprocessor is not None:
            return super()._scores(X)
        check_is_fitted(self)
        rows = _as_given(X, self._columns)
        if len(inputs.shape_of(rows)) == 2:  # the classifier itself judges a list
            validate_data(self, rows, reset=False, skip_check_array=True)
        return self._model(rows)

    def __sklearn_tags__(self) -> Tags:
        first_step = self.estimator if self.preprocessor is None else self.preprocessor
        return with_input_tags(super().__sklearn_tags__(), first_step)


def _as_given(X: Any, columns: list[Any] | None) -> Any:
    """A table as the classifier gets it: unchanged, but with the columns that ``fit`` saw."""
    X = inputs.match_columns(inputs.as_table(X), columns, "X")
    if columns is not None:
        return pd.DataFrame(X, columns=columns)
    if sparse.issparse(X):
        return sparse.csr_array(X)
    return X if len(inputs.shape_of(X)) == 1 else np.asarray(X)


class _Learner(HeldOut):
    """The classifier's log-odds of a label, stretched and then measured from an origin."""

    def __init__(
        self, adapter: PUAdapter, rows: Any, samples: Samples, keys: Any, ratio: np.ndarray
    ) -> None:
        self.table = table = tabulate(samples, keys)
        self.importance = importance = ratio[table.take]
        # Whole weights become repeated rows, which every classifier takes.
        entries = np.arange(len(table.s))
        weights = table.weights * importance
        if is_whole(table.counts) and table.counts.mean() <= _MOST_REPEATS:
            entries = entries.repeat(table.counts.astype(int))
            weights = importance[entries]
        entries = entries[weights > 0]
        weights = weights[weights > 0]
        template = seeded(adapter.estimator, samples.seed)
        s = table.s[entries].astype(int)
        extra = {}  # the arguments of the classifier's fit that have a value for each row
        if np.ptp(weights) > 0:
            extra[fit_keyword(template, "sample_weight")] = weights
        config = get_config()  # a thread starts with the defaults
        if samples.groups is not None and _takes_groups(template):
            # Only routing reaches every splitter, but it would also make each step ask for weights.
            if extra:
                keyword = fit_keyword(template, "groups")
            else:
                keyword = "groups"
                config["enable_metadata_routing"] = True
            extra[keyword] = samples.groups[table.take[entries]]

        def fitted(train: np.ndarray) -> Any:
            X = take_rows(rows, table.take[entries[train]])
            arguments = {name: values[train] for name, values in extra.items()}
            with config_context(**config):
                return clone(template).fit(X, s[train], **arguments)

        def learn(train: np.ndarray, fold: int) -> Scorer:
            return partial(log_odds, fitted(train))

        folds = FoldModels(learn, s, table.fold_keys[entries], adapter.n_folds, adapter.n_jobs)
        scores = folds(take_rows(rows, table.take), table.fold_keys)
        self.classifier = fitted(np.arange(len(s)))
        self.stretch = needed_stretch(scores, table.s, table.weights)
        moved = (self.stretch - 1) * scores.mean()  # how far stretching moves the scores' mean
        scores = self.stretch * scores
        self.ceiling = label_ceiling(expit(scores - moved), table.s, table.weights)
        self.origin = moved + logit(self.ceiling / 2)
        self._keep(scores - self.origin, rows)

    def __call__(self, rows: Any) -> np.ndarray:
        return self.stretch * log_odds(self.classifier, rows) - self.origin


def log_odds(classifier: Any, rows: Any) -> np.ndarray:
    chances = np.asarray(classifier.predict_proba(rows), float)[:, 1]
    return logit(_SUREST + (1 - 2 * _SUREST) * chances)


def seeded(estimator: Any, seed: int) -> Any:
    """A clone in which every random state that was None is the seed."""
    parameters = estimator.get_params().items()
    unset = [name for name, value in parameters if name.endswith("random_state") and value is None]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed % 2**31))


def _takes_groups(estimator: Any) -> bool:
    routed = get_routing_for_object(estimator).consumes("fit", ["groups"])
    return bool(routed) or has_fit_parameter(estimator, "groups")


def fit_keyword(estimator: Any, name: str) -> str:
    """The argument of ``fit`` that carries ``name``. In a pipeline it goes to the last step."""
    if has_fit_parameter(estimator, name):
        return name
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        routed = get_config()["enable_metadata_routing"]
        return name if routed else f"{step}__{fit_keyword(last, name)}"
    if hasattr(estimator, "cv") and name == "groups":
        return name
    if hasattr(estimator, "estimator") and has_fit_parameter(estimator, "params"):  # as a search
        return fit_keyword(estimator.estimator, name)
    raise ValueError(
        f"{type(estimator).__name__} does not take {name}. Choose a classifier that does. "
        "PUAdapter needs it only for alpha, propensity and weights other than small whole numbers."
    )
