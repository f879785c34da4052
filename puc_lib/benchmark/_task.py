"""A labelled table, with the rules that turn it into a PU problem under shift."""

import hashlib
import math
from collections import defaultdict
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from puc_lib._common.inputs import as_table, check_choice, check_prior, label_chances, read_labels
from puc_lib._common.sampling import SCENARIOS
from puc_lib.benchmark import _splits as splits
from puc_lib.benchmark._samples import SAMPLES, Sizes, Trial

BALANCED = 0.5  # the paper's prior
LABEL_FREQUENCY = 0.5  # of a single sample, unless another is given
FEWEST_ROWS = 5  # in a sample that had to shrink: one for each fold of a cross-validation

#: For each sample: its side, its size and its share of positives.
Plan = dict[str, tuple[str, int, float]]


@dataclass(frozen=True, repr=False, eq=False)
class Task:
    """A fully labelled table, a way to split it into source and target, and a way to hide labels.

    Without ``in_source`` or ``subclass``, each trial makes the paper's :func:`median_split`.
    Samples are drawn by class, and no row is in two of them. The samples of a side that has too
    few rows shrink in proportion. ``dataclasses.replace`` makes a variation of a task.

    Parameters
    ----------
    name : str
        The task's name in a record. It also decides the seeds of its trials.
    X : array, data frame, sparse matrix or list of texts
        The features. Methods get them as they are.
    y : array
        The true classes.
    in_source : array of bool or None
        Your own split: which rows are the source. The others are the target.
    subclass : array of bool or None
        A shift of subclasses. The marked rows make up a tenth of their class in the source.
    shift : str
        The class in which ``subclass`` grows to nine tenths in the target: ``"positives"``,
        ``"negatives"`` or ``"both"``.
    scenario : str
        ``"case-control"`` draws labelled positives apart from the unlabelled rows.
        ``"single-sample"`` draws one sample, and labels some of its positives.
    label_frequency : float or None
        In a single sample, the chance that a positive is labelled. None is 0.5.
    propensity : array, function of X, or None
        Each row's own chance of a label if it is positive, for biased labelling. In case-control
        data the number of labelled positives is then ``sizes.positives`` on average.
    sizes : Sizes
        How many rows to draw.
    prior, target_prior : float or None
        The share of positives on each side. None keeps the side's own share under ``in_source``,
        and is the paper's 0.5 otherwise.
    pos_label : object or None
        The positives' value in ``y``, where it is not 1 or True.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from puc_lib.benchmark import Task
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> task = Task("tumours", X, y, in_source=X[:, 1] < 19, scenario="single-sample")
    >>> trial = task.draw(0)
    >>> round(trial.prior, 2), round(trial.target_prior, 2)
    (0.83, 0.41)
    """

    name: str
    X: Any
    y: Any
    _: KW_ONLY
    in_source: Any = None
    subclass: Any = None
    shift: str = "positives"
    scenario: str = "case-control"
    label_frequency: float | None = None
    propensity: Any = None
    sizes: Sizes = field(default_factory=Sizes)
    prior: float | None = None
    target_prior: float | None = None
    pos_label: Any = None
    _positive: np.ndarray = field(init=False)
    _chance: np.ndarray = field(init=False)  # of a label, for each row that is positive

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise ValueError("A task's first argument is its name, which must be some text.")
        check_choice("scenario", self.scenario, SCENARIOS)
        check_choice("shift", self.shift, ("positives", "negatives", "both"))
        check_prior("prior", self.prior)
        check_prior("target_prior", self.target_prior)
        if self.in_source is not None and self.subclass is not None:
            raise ValueError("Give in_source or subclass, not both.")
        X = _table(as_table(self.X))
        positive = read_labels(self.y, self.pos_label)[1]
        if X.shape[0] != len(positive):
            raise ValueError(f"X has {X.shape[0]} rows, but y has {len(positive)}.")
        vars(self).update(  # the class is frozen, so its fields cannot be assigned
            X=X,
            _positive=positive,
            in_source=_mask("in_source", self.in_source, len(positive)),
            subclass=_mask("subclass", self.subclass, len(positive)),
            sizes=_sizes(self.sizes, self.scenario),
            _chance=self._label_chance(X, positive),
        )

    def __repr__(self) -> str:
        return f"<Task {self.name!r}: {len(self._positive)} rows, {self.scenario}>"

    def draw(self, seed: int | np.random.Generator) -> Trial:
        """The samples of the trial that has this seed."""
        rows = self.draw_rows(seed)
        return replace(rows, **{name: self._take(getattr(rows, name)) for name in SAMPLES})

    def draw_rows(self, seed: int | np.random.Generator) -> Trial:
        """The same trial as ``draw``, with row numbers of ``X`` in place of rows."""
        rng = np.random.default_rng(seed)
        pools = self._pools(rng)
        plan = self._fitted(self._plan(), pools)
        rows = {}
        for name, (side, size, share) in plan.items():
            counts = {True: round(share * size), False: size - round(share * size)}
            dealt = [pools[label, side].deal(count, rng) for label, count in counts.items()]
            rows[name] = rng.permutation(np.concatenate(dealt))
        if self.sizes.test == 0:
            rows["test"] = rows["target"]
        if self.scenario == "single-sample":
            labelled = self._labelled(rows["unlabelled"], rng)
            rows["positives"] = rows["unlabelled"][labelled]
            rows["unlabelled"] = rows["unlabelled"][~labelled]
        elif self.propensity is not None:
            rows["positives"] = rows["positives"][self._labelled(rows["positives"], rng)]
        signs = np.where(self._positive, 1, -1)
        if not len(rows["positives"]) or len(set(signs[rows["test"]])) < 2:
            raise ValueError(
                f"A trial of {self.name!r} has no labelled positive, or one class to test on. "
                "It needs more rows, or larger sizes."
            )
        return Trial(
            **rows,
            test_labels=signs[rows["test"]],
            target_labels=signs[rows["target"]],
            hidden_labels=signs[rows["unlabelled"]],
            prior=plan["unlabelled"][2],
            target_prior=plan["target"][2],
            scenario=self.scenario,
            task=self.name,
            seed=0 if isinstance(seed, np.random.Generator) else seed,
        )

    def shrunk(self, seed: int) -> dict[str, int]:
        """The size of each sample that has to shrink, in the trial that has this seed."""
        plan = self._plan()
        fitted = self._fitted(plan, self._pools(np.random.default_rng(seed)))
        return {name: fitted[name][1] for name in plan if fitted[name] != plan[name]}

    def checksum(self) -> str:
        """A hash of all that decides the samples, by which records tell namesakes apart."""
        X = self.X
        if sparse.issparse(X):
            values = [X.data, X.indices.astype(int), X.indptr.astype(int)]
        else:
            values = [pd.util.hash_pandas_object(pd.DataFrame(X), index=False).to_numpy()]
        masks = [mask for mask in (self.in_source, self.subclass) if mask is not None]
        columns = list(getattr(X, "columns", X.shape))
        shift = True if self.subclass is None else self.shift  # stored checksums rest on this True
        rules = columns, self.scenario, shift, self._plan()
        digest = hashlib.sha256(repr(rules).encode())
        for array in (*values, *masks, self._positive, self._chance):
            digest.update(array.tobytes())
        return f"sha256:{digest.hexdigest()}"

    @cached_property
    def _central(self) -> np.ndarray:
        return splits.is_central(self.X)

    def _pools(self, rng: np.random.Generator) -> splits.Pools:
        if self.subclass is not None:
            return splits.pools_by_subclass(self._positive, self.subclass, self.shift, rng)
        in_source = self.in_source
        if in_source is None:
            in_source = splits.split_at_random(self._central, rng)
        return splits.pools_by_side(self._positive, in_source, rng)

    def _plan(self) -> Plan:
        prior = BALANCED
        target_prior = BALANCED
        rows = self._positive
        if self.in_source is not None:
            prior = self._share(self.in_source)
            target_prior = self._share(~self.in_source)
            rows = rows & self.in_source
        prior = self.prior or prior
        target_prior = self.target_prior or target_prior
        sizes = self.sizes
        # Enough positives are drawn that, after each has had its chance, the labelled ones suffice.
        candidates = math.ceil(sizes.positives / self._chance[rows].mean())
        return {
            "positives": ("source", candidates, 1.0),
            "negatives": ("source", sizes.negatives, 0.0),
            "unlabelled": ("source", sizes.unlabelled, prior),
            "target": ("target", sizes.target, target_prior),
            "test": ("target", sizes.test, target_prior),
        }

    def _share(self, side: np.ndarray) -> float:
        if len(set(self._positive[side])) < 2:
            raise ValueError(f"in_source must leave both classes on each side of {self.name!r}.")
        return float(self._positive[side].mean())

    def _fitted(self, plan: Plan, pools: splits.Pools) -> Plan:
        """The plan, with a side that asks too much of some deck scaled down to what it holds."""
        demand: dict[splits.Deck, float] = defaultdict(float)
        for side, size, share in plan.values():
            for label, part in ((True, share), (False, 1 - share)):
                for deck, count in pools[label, side].demand(part * size):
                    demand[deck] += count
        fitted = {}
        for name, (side, size, share) in plan.items():
            scale = 1.0
            for label in (True, False):
                for deck in (pools[label, side].first, pools[label, side].second):
                    scale = min(scale, len(deck) / demand[deck])
            smaller = int(scale * size + 1e-6)
            fitted[name] = side, smaller, share
            if smaller < min(FEWEST_ROWS, size):
                raise ValueError(
                    f"The {side} of {self.name!r} has too few rows of some class or subclass: "
                    f"its sample {name!r} would shrink to {smaller}."
                )
        return fitted

    def _label_chance(self, X: Any, positive: np.ndarray) -> np.ndarray:
        single = self.scenario == "single-sample"
        if self.label_frequency is not None and (self.propensity is not None or not single):
            raise ValueError("label_frequency needs scenario='single-sample', and no propensity.")
        usual = LABEL_FREQUENCY if single else 1.0
        frequency = usual if self.label_frequency is None else self.label_frequency
        chance = label_chances(X, len(positive), frequency, self.propensity)
        if not chance[positive].any():
            raise ValueError("propensity is a chance of a label, and is 0 for every positive.")
        return chance

    def _labelled(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self._positive[rows] & (rng.random(len(rows)) < self._chance[rows])

    def _take(self, rows: np.ndarray) -> Any:
        if isinstance(self.X, pd.DataFrame | pd.Series):
            return self.X.iloc[rows].reset_index(drop=True)
        return self.X[rows].astype(float) if self.X.dtype.kind == "f" else self.X[rows]


def _table(X: Any) -> Any:
    if sparse.issparse(X):
        return X.tocsr()
    if isinstance(X, pd.DataFrame | pd.Series | np.ndarray):
        return X
    rows = np.array(X, dtype=object, ndmin=1)
    return rows if any(isinstance(value, str) for value in rows.flat) else rows.astype(float)


def _mask(name: str, values: Any, n_rows: int) -> np.ndarray | None:
    if values is None:
        return None
    mask = np.asarray(values)
    if mask.shape != (n_rows,) or pd.isna(mask).any() or not set(mask.tolist()) <= {0, 1}:
        raise ValueError(f"{name} must hold True or False for each of the {n_rows} rows.")
    return mask.astype(bool)


def _sizes(sizes: Sizes, scenario: str) -> Sizes:
    if not isinstance(sizes, Sizes):
        raise ValueError(f"sizes must be like {Sizes()}, not {sizes!r}.")
    needed = [sizes.unlabelled, sizes.target]
    if scenario == "single-sample":
        sizes = sizes._replace(positives=0, negatives=0)
    else:
        needed.append(sizes.positives)
    if not all(isinstance(size, Integral) and size >= 0 for size in sizes) or not all(needed):
        raise ValueError(f"Sizes are whole numbers, and only negatives and test may be 0: {sizes}.")
    return Sizes(*map(int, sizes))
