"""Download every data file that is not yet on disk: ``python -m tools.data``."""

from puc_lib.datasets._cache import fetch, sources

if __name__ == "__main__":
    for name in sources().registry:
        print(fetch(name), flush=True)
