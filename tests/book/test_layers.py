"""Imports run one way, and importing the library leaves the program as it was."""

import ast
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from tests.book.pages import ROOT

LAYERS = [
    {"_core", "risks", "scenarios"},
    {"_estimators", "metrics", "__init__"},
    {"benchmark", "tables", "datasets", "_plots", "_files"},
    {"_studies"},
    {"_cli"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}
BOOK_ONLY = {"bookkit", "tools", "tests", "IPython", "nbformat", "papermill", "sphinx"}
MODULES = sorted(path.relative_to(ROOT) for path in (ROOT / "puc_lib").rglob("*.py"))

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


@pytest.mark.parametrize("path", MODULES, ids=str)
def test_no_layer_knows_one_above_it(path):
    own = HEIGHT[path.parts[1].removesuffix(".py")]
    for package, *inside in imported(path):
        assert package not in BOOK_ONLY
        if package == "puc_lib":
            part = inside[0] if inside and inside[0] in HEIGHT else "__init__"
            assert HEIGHT[part] <= own, f"{path} imports puc_lib.{'.'.join(inside)}"


def test_importing_loads_no_plotting_and_changes_no_setting():
    result = subprocess.run([sys.executable, "-c", IMPORT], capture_output=True, text=True)
    assert (result.stdout.split(), result.stderr) == ([], "")
