"""Put the fits, the list and the reasons together as one result."""

import numpy as np
import pandas as pd

from puc_lib._common.sampling import Design, in_population
from puc_lib._practice.prior.interval import PriorInterval
from puc_lib.tables import _explain as explain
from puc_lib.tables._checks import Answers
from puc_lib.tables._fitting import Fits, Request, Step
from puc_lib.tables._listing import Listing
from puc_lib.tables._output import replaced_columns, with_results
from puc_lib.tables._problem import Problem
from puc_lib.tables._result import ScoredTable


class Run:
    """The work of ``puc score``: a result, with what its warnings and its report need besides."""

    def __init__(self, problem: Problem, request: Request, step: Step) -> None:
        self.problem, self.request = problem, request
        self.answers = answers = Answers(problem)
        self.fits = fits = Fits(problem, answers, request, step)
        step("ranking the rows")
        self.listing = listing = Listing(problem, answers, fits, request)
        y, scenario, shift, seed = problem.y, fits.auto.scenario, fits.shift, request.seed
        step("explaining the scores")
        interval, table = fits.auto.prior_interval_, problem.scored
        if listing.total and answers.n_audited and not shift:
            hidden = (np.array(listing.total) - y.sum()).clip(min=0) / np.sum(y == 0)
            prior, low, high = map(Design.of(y, scenario).prior, hidden.tolist())
            interval = PriorInterval(prior, low, high, True, "From the audit.", answers.n_audited)
        own = table.cells.drop(columns=replaced_columns(problem)).reset_index(drop=True)
        ranks = pd.Series(np.arange(1, len(listing.order) + 1), listing.order, "Int64")
        results = pd.DataFrame({"score": listing.scores}).assign(rank=ranks, audit=listing.audit)
        results = results.dropna(axis=1, how="all")
        self.result = ScoredTable(
            scores=with_results(own.rename(columns=table.header), results),
            total=listing.total,
            top=listing.top,
            gain=listing.gain,
            n_called=listing.n_called,
            error=listing.error,
            prior=fits.auto.prior or interval.estimate,
            prior_interval=interval,
            scenario=scenario,
            pu_auc=pd.Series(fits.aucs),
            effects=explain.effects(problem, listing, fits, seed),
            moves=shift and explain.moves(problem, in_population(y, scenario), shift, seed),
            outside_support=shift.outside_support if shift else None,
            model=fits.model,
            columns=problem.columns,
            notes=problem.notes,
        )

    @property
    def estimated(self) -> bool:
        """Whether the prior came from the data."""
        return self.fits.auto.prior is None

    @property
    def has_prior(self) -> bool:
        return not self.fits.is_blind or self.result.prior_interval.n_checked > 0

    @property
    def known(self) -> int:
        """The hits that are marked or checked."""
        return int(np.nansum(self.answers.found))
