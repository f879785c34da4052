"""Finding rows that are copies of one another, exactly or nearly."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neighbors import NearestNeighbors

from puc_lib._common.basis import Matrix, row_blocks
from puc_lib._common.sampling import stream, subsample
from puc_lib._common.scaling import Squash, column_scales

_LARGEST_GROUP = 0.1  # the share of a table that one object, or a chain of copies, may make up
# A row's copies are at most this share as far from it as the next row is. It takes clear gaps to
# show that a table has copies, and then slighter ones are believed too.
_CLEAR_GAP = 0.6
_SLIGHT_GAP = 0.8
_FEW_COPIES = 24  # more rows than this may be a cluster of unrelated ones, so they need a wide gap
_WIDE_GAP = 0.25
_MOST_COPIES = 400  # of one row, which bounds the time of the search
_PROBES = 400  # labelled rows that are asked whether their near copies share their label
_EXCESS = 0.1  # by how much more than other neighbours do; less than this leaks too little to see
_KEY_COLUMNS = 6  # the most varied columns, which are tried as marks of an object
_AGREEMENT = 0.8  # the share of the labelled rows' partners under such a mark that are labelled
_FEWEST_PARTNERS = 10  # fewer could agree by luck
_PATCH_ROWS = 2000  # a large table is searched in patches of about this many rows


def hashes(rows: Matrix) -> np.ndarray:
    """A number for each row, which is the same for equal rows."""
    salt = np.random.default_rng(0).integers(2**63, size=rows.shape[1], dtype=np.uint64) * 2 + 1

    def bits(values: np.ndarray) -> np.ndarray:
        return pd.util.hash_array(values.ravel() + 0.0).reshape(values.shape)  # -0.0 becomes 0.0

    if sparse.issparse(rows):
        return sparse.csr_array((bits(rows.data), rows.indices, rows.indptr), rows.shape) @ salt
    return np.concatenate([bits(rows[block]) @ salt for block in row_blocks(len(rows))])


def distinct(
    rows: Matrix, seed: int, keys: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """One row number for each distinct row, and which of those each row equals.

    Their order is that of a random projection, so it depends neither on the order of the rows nor
    on the units of the columns. ``keys``, if given, decide which rows are equal.
    """
    keys = hashes(rows) if keys is None else keys
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    direction = stream(seed, "order").normal(size=rows.shape[1]) * column_scales(rows)[1]
    order = np.argsort(rows[first] @ direction, kind="stable")
    return first[order], np.argsort(order)[which]


def equal_by_chance(labelled: np.ndarray, unlabelled: np.ndarray) -> np.ndarray:
    """Which distinct rows recur because the columns take few values, given their counts by label.

    Copies share their label, and rows that are equal by chance do not. So the values are few if
    most labelled rows also occur unlabelled, and not just once for each label. A row that makes
    up a twentieth of the table is common in any case, and too large to keep in one fold.
    """
    counts = labelled + unlabelled
    mixed = (unlabelled > 1) & (unlabelled != labelled)
    few_values = mixed[labelled > 0].mean() > 0.5
    return few_values | (counts >= max(30, counts.sum() / 20))


def is_nested(labelled: np.ndarray, unlabelled: np.ndarray) -> bool:
    """Whether the unlabelled rows hold every labelled one again, given each distinct row's counts.

    Where rows take few values, independent samples share them by chance, which does not count.
    """
    holds_all = (unlabelled >= labelled).all() and unlabelled.sum() > labelled.sum()
    return bool(holds_all and not equal_by_chance(labelled, unlabelled).all())


def join_copies(
    rows: Matrix,
    value: np.ndarray,
    labelled: np.ndarray,
    unlabelled: np.ndarray,
    groups: np.ndarray,
    seed: int,
) -> np.ndarray:
    """The ``groups`` of some entries, joined where entries are equal or near copies.

    ``rows`` are distinct, and have the counts ``labelled`` and ``unlabelled``. ``value`` says which
    of them each entry equals. A kind of link that would chain much of the table together is left
    out, since no fold could hold the result.
    """
    by_chance = equal_by_chance(labelled, unlabelled)
    first = np.unique(value, return_index=True)[1]
    copied = np.flatnonzero(~by_chance[value])
    kinds_of_link = [np.array([copied, first[value[copied]]])]
    if not by_chance.all():
        shares = labelled / (labelled + unlabelled)
        for pairs in (partial_copies(rows, shares), near_copies(rows, shares, seed)):
            kinds_of_link.append(first[pairs[:, ~by_chance[pairs].any(axis=0)]])
    for links in kinds_of_link:
        graph = sparse.coo_array((np.ones(links.shape[1]), groups[links]), [groups.max() + 1] * 2)
        joined = connected_components(graph, directed=False)[1][groups]
        allowed = max(_LARGEST_GROUP * len(value), 2 * np.bincount(groups).max())
        if np.bincount(joined).max() <= allowed:
            groups = joined
    return groups


def near_copies(rows: Matrix, shares: np.ndarray, seed: int) -> np.ndarray:
    """Pairs of distinct rows that are near copies, with shape (2, pairs).

    A row's candidates are the neighbours before a gap in its distances. Chance makes such gaps too,
    so there are copies only if the candidates of labelled rows are labelled clearly more often
    than the first row past the gap is. ``shares`` is the labelled share of each distinct row.
    """
    rng = stream(seed, "copies")
    n_rows = rows.shape[0]
    none = np.empty((2, 0), int)
    if n_rows < 4:
        return none
    rows = Squash(subsample(rows, 10 * _PATCH_ROWS, rng))(rows)
    probes = subsample(np.flatnonzero(shares), _PROBES, rng)
    nearest, n_copies = _candidates(rows, probes, _CLEAR_GAP)
    found = np.flatnonzero(n_copies)
    excess = shares[nearest[found, 0]] - shares[nearest[found, n_copies[found]]]
    if excess.sum() <= max(3 * np.sqrt(excess @ excess), _EXCESS * len(found)):
        return none

    pairs = [none]
    for patch in _patches(rows, rng):
        nearest, n_copies = _candidates(rows[patch], np.arange(len(patch)), _SLIGHT_GAP)
        row, place = np.nonzero(np.arange(nearest.shape[1]) < n_copies[:, None])
        pairs.append(patch[np.array([row, nearest[row, place]])])
    one, other = np.hstack(pairs)
    mutual = np.isin(one * n_rows + other, other * n_rows + one)
    return np.array([one[mutual], other[mutual]])


def partial_copies(rows: Matrix, shares: np.ndarray) -> np.ndarray:
    """Pairs of distinct rows that describe one object, though some columns differ freely.

    A customer's rows share a birth date and an income, say, but not an amount. Such rows are found
    by one or two columns on which a small part of the table agrees, and nearly always in its label.
    """
    best = np.empty((2, 0), int)
    most = 0.0
    if sparse.issparse(rows):
        return best
    variety = np.array([len(np.unique(column)) for column in rows[:: 1 + len(rows) // 5000].T])
    most_varied = np.argsort(-variety, kind="stable")[:_KEY_COLUMNS]
    codes = [pd.factorize(rows[:, j])[0] for j in most_varied]
    codes = [code for code in codes if code.max() + 1 < len(rows)]  # else no two rows agree on it
    for one, other in combinations_with_replacement(codes, 2):
        marks = pd.factorize(one * len(rows) + other)[0]
        sizes = np.bincount(marks)[marks]
        labels = np.bincount(marks, shares)[marks]
        partnered = (sizes > 1) & (sizes <= max(_FEW_COPIES, _LARGEST_GROUP * len(rows)))
        asked = partnered & (shares > 0)
        agreement = (labels - shares)[asked] / (sizes[asked] - 1)
        evidence = np.sum(agreement - max(_AGREEMENT, shares.mean() + _EXCESS))
        if asked.sum() >= _FEWEST_PARTNERS and evidence > most + 1e-9:
            first = np.unique(marks, return_index=True)[1]
            best = np.array([np.flatnonzero(partnered), first[marks[partnered]]])
            most = evidence
    return best


def _candidates(rows: Matrix, probes: np.ndarray, gap: float) -> tuple[np.ndarray, np.ndarray]:
    """Each probe's nearest other rows, and how many of them come before a gap."""
    search = NearestNeighbors(algorithm="brute").fit(rows)
    reach = int(np.clip(_LARGEST_GROUP * rows.shape[0], _FEW_COPIES, _MOST_COPIES))
    distances, nearest = search.kneighbors(rows[probes], min(reach + 1, rows.shape[0] - 1))
    counts = np.arange(1, distances.shape[1] - 1)
    needed = np.where(counts < _FEW_COPIES, gap, _WIDE_GAP)
    before_gap = distances[:, 1:-1] < needed * distances[:, 2:]
    # The last gap counts, since a row's copies can lie at very different distances from it.
    return nearest[:, 1:], (before_gap * counts).max(axis=1)


def _patches(rows: Matrix, rng: np.random.Generator) -> list[np.ndarray]:
    """Row numbers, divided by the nearest of some random rows. Near copies seldom part."""
    n_patches = rows.shape[0] // _PATCH_ROWS
    if n_patches < 10:
        return [np.arange(rows.shape[0])]
    nearest = pairwise_distances_argmin(rows, subsample(rows, n_patches, rng))
    patches = pd.Series(nearest).groupby(nearest).indices.values()
    return [patch for patch in patches if len(patch) >= 4]
