"""The classifier that is trained on the non-negative PU risk."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from sklearn.utils import Tags

from puc_lib._common.base import LogOddsClassifier
from puc_lib._common.basis import Model
from puc_lib._common.scaling import column_scales
from puc_lib._paper.workspace import read_grid
from puc_lib._practice.non_negative_risk import KernelBasis, Risk, choose_ridge, levelled, minimise
from puc_lib._practice.weights import importance_weights, merged

_RIDGES = (1e-2, 2.5e-3, 6e-4, 1.5e-4, 4e-5, 1e-5)


@dataclass(eq=False, repr=False)
class NonNegativePUClassifier(LogOddsClassifier):
    r"""The field's standard baseline: the non-negative PU risk of Kiryo et al. (2017).

    Minimises

    .. math::

        \pi E_P[w \ell(g)] + \max\{0, E_U[w \ell(-g)] - \pi E_P[w \ell(-g)]\}
        + \frac{\lambda}{2} \|g\|^2,

    where P are the labelled positives and U is a sample of the whole population. The second term
    estimates the loss on the negatives. A flexible model can overfit by driving it below zero,
    which the maximum forbids. The weights :math:`w` are 1 unless ``alpha`` is set.

    Kiryo et al. train a network on the sigmoid loss. Here :math:`\ell` is the logistic loss and
    :math:`g` a kernel model, which makes the problem convex: the minimum is found exactly, with no
    learning rate or epochs. The intercept is then set so that the population's probabilities
    average to the prior. The kernel is a linear one plus two Gaussians, on standardised columns.
    A fit holds a few tables with a row for each row of ``X`` and a column for each centre.

    Parameters
    ----------
    prior : float or None
        :math:`\pi`, the share of positives in the source population. None fits the default
        model to estimate it, as ``prior_interval`` does.
    scenario : {"case-control", "single-sample"}
        Whether the unlabelled rows, or all the rows together, are a sample of the population.
    alpha : float or None
        From 0 to 1: weight the rows by ``RuLSIF``'s relative density ratio at this alpha, to
        correct a covariate shift towards ``X_target``. None makes no use of the target.
    ridges : sequence of float or None
        Candidates for :math:`\lambda`. They are tried from the largest down, for as long as the
        risk falls in three-fold cross-validation. None is six values from 0.01 to 0.00001.
    n_centres : int
        The most kernels to use. They sit on random source rows.
    preprocessor : transformer or None
        Cloned, fitted on ``X``, and applied to every table, the target included.
    pos_label : object or None
        The label of the positives, where it is not 1 or True.
    random_state : int, generator or None
        The random seed. The same seed gives the same scores.

    Attributes
    ----------
    classes_ : array
        The two labels, with the positive one last.
    prior_, ridge_ : float
        What was used.
    weights_ : array
        The importance weight of each row of ``X``.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from puc_lib import NonNegativePUClassifier, scenarios
    >>> X, y = make_moons(600, noise=0.15, random_state=0)
    >>> X, s, y = scenarios.single_sample(X, y, label_frequency=0.4, random_state=0)
    >>> model = NonNegativePUClassifier(0.5, scenario="single-sample", random_state=0).fit(X, s)
    >>> print((model.predict(X) == y).mean() > 0.9)
    True
    """

    __metadata_request__fit = {"X_target": True}

    prior: float | None = None
    _: KW_ONLY
    scenario: str = "case-control"
    alpha: float | None = None
    ridges: Any = None
    n_centres: int = 150
    preprocessor: Any = None
    pos_label: Any = None
    random_state: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, X_target: Any = None) -> Self:
        """Fit to source rows ``X`` with labels ``y``, and unlabelled target rows ``X_target``.

        A row with a ``sample_weight`` of 3 counts exactly as three copies of it would.
        """
        grid = read_grid(self)
        samples = self._read_fit(X, y, X_target, sample_weight=sample_weight)
        prior = self._source_prior(samples)
        self.weights_ = importance_weights(samples, self.alpha, type(self).__name__)
        first, positive, population = merged(samples)
        rows, ratio = samples.rows[first], self.weights_[first]
        basis = KernelBasis(rows[: grid.n_centres], column_scales(rows)[0])
        risk = Risk(basis(rows), prior * positive * ratio, population * ratio)
        self.ridge_ = choose_ridge(risk, _RIDGES if self.ridges is None else grid.ridges)
        self._model = Model(basis, levelled(risk, minimise(risk, self.ridge_)))
        self.prior_ = prior
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it finds the prior's positives where y has none
        return tags
