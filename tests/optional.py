"""PyTorch is optional, so a test that needs it is skipped, unless PUC_REQUIRE_TORCH is set."""

import importlib
import os

import pytest


def import_torch():
    if os.environ.get("PUC_REQUIRE_TORCH"):
        return importlib.import_module("torch")
    return pytest.importorskip("torch")
