"""Each docstring's example runs in an empty namespace, as it would if a reader pasted it."""

import pytest

collect_ignore = ["puc_studies/network_listing.py"]  # it has no example, and imports PyTorch


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        if isinstance(item, pytest.DoctestItem):
            item.dtest.globs = {"__name__": "__main__"}
