"""The chapter's listing, pasted as a reader would paste it, trains a network for the target."""

import re

import numpy as np
import pytest

from tests.book.pages import ROOT, cells
from tests.optional import import_torch


def side(rng, right_share, size):
    """The positives lie above a V, whose right arm the source seldom shows."""
    X = rng.uniform([0, -2], [2, 2], size=(size, 2))
    X[:, 0] *= np.where(rng.random(size) < right_share, 1, -1)
    return X, X[:, 1] > abs(X[:, 0]) - 1


@pytest.mark.slow
def test_the_listing_runs_and_learns_the_targets_classes():
    import_torch().manual_seed(0)
    rng = np.random.default_rng(0)
    pool, is_positive = side(rng, 0.1, 2000)
    T, truth = side(rng, 0.9, 500)
    X = np.vstack([pool[is_positive][:400], side(rng, 0.1, 800)[0]])
    names = {"X": X, "s": np.repeat([1, 0], [400, 800]), "T": T, "prior": 0.5}

    chapter = cells(ROOT / "notebooks" / "when_weights_help.ipynb", "markdown")
    prose = "\n".join(cell.source for cell in chapter)
    (listing,) = re.findall(r"\{literalinclude\} (\S+)", prose)
    (usage,) = re.findall(r"```python\n(.*?)```", prose, re.S)
    exec((ROOT / "notebooks" / listing).read_text("utf-8") + usage, names)
    assert np.mean(names["is_positive"].numpy() != truth) < 0.12
