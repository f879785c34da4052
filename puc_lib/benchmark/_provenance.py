"""What a result came from: settings, data, library versions and code."""

import json
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import puc_lib
from puc_lib.benchmark._experiment import Experiment
from puc_lib.benchmark._fingerprint import OWN_PACKAGES, fingerprint
from puc_lib.datasets._cache import sources


def as_json(value: Any) -> Any:
    """``value`` as it would come back from a JSON file, with NumPy's types made plain."""

    def plain(item: Any) -> Any:
        if isinstance(item, np.generic | np.ndarray):
            return item.tolist()
        raise TypeError(f"A {type(item).__name__} cannot be stored in a record.")

    return json.loads(json.dumps(value, default=plain))


def describe(experiment: Experiment) -> dict[str, Any]:
    """The definition of an experiment, as its record stores it."""
    checksums = sources().registry
    return {
        "experiment": experiment.name,
        "datasets": list(experiment.datasets),
        "settings": as_json(experiment.settings),
        "seed_name": experiment.seed_name or experiment.name,
        "data": {name: checksums[name] for name in experiment.files},
    }


def versions() -> dict[str, str]:
    """The versions of what computes the results."""
    return {
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "puc_lib": puc_lib.__version__,
        **{name: version(name) for name in ("numpy", "scipy", "scikit-learn", "pandas")},
    }


def code_fingerprint() -> str:
    """A hash of the library's and the studies' source, and of the versions that they run on."""
    root = Path(puc_lib.__file__).parents[1]
    paths = [path for package in OWN_PACKAGES for path in (root / package).rglob("*.py")]
    source = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in paths}
    return fingerprint([sorted(source.items()), versions()])


def commit() -> str | None:
    """The commit whose code is running. None outside a clone, or if that code has been edited."""
    root = Path(puc_lib.__file__).parents[1]
    if not ((root / ".git").exists() and shutil.which("git")):
        return None

    def git(*words: str) -> str:
        return subprocess.run(["git", *words], cwd=root, capture_output=True, text=True).stdout

    if git("status", "--porcelain", "--", *OWN_PACKAGES):
        return None
    return git("rev-parse", "--verify", "--quiet", "HEAD").strip() or None
