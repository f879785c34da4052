"""Every public name documents its own parameters, has an example, and is on the API page."""

import inspect
import re
from importlib import import_module

import pytest

from tests.book.pages import ROOT

MODULES = ["", ".benchmark", ".datasets", ".metrics", ".risks", ".scenarios", ".tables"]
PUBLIC = [
    pytest.param(module.__name__, name, value, id=f"{module.__name__}.{name}")
    for module in (import_module("puc_lib" + suffix) for suffix in MODULES)
    for name in module.__all__
    if callable(value := getattr(module, name)) and value.__module__.startswith("puc_lib")
]


@pytest.mark.parametrize(("module", "name", "value"), PUBLIC)
def test_a_public_name_is_documented(module, name, value):
    text = inspect.cleandoc(value.__doc__)
    assert ">>> " in text
    if not (inspect.isclass(value) and issubclass(value, Exception | tuple)):  # only returned
        listed = ", ".join(re.findall(r"^\*{0,2}(\w[\w, ]*?)(?: :.*)?$", text, re.M)).split(", ")
        wanted = [p for p in inspect.signature(value).parameters if not p.startswith("_")]
        assert [parameter for parameter in wanted if parameter not in listed] == []
    page = (ROOT / "book/api.md").read_text("utf-8")
    assert re.search(rf"automodule:: {module}$|auto\w+:: (\w+\.)*{name}$", page, re.M)
