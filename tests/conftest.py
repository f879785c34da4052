"""Settings for the whole suite: one thread, and the `real_data` marker."""

import os
from functools import cache

import pytest

# Set before numpy loads, and inherited by every kernel and worker that a test starts.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"


@cache
def missing_files(names: tuple[str, ...]) -> list[str]:
    from puc_lib.datasets._cache import is_cached, sources

    return [name for name in names or sources().registry if not is_cached(name)]


def pytest_runtest_setup(item: pytest.Item) -> None:
    for marker in item.iter_markers("real_data"):
        if missing := missing_files(marker.args):
            reason = f"needs data files that PUC_DATA_DIR does not hold, such as {missing[0]}"
            if os.environ.get("PUC_REQUIRE_DATA"):
                pytest.fail(reason, pytrace=False)
            pytest.skip(reason)
