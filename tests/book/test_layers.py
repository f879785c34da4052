"""Imports run one way, and importing the library leaves the program as it was."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import puc_lib
from tests.book.pages import ROOT
from tests.samples import population, two_normals

LAYERS = [
    {"risks", "scenarios", "metrics", "datasets", "_common"},
    {"_paper"},
    {"_slides"},
    {"_practice"},
    {"__init__"},
    {"benchmark"},
    {"tables"},
    {"_cli"},
    {"puc_studies"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}
#: `prior=None` runs the default model, and `puc reproduce` a study. Each is loaded only then.
UPWARD = {
    "puc_lib/_common/base.py": ["puc_lib._practice.prior.estimate.default_prior"],
    "puc_lib/_cli/reproduce.py": ["puc_studies.command.reproduce"],
}
BOOK_ONLY = {"bookkit", "tools", "tests", "IPython", "nbformat", "papermill", "sphinx"}
MODULES = sorted(path.relative_to(ROOT) for path in ROOT.glob("puc_*/**/*.py"))

IMPORT = """
import logging, os, pickle, random, sys, warnings
import numpy, pandas, scipy.optimize, scipy.sparse, scipy.stats, sklearn.ensemble, threadpoolctl

def settings():
    return {
        "environment": dict(os.environ),
        "warnings": list(warnings.filters),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "random": (random.getstate(), pickle.dumps(numpy.random.get_state())),
        "numpy": (numpy.geterr(), numpy.get_printoptions()),
        "scikit-learn": sklearn.get_config(),
        "threads": {p["filepath"]: p["num_threads"] for p in threadpoolctl.threadpool_info()},
    }

threadpoolctl.threadpool_limits(2)
before = settings()
import puc_lib, puc_lib.risks, puc_lib.scenarios
print(*(name for name, value in settings().items() if value != before[name]))
print(*{"matplotlib", "IPython", "nbformat", "papermill", "sphinx", "dask"} & set(sys.modules))
"""


def imported(path):
    for node in ast.walk(ast.parse((ROOT / path).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), ".".join(path.parts[:-1]))
            yield from ([*module.split("."), alias.name] for alias in node.names)


def height(package, part="__init__", *_):
    return HEIGHT[package] if package in HEIGHT else HEIGHT.get(part, HEIGHT["__init__"])


@pytest.mark.parametrize("path", MODULES, ids=str)
def test_no_layer_knows_one_above_it(path):
    own, names = path.with_suffix("").parts, list(imported(path))
    assert own[0] in HEIGHT or own[1] in HEIGHT
    assert not BOOK_ONLY & {name[0] for name in names}
    above = [name for name in names if name[0].startswith("puc_") and height(*name) > height(*own)]
    assert [".".join(name) for name in above] == UPWARD.get(path.as_posix(), [])


def test_a_puc_fit_enters_at_most_twelve_files_of_two_folders():
    (X, y), (T, _) = two_normals(), population()
    model, entered = puc_lib.PUcClassifier(0.4, n_centres=10, random_state=0), set()
    sys.setprofile(lambda frame, *_: entered.add(Path(frame.f_code.co_filename)))
    try:
        model.fit(X, y, X_target=T)
    finally:
        sys.setprofile(None)
    ours = {path for path in entered if path.is_relative_to(Path(puc_lib.__file__).parent)}
    assert len(ours) <= 12 and {path.parent.name for path in ours} == {"_paper", "_common"}


def test_importing_loads_no_plotting_and_changes_no_setting():
    result = subprocess.run([sys.executable, "-c", IMPORT], capture_output=True, text=True)
    assert (result.stdout.split(), result.stderr) == ([], "")
