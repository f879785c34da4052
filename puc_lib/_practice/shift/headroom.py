"""How much of a classifier's error on the target comes from its being fitted to the source."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import KFold
from sklearn.pipeline import Pipeline

from puc_lib._common import inputs
from puc_lib._common.base import BasePUClassifier
from puc_lib._common.inputs import take_rows
from puc_lib._common.samples import NO_OVERLAP, Settings, frame_encoder, read_samples, source_prior
from puc_lib._common.sampling import stream, subsample
from puc_lib._practice.default.adapter import fit_keyword, seeded
from puc_lib._practice.default.auto import is_apart
from puc_lib._practice.default.blend import Blend
from puc_lib._practice.prior.interval import warn_of_doubt

_N_FOLDS = 5


def shift_headroom(
    classifier: Any,
    X: Any,
    y: Any,
    *,
    X_target: Any,
    prior: float | None = None,
    scenario: str = "case-control",
    groups: Any = None,
    pos_label: Any = None,
    random_state: Any = None,
) -> float:
    """The share of the target that a kind of classifier gets wrong for being fitted to the source.

    This is the bias that importance weights could remove. Under about 0.01 they seldom gain
    anything. Above that they usually do, though by more or less than this. No target label is
    needed: the probabilities of ``AutoPUClassifier``'s model stand in for the classes. The
    classifier is fitted to them on the source's population, and again, with cross-validation, on
    the target's rows. The headroom is the difference of the two fits' expected errors on the
    target, and is never below zero.

    It assumes a covariate shift, and is only as good as those probabilities. Where the target lies
    outside the source they are extrapolations, and no weights can collect the headroom, so look at
    ``diagnose_shift`` too. A target that lies wholly outside raises a ``ValueError``.

    Parameters
    ----------
    classifier : unfitted classifier
        An ordinary supervised one that takes ``sample_weight``, or a pipeline that ends in one.
        Give it the penalty that you would use, since a stiffer model has more headroom. For the
        library's line that is ``RidgeClassifier(alpha=ridge_ * n)``, with n rows in the population.
        Text, dates and gaps reach it as numbers, unless it begins with a ``ColumnTransformer``.
    X : array, data frame or sparse matrix
        The source's rows.
    y : array
        1 for a labelled positive, and 0 for an unlabelled row.
    X_target : array, data frame or sparse matrix
        The target's rows.
    prior : float or None
        The share of positives in the source population. None estimates it, as ``prior_interval``
        does.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all the rows together are.
    groups : array or None
        Rows of ``X`` with the same value, such as one customer's, are held out together.
    pos_label : object or None
        The label of the positives, where it is not 1 or True.
    random_state : int, generator or None
        The random seed.

    Returns
    -------
    float
        A share of the target's rows, so 0.05 is five points of error.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.linear_model import RidgeClassifier
    >>> from puc_lib import shift_headroom
    >>> rng = np.random.default_rng(0)
    >>> X, X_new = rng.normal([-1, 0], size=(1000, 2)), rng.normal([0.5, 0], size=(500, 2))
    >>> s = (X[:, 1] > abs(X[:, 0]) - 1) & (rng.random(1000) < 0.5)  # the boundary is a V
    >>> known = {"prior": 0.45, "scenario": "single-sample", "random_state": 0}
    >>> shift_headroom(RidgeClassifier(), X, s, X_target=X_new, **known) > 0.05
    True
    """
    last_step = classifier[-1] if isinstance(classifier, Pipeline) else classifier
    if isinstance(last_step, type | BasePUClassifier) or not is_classifier(last_step):
        raise ValueError(
            "classifier must be an ordinary supervised one, such as RidgeClassifier() for a line, "
            f"and not {classifier!r}."
        )
    weight_name = fit_keyword(classifier, "sample_weight")
    settings = Settings(scenario, None, pos_label, random_state)
    samples = read_samples(settings, X, y, X_target, frame_encoder, groups=groups)
    if samples.target is None or samples.target.shape[0] < _N_FOLDS:
        raise ValueError(f"shift_headroom needs X_target, with at least {_N_FOLDS} rows.")
    if is_apart(samples):
        raise ValueError(NO_OVERLAP)
    if prior is not None:
        prior = source_prior(prior, samples)

    default = Blend(samples)
    interval = default.prior_interval()
    warn_of_doubt(interval, prior)
    link = default.link(prior or interval.estimate)
    source_chances = expit(link(default.scores))
    target_chances = expit(link(default(samples.target)))

    source, target = samples.rows, samples.target
    if isinstance(classifier, Pipeline) and isinstance(classifier[0], ColumnTransformer):
        source = inputs.as_table(X)
        target = inputs.match_columns(inputs.as_table(X_target), samples.reader.columns, "X_target")

    def fitted(table: Any, chances: np.ndarray, rows: np.ndarray) -> Any:
        """Each row counts as a positive by its chance, and as a negative by the rest."""
        twice = take_rows(table, np.tile(rows, 2))
        weights = np.concatenate([chances[rows], 1 - chances[rows]])
        model = seeded(classifier, samples.seed)
        return model.fit(twice, np.repeat([1, 0], len(rows)), **{weight_name: weights})

    population = np.flatnonzero(samples.population)
    calls_from_source = fitted(source, source_chances, population).predict(target)
    calls_from_target = np.empty(len(target_chances))
    rng = stream(samples.seed, "headroom")
    folds = KFold(_N_FOLDS, shuffle=True, random_state=samples.seed % 2**31)
    for train, held in folds.split(target_chances):
        train = subsample(train, len(population), rng)  # a gain from more rows is not the shift's
        model = fitted(target, target_chances, train)
        calls_from_target[held] = model.predict(take_rows(target, held))

    # Calling a row positive, and not negative, lowers its expected error by 2 chance - 1.
    saved = (calls_from_target - calls_from_source) * (2 * target_chances - 1)
    return max(float(saved.mean()), 0.0)
