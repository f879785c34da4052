"""How a table's rows were drawn from their population, and how to draw some of them at random.

In a single sample all the rows are the population. In case-control data the unlabelled rows alone
are, and the labelled ones are extra. Either way the table obeys P(s = 1 | x) = c P(y = 1 | x, in
the table), where the label frequency c is the share of the table's positives that are labelled.
Only this module decides which rows are the population, and what c is.
"""

import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit

SCENARIOS = ("case-control", "single-sample")
TUNING_ROWS = 2000  # hyperparameters are chosen on at most this many rows of each sample
_FEWEST_HIDDEN = 1e-4  # keeps c below 1 when the prior leaves no room for a hidden positive


def in_population(labelled: np.ndarray, scenario: str) -> np.ndarray:
    """Which rows are a sample of the whole population."""
    return np.ones(len(labelled), bool) if scenario == "single-sample" else labelled == 0


@dataclass(frozen=True)
class Design:
    """How a table was labelled: its scenario, and the share of its rows that have a label."""

    scenario: str
    labelled_share: float
    fewest_hidden: float = _FEWEST_HIDDEN

    @classmethod
    def of(cls, labelled: np.ndarray, scenario: str, weights: np.ndarray | None = None) -> Self:
        return cls(scenario, float(np.average(labelled, weights=weights)))

    @property
    def floor(self) -> float:
        """The lowest prior that can be: the share of the population that is labelled."""
        return self.labelled_share if self.scenario == "single-sample" else 0.0

    def refuse_impossible(self, prior: float, n_rows: int) -> None:
        """Refuse a prior that lies further below the floor than chance can put it."""
        chance = 3 * np.sqrt(self.floor * (1 - self.floor) / n_rows)
        if prior < self.floor - chance:
            raise ValueError(
                f"prior={prior:.3g} is below the labelled share, {self.floor:.3g}. In a single "
                "sample every labelled row is a positive, so that cannot be. If the positives were "
                "collected apart from the unlabelled rows, use scenario='case-control'."
            )

    def hidden(self, prior: float) -> float:
        """The share of positives among the unlabelled rows."""
        return max((prior - self.floor) / (1 - self.floor), self.fewest_hidden)

    def prior(self, hidden: Any) -> Any:
        """The inverse of ``hidden``, for one share or an array of them."""
        return self.floor + (1 - self.floor) * hidden

    def positive_share(self, prior: float) -> float:
        """The share of positives in the table, labelled or not."""
        return self.labelled_share + (1 - self.labelled_share) * self.hidden(prior)

    def label_frequency(self, prior: float) -> float:
        """c, the share of the table's positives that are labelled."""
        return self.labelled_share / self.positive_share(prior)

    def prior_at(self, c: float) -> float:
        """The inverse of ``label_frequency``."""
        return self.prior(self.labelled_share * (1 - c) / (c * (1 - self.labelled_share)))

    def offset(self, prior: float) -> float:
        """What to add to the log-odds of a positive in the table to get those in the population.

        Sampling by class moves only the intercept, so the population's odds can be put back.
        """
        return float(logit(prior) - logit(self.positive_share(prior)))

    def chance_if_unlabelled(self, log_odds: np.ndarray, prior: float) -> np.ndarray:
        """The chance that an unlabelled row is positive, from its log-odds in the population.

        In a single sample that is (1 - c) eta / (1 - c eta), and in case-control data eta itself.
        """
        return expit(log_odds + logit(self.hidden(prior)) - logit(prior))


def stream(seed: int, purpose: str) -> np.random.Generator:
    """A generator for one purpose, so that no random choice depends on which others were made."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def subsample(rows: Any, size: int, rng: np.random.Generator) -> Any:
    """At most ``size`` of the rows, in their order."""
    n_rows = rows.shape[0]
    return rows if n_rows <= size else rows[np.sort(rng.choice(n_rows, size, replace=False))]


def effective_sample_size(weights: np.ndarray) -> float:
    """Kish's (sum w)^2 / sum w^2: how many equal rows the weighted ones are worth."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0
