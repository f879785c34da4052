"""A quick model, for the tests whose subject is what happens around it."""

from functools import partial

import pytest
from sklearn.linear_model import LogisticRegression

import puc_lib


@pytest.fixture(scope="module")
def linear_model():
    """A linear model stands in for the default, which test_score.py runs."""
    with pytest.MonkeyPatch.context() as patch:
        adapter = partial(puc_lib.PUAdapter, LogisticRegression(), n_folds=2)
        patch.setattr(puc_lib, "AutoPUClassifier", adapter)
        yield
