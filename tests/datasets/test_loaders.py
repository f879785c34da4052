"""The loaders, against the sizes and class counts that the data sets are known by."""

import doctest

import numpy as np
import pytest

from puc_lib import datasets

pytestmark = pytest.mark.real_data


@pytest.mark.parametrize(
    ("loader", "shape", "counts"),
    [
        (datasets.load_banana, (5300, 2), [2924, 2376]),
        (datasets.load_susy, (19932, 18), [11682, 8250]),
        (datasets.load_ijcnn1, (49990, 22), [45137, 4853]),
        (datasets.load_newsgroups, (16242, 100), [0, 4605, 3519, 2657, 5461]),
        (datasets.load_a9a, (32561, 123), [24720, 7841]),
    ],
)
def test_benchmarks(loader, shape, counts):
    X, y = loader()
    assert isinstance(X, np.ndarray) and X.shape == shape and np.isfinite(X).all()
    assert np.bincount(y).tolist() == counts


def test_mnist_is_scaled_and_its_labels_belong_to_its_images():
    X, y = datasets.load_mnist()
    assert (X.shape, X.dtype, X.min(), X.max()) == ((60000, 784), np.float32, 0, 1)
    ink = [X[y == digit].mean() for digit in range(10)]
    assert (np.argmin(ink), np.argmax(ink)) == (1, 0)


def test_eels():
    train, test = datasets.load_eels()
    assert [(len(t), t["Angaus"].sum()) for t in (train, test)] == [(1000, 202), (500, 107)]
    assert set(train) - set(test) == {"Site"}
    assert {type(name) for name in train} == {str}


def test_plants():
    plants = datasets.load_plants()
    assert [len(table) for table in plants] == [3088, 10000, 19120, 19120]
    assert plants.survey_sites["siteid"].equals(plants.survey_labels["siteid"])
    species = plants.presences["spid"].unique()
    assert len(species) == 52
    assert plants.survey_labels[species].isin([0, 1]).all(axis=None)


@pytest.mark.parametrize(
    ("name", "rows", "shares", "gone"),
    [
        ("forest", 7107, (0.82, 0.36), "forested lon county"),
        ("crash", 26217, (0.05, 0.04), "dead yearacc injSeverity weight caseid"),
        ("mortality", 7874, (0.27, 0.29), "death sex futime chapter"),
        ("spam", 3921, (0.08, 0.11), "spam time"),
        ("hotel", 15402, (0.08, 0.09), "children arrival_date arrival_date_num"),
        ("diamonds", 53940, (0.50, 0.31), "cut"),
        ("thyroid", 3772, (0.06, 0.07), "ThryroidClass patient_gender"),
        ("insurance", 22272, (0.37, 0.38), "whi region wght"),
        ("georgia", 18044, (0.55, 0.72), "forested lon county northness"),
    ],
)
def test_a_real_shift_has_its_shares_and_no_column_that_gives_it_away(name, rows, shares, gone):
    X, y, in_source = datasets.load_real_shift(name)
    assert len(X) == len(y) == len(in_source) == rows
    assert (y[in_source].mean(), y[~in_source].mean()) == pytest.approx(shares, abs=0.006)
    assert not {"rownames", *gone.split()} & set(X)


@pytest.mark.parametrize("name", [name for name in datasets.__all__ if name.startswith("load_")])
def test_a_loaders_example_holds(name):
    """The examples are skipped as doctests, since they would download."""
    text = getattr(datasets, name).__doc__.replace("# doctest: +SKIP", "")
    example = doctest.DocTestParser().get_doctest(text, dict(vars(datasets)), name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
