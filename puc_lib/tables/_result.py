"""What scoring a table gives."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from puc_lib._practice.prior.interval import PriorInterval
from puc_lib.metrics import Estimate


@dataclass(repr=False, eq=False)
class ScoredTable:
    """What :func:`score_table` returns. Printing it gives the command's summary.

    A *hit* is a row that is truly positive. The *list* is the rows that have a rank.

    Attributes
    ----------
    scores : DataFrame
        The scored table with ``score``, ``rank`` and any ``audit``, as in ``scores.csv``. A frame
        keeps its index and types, and a file's cells stay text.
    total : (estimate, low, high) or None
        The positives in the whole scored table, known ones included, with a 95% range. It comes
        from the audit if one is finished. Otherwise it is None whenever ``gain`` is.
    top : int
        How many rows ``hits`` refers to.
    gain : DataFrame or None
        The hits to expect in lists of any length, with a 95% range, beside those of as many
        ``random`` rows. Without an audit it is None when most of the target is unlike any training
        row, or the ranking is no better than chance. So then are ``hits``, ``random_hits`` and
        ``error``.
    n_called : int
        How many rows at the top of the list the model calls positive.
    error : (estimate, low, high) or None
        The share of the list for which that call is wrong.
    prior : float
        The share of positives in the training population, as given or estimated. With one table,
        a finished audit gives the estimate.
    prior_interval : object
        What the data say of it, as from :func:`puc_lib.prior_interval`.
    scenario : str
        As given or assumed.
    pu_auc : Series
        The held-out PU AUC of the ``"model"`` and of a plain ``"logistic regression"``.
    effects : DataFrame
        For each ``column`` and group of its ``values``, the mean ``chance`` if the rows had those
        values. ``importance`` is how far the column moves a row's chance on average.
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
        How to find hits and how to count them, with the commands to run.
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
    total: Estimate | None = None

    @property
    def top_rows(self) -> pd.DataFrame:
        """The ``top`` rows of ``scores``, from rank 1 down."""
        return self.scores.sort_values("rank").head(self.top)

    @property
    def hits(self) -> Estimate | None:
        """The hits to expect in the ``top`` rows, as ``(estimate, low, high)``."""
        if self.gain is None:
            return None
        return Estimate(*self.gain.loc[self.top, list(Estimate._fields)].tolist())

    @property
    def random_hits(self) -> float | None:
        """The hits to expect in ``top`` rows picked at random from the list."""
        return None if self.gain is None else float(self.gain.at[self.top, "random"])

    def __repr__(self) -> str:
        return self._summary
