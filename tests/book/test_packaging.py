"""The files that describe the package agree with each other."""

import sys
import tomllib
from importlib.metadata import packages_distributions, requires

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import puc_lib
from tests.book.pages import ROOT
from tests.book.test_layers import MODULES, imported


def test_requirements_pin_everything_that_is_needed_and_nothing_else():
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    pins = {}
    for pin in (Requirement(line) for line in lines if not line.startswith("#")):
        (exact,) = pin.specifier
        assert exact.operator == "==" and pin.url is None
        if not pin.marker or pin.marker.evaluate():
            pins[canonicalize_name(pin.name)] = exact.version

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    del extras["benchmarks"]  # cvxopt has no wheel for some machines, and only a benchmark uses it
    del extras["torch"]  # it is large, and the book and its tests do without
    direct = sum(extras.values(), project["dependencies"])
    waiting, seen = list(map(Requirement, direct)), set()
    while waiting:
        need = waiting.pop()
        name = canonicalize_name(need.name)
        assert name in pins and need.specifier.contains(pins[name]), need
        for extra in {"", *need.extras}:
            if (name, extra) not in seen:
                seen.add((name, extra))
                further = map(Requirement, requires(name) or [])
                waiting += [
                    r for r in further if not r.marker or r.marker.evaluate({"extra": extra})
                ]
    assert set(pins) == {name for name, _ in seen}


def test_the_citation_is_for_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    assert citation["version"] == puc_lib.__version__


def test_every_import_is_a_declared_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = project["dependencies"] + project["optional-dependencies"]["cluster"]
    modules = {name[0] for path in MODULES for name in imported(path)}
    modules -= {*sys.stdlib_module_names, "puc_lib", "puc_studies"}
    modules -= {"torch"}  # an extra of its own, which may not be installed
    providers = packages_distributions()
    packages = {canonicalize_name(providers[module][0]) for module in modules}
    assert packages == {canonicalize_name(Requirement(need).name) for need in needs}
