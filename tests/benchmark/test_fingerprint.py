"""A changed estimator never resumes old checkpoints, and an unchanged one does."""

import copy
import importlib
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from puc_lib.benchmark import TrialsFailed, compare
from puc_lib.benchmark._fingerprint import fingerprint
from tests.optional import import_torch

CELL = """
import dataclasses, functools
import numpy as np, pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

LIMIT, TABLE = 101, pd.DataFrame({"a": [102], "b": ["text"]})

@dataclasses.dataclass
class Settings:
    size: int = 103

@functools.cache
def helper(x, default=104):
    return [helper(x - 1) * LIMIT for _ in TABLE] if x in {"a", "b", "c"} else Settings()

def scaled(factor):
    return lambda X: X * factor

class Base(BaseEstimator):
    cut = 105
    @property
    def margin(self): return 106
    @functools.cached_property
    def cached(self): return 107
    @staticmethod
    def static(): return 108
    @classmethod
    def make(cls): return 109

class Mine(Base):
    def __init__(self, weights=None, inner=None):
        self.weights, self.inner = weights, inner
    def fit(self, X, y):
        super().__init__()
        return helper(np.mean(X) + 110)

weights = np.zeros(5000)
weights[2500] = 111
model = make_pipeline(
    FunctionTransformer(scaled(112)), Mine(weights, RandomForestClassifier(max_depth=113))
)
"""


def typed(text):
    """The model that a notebook's cell defines."""
    names = {"__name__": "__main__"}
    exec(text, names)
    return names["model"]


@pytest.mark.parametrize(
    ("old", "new"), [*((str(n), "7") for n in range(101, 114)), ("np.mean", "np.sum"), ("+", "-")]
)
def test_any_change_that_could_move_a_result_is_seen(old, new):
    original = fingerprint(typed(CELL))
    assert fingerprint(typed("# A comment.\n" + CELL)) == original
    assert fingerprint(typed(CELL.replace(old, new))) != original


@pytest.mark.slow
def test_the_fingerprint_is_the_same_in_another_process():
    code = f"{CELL}\nfrom {fingerprint.__module__} import fingerprint\nprint(fingerprint(model))"
    environment = os.environ | {"PYTHONHASHSEED": "12"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == fingerprint(typed(CELL))


@pytest.mark.parametrize(
    "cell",
    [
        "import my_helpers\ndef model(): return my_helpers.cut()",
        "def model():\n    from my_helpers import cut\n    return cut()",
    ],
)
def test_an_edit_in_the_users_own_module_is_seen(cell, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    found = []
    for value in (1, 1, 2):
        (tmp_path / "my_helpers.py").write_text(f"def cut(): return {value}")
        importlib.invalidate_caches()
        found.append(fingerprint(typed(cell)))
        sys.modules.pop("my_helpers", None)
    assert found[0] == found[1] != found[2]


def test_a_network_is_known_by_its_weights_and_not_by_their_address():
    torch = import_torch()
    network = torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.ReLU())
    other = copy.deepcopy(network)
    assert fingerprint(network) == fingerprint(other)
    other[0].bias.data += 1
    assert fingerprint(network) != fingerprint(other)


def test_what_cannot_be_read_matches_nothing():
    lock = threading.Lock()
    with pytest.warns(UserWarning, match="cannot be resumed.*lock"):
        assert fingerprint(lock) != fingerprint(lock)


@pytest.mark.parametrize(("cut", "fits"), [(0.5, 3), (0.6, 4)])
def test_compare_resumes_the_same_closure_only(tmp_path, cut, fits):
    log = tmp_path / "fits"

    def estimator(cut):
        class Rule:
            def fit(self, X, y):
                log.write_text(log.read_text() + "x")
                assert log.read_text() != "xx", "the second fit fails"

            def predict(self, X):
                return np.asarray(X)[:, 20] > cut

        return {"rule": Rule()}

    log.touch()
    with pytest.raises(TrialsFailed, match="1 of 2"):
        compare(estimator(0.5), "digits-median-split", 2, out=tmp_path, progress=False)
    compare(estimator(cut), "digits-median-split", 2, out=tmp_path, progress=False)
    assert len(log.read_text()) == fits
