"""Imports run one way, and importing the library leaves the program as it was."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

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
    "puc_lib/_common/samples.py": ["puc_lib._practice.prior.estimate.default_prior"],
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

BARE = """
import sys
class Absent:
    def find_spec(self, name, *rest):
        if name in sys.argv[1:]:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
import numpy, pandas, puc_lib
for name in puc_lib.__all__:
    getattr(puc_lib, name)
row = numpy.arange(120)
table = pandas.DataFrame({"a": [f"{k},5" for k in row], "b": ["x", "y"] * 60})
table["c"] = [f"{1 + k % 28}/03/2004" for k in row]
puc_lib.AutoPUClassifier(0.4).fit(table, (row < 60) & (row % 3 > 0))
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


def test_no_layer_knows_one_above_it():
    upward = {}
    for path in MODULES:
        own = height(*path.with_suffix("").parts)
        for name in imported(path):
            assert name[0] not in BOOK_ONLY, path
            if name[0].startswith("puc_") and height(*name) > own:
                upward.setdefault(path.as_posix(), []).append(".".join(name))
    assert upward == UPWARD


def test_no_folder_uses_a_private_attribute_of_another():
    """A name that starts with an underscore is used only on self, or in the folder that sets it."""
    used, defined = set(), set()
    for path in MODULES:
        for node in ast.walk(ast.parse((ROOT / path).read_text("utf-8"))):
            if isinstance(node, ast.FunctionDef):
                defined.add((path.parent, node.name))
            elif isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr):
                if isinstance(node.ctx, ast.Store):
                    defined.add((path.parent, node.attr))
                elif ast.unparse(node.value) not in ("self", "super()", "sys"):
                    used.add((path.parent, node.attr))
    assert {use for use in used - defined if not hasattr(puc_lib.metrics.Estimate, use[1])} == set()


def test_the_methods_import_only_the_scientific_stack():
    """They are NumPy, SciPy, scikit-learn and pandas, what those need, and the Array API's shim."""
    allowed = {"numpy", "scipy", "sklearn", "pandas", "joblib", "threadpoolctl", "dateutil"}
    allowed |= {"array_api_compat", "puc_lib", *sys.stdlib_module_names}
    tools = {"benchmark", "tables", "datasets", "_cli", "puc_studies"}
    methods = [path for path in MODULES if not tools & set(path.parts)]
    assert {name[0] for path in methods for name in imported(path)} - allowed == set()

    absent = "pyarrow polars torch matplotlib jinja2 openpyxl pooch rdata tqdm filelock"
    result = subprocess.run([sys.executable, "-c", BARE, *absent.split()], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()


def test_a_puc_fit_enters_few_files_through_a_straight_line_of_classes():
    (X, y), (T, _) = two_normals(), population()
    model, entered = puc_lib.PUcClassifier(0.4, n_centres=10, random_state=0), set()
    sys.setprofile(lambda frame, *_: entered.add(Path(frame.f_code.co_filename)))
    try:
        model.fit(X, y, X_target=T)
    finally:
        sys.setprofile(None)
    ours = {path for path in entered if path.is_relative_to(Path(puc_lib.__file__).parent)}
    assert len(ours) <= 8 and {path.parent.name for path in ours} == {"_paper", "_common"}
    classes = [kind for kind in type(model).__mro__ if kind.__module__.startswith("puc_lib")]
    assert len(classes) <= 3 and all(len(kind.__bases__) == 1 for kind in classes[:-1])


def test_importing_loads_no_plotting_and_changes_no_setting():
    result = subprocess.run([sys.executable, "-c", IMPORT], capture_output=True, text=True)
    assert (result.stdout.split(), result.stderr) == ([], "")
