"""What scoring a table gives."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from puc_lib._practice.prior.interval import PriorInterval
from puc_lib.metrics import Estimate


@dataclass(repr=False, eq=False)
class ScoredTable:
    """What :func:`score_table` returns. Printing it gives the command's summary.

    A *hit* is a row that is truly positive. The *list* is the rows that have a rank: those that are
    neither marked nor checked. ``total``, ``hits``, ``random_hits``, ``gain`` and ``error`` come
    from a finished audit, and are None without one.

    Attributes
    ----------
    scores : DataFrame
        The scored table with ``score``, ``rank`` and any ``audit``, as in ``scores.csv``. A frame
        keeps its index. Columns keep any stored type, and the cells of a CSV file stay text.
    total : (estimate, low, high) or None
        The hits in the whole scored table, known ones included, with a 95% range.
    top : int
        How many rows of the list ``hits`` refers to.
    gain : DataFrame or None
        The hits to expect in the first 1, 2, 3 and more rows of the list, with a 95% range, beside
        those of as many ``random`` rows.
    n_called : int
        How many rows at the top of the list the model calls positive. It is no count of the hits.
    error : (estimate, low, high) or None
        The share of the list for which that call is wrong.
    prior : float
        The share of positives in the training population that the model assumed: yours, or one
        that is right only if the marks are fair. With one table, a finished audit replaces the
        second kind with its own estimate.
    prior_interval : object
        What that audit says of it, or else the result of :func:`puc_lib.prior_interval`.
    scenario : str
        As given, or ``"single-sample"``.
    pu_auc : Series
        The held-out PU AUC of the ``"model"`` and of a plain ``"logistic regression"``.
    effects : DataFrame
        For each ``column`` and group of its ``values``, the mean ``chance`` if the rows had those
        values. ``importance`` is how far the column moves it on average. Before an audit, that
        chance is only a score.
    moves : DataFrame or None
        For the columns that moved, the share of the ``train`` population and of the ``target`` in
        each group of values. None with one table, and so is ``outside_support``.
    outside_support : float or None
        The share of the target that is unlike any training row.
    model : estimator
        The fitted classifier, which takes encoded rows.
    columns : DataFrame
        How each column was read.
    warnings : list of str
        Reasons to distrust the result.
    notes : list of str
        What was assumed or skipped while reading.
    next_step : str
        What to do to count the hits, or to find more of them.
    report : str
        The text of ``report.html``.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from puc_lib.tables import score_table
    >>> size = np.random.default_rng(0).normal(size=300)
    >>> table = pd.DataFrame({"size": size, "known": (size > 0.5) & (np.arange(300) < 150)})
    >>> result = score_table(table, label="known", top=20)
    >>> result.top_rows.shape
    (20, 4)
    """

    scores: pd.DataFrame
    total: Estimate | None
    top: int
    gain: pd.DataFrame | None
    n_called: int
    error: Estimate | None
    prior: float
    prior_interval: PriorInterval
    scenario: str
    pu_auc: pd.Series
    effects: pd.DataFrame
    moves: pd.DataFrame | None
    outside_support: float | None
    model: Any
    columns: pd.DataFrame
    notes: list[str]
    warnings: list[str] = field(default_factory=list)
    next_step: str = ""
    report: str = ""
    _summary: str = ""

    @property
    def top_rows(self) -> pd.DataFrame:
        """The ``top`` rows of ``scores``, from rank 1 down."""
        return self.scores.sort_values("rank").head(self.top)

    @property
    def hits(self) -> Estimate | None:
        """The hits to expect in the ``top`` rows, as ``(estimate, low, high)``."""
        if self.gain is None:
            return None
        return Estimate(*self.gain.loc[self.top, "estimate":"high"].tolist())

    @property
    def random_hits(self) -> float | None:
        """The hits to expect in ``top`` rows picked at random from the list."""
        return None if self.gain is None else float(self.gain.at[self.top, "random"])

    def __repr__(self) -> str:
        return self._summary
