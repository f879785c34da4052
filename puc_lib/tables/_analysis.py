"""Put the fits, the list and the reasons together as one result."""

import numpy as np
import pandas as pd

from puc_lib._common.sampling import Design, in_population
from puc_lib._practice.prior.interval import PriorInterval
from puc_lib.tables import _explain as explain
from puc_lib.tables._checks import Answers
from puc_lib.tables._fitting import Fits, Request
from puc_lib.tables._listing import Listing
from puc_lib.tables._output import as_written, with_results
from puc_lib.tables._problem import Problem
from puc_lib.tables._result import ScoredTable


class Run:
    """The work of ``puc score``: a result, with what its warnings and its report need besides."""

    def __init__(self, problem: Problem, answers: Answers, fits: Fits, request: Request) -> None:
        self.problem = problem
        self.answers = answers
        self.fits = fits
        self.request = request
        listing = Listing(answers, fits, request)
        self.listing = listing

        y = problem.y
        shift = fits.shift
        interval = fits.auto.prior_interval_
        if listing.total and not shift:
            hidden = (np.array(listing.total) - y.sum()).clip(min=0) / np.sum(y == 0)
            prior, low, high = map(Design.of(y, request.scenario).prior, hidden.tolist())
            interval = PriorInterval(prior, low, high, True, "From the audit.", listing.n_audited)
        population = in_population(y, request.scenario)
        self.result = ScoredTable(
            scores=with_results(as_written(problem.scored, problem.scored.cells), problem, listing),
            total=listing.total,
            top=listing.top,
            gain=listing.gain,
            n_called=listing.n_called,
            error=listing.error,
            prior=fits.auto.prior or interval.estimate,
            prior_interval=interval,
            scenario=request.scenario,
            pu_auc=pd.Series(fits.aucs),
            effects=explain.effects(problem, listing, fits, request.seed),
            moves=explain.moves(problem, population, shift, request.seed) if shift else None,
            outside_support=shift.outside_support if shift else None,
            model=fits.model,
            columns=problem.columns,
            notes=problem.notes,
        )
