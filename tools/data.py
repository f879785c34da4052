"""Download every data file that is not yet on disk: ``python -m tools.data``."""

from puc_lib.datasets._cache import fetch, registry

if __name__ == "__main__":
    for name in registry():
        print(fetch(name), flush=True)
