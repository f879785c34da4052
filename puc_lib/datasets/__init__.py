"""The public data sets of the paper and the slides.

Each loader downloads its files on first use and checks their SHA-256 on every use. Files live
in the folder named by the environment variable ``PUC_DATA_DIR``, which may be read-only, or
else in the user's cache. A file that cannot be had raises :class:`FileNotFoundError` with its
address and the place to put it. Every data set keeps its own terms of use.
"""

from puc_lib.datasets._benchmarks import (
    load_a9a,
    load_banana,
    load_ijcnn1,
    load_mnist,
    load_newsgroups,
    load_susy,
)
from puc_lib.datasets._real_shifts import REAL_SHIFTS, load_real_shift
from puc_lib.datasets._species import load_eels, load_plants

__all__ = [
    "REAL_SHIFTS",
    "load_a9a",
    "load_banana",
    "load_eels",
    "load_ijcnn1",
    "load_mnist",
    "load_newsgroups",
    "load_plants",
    "load_real_shift",
    "load_susy",
]
