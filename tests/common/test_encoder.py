import datetime as dt
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from puc_lib.tables import TableEncoder

pytestmark = pytest.mark.filterwarnings("ignore:The columns .* give no feature")
N = 400
rng = np.random.default_rng(0)
whole = rng.integers(0, 900, N)
moments = pd.Series(pd.Timestamp("2022-01-01") + pd.to_timedelta(whole * 25, "h"))
RISING = {  # columns that rise with ``whole``, and their kinds
    "float": (whole / 7, "number"),
    "nullable": (pd.array(whole, "Int64"), "number"),
    "decimal": ([Decimal(int(k)) for k in whole], "number"),
    "digits": (whole.astype(str), "number"),
    "duration": (pd.to_timedelta(whole, "min"), "number"),
    "time": ([dt.time(k // 60, k % 60) for k in whole], "number"),
    "moment": (moments, "date"),
    "zoned": (moments.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"), "date"),
    "day": (moments.dt.date, "date"),
    "period": (moments.dt.to_period("D"), "date"),
    "iso": (moments.dt.strftime("%Y-%m-%dT%H:%M:%SZ"), "date"),
}
TABLE = pd.DataFrame({name: values for name, (values, _) in RISING.items()}).assign(
    flag=pd.Series(whole > 450, dtype=object),
    town=[f"town {k % 70}" for k in whole],
    zone=pd.Categorical(whole % 4),
    mixed=[[1, "a", 2.5, [3]][k % 4] for k in whole],
    note=[" ".join(f"w{k}" for k in rng.integers(80, size=6)) for _ in whole],
    constant=1,
    empty=None,
)
GAPPY = TABLE.mask(rng.random(TABLE.shape) < 0.1)


def features(train, rows=None, **options):
    encoder = TableEncoder(**options).set_output(transform="pandas").fit(train)
    return encoder.transform(train if rows is None else rows)


@pytest.mark.parametrize("name", RISING)
def test_amounts_and_dates_keep_their_order_and_mark_their_gaps(name):
    known = GAPPY[name].notna()
    assert TableEncoder().fit(GAPPY[[name]]).kinds_ == {name: RISING[name][1]}
    encoded = features(GAPPY[[name]])
    assert encoded[name][known].rank().tolist() == pd.Series(whole)[known].rank().tolist()
    assert encoded[name].std(ddof=0) == pytest.approx(1)
    assert encoded[f"{name} is missing"].eq(0).equals(known)


def test_a_row_has_the_same_finite_features_whatever_rows_come_with_it():
    encoder = TableEncoder().fit(GAPPY[:300])
    together = encoder.transform(GAPPY[300:])
    assert np.isfinite(together).all()
    for k in range(4):
        assert encoder.transform(GAPPY.iloc[[300 + k], ::-1]).tolist() == [together[k].tolist()]
    for other in (clone(encoder).fit(GAPPY[:300]), pickle.loads(pickle.dumps(encoder))):
        assert np.array_equal(other.transform(GAPPY[300:]), together)


def test_each_feature_names_its_column():
    encoder = TableEncoder().fit(TABLE)
    assert all(map(str.startswith, encoder.get_feature_names_out(), encoder.sources_))
    assert set(TABLE) - set(encoder.sources_) == {"constant", "empty"}
    kinds = [encoder.kinds_[name] for name in ("flag", "town", "zone", "mixed", "note")]
    assert kinds == ["number", "category", "category", "category", "text"]


def test_one_slip_does_not_flatten_a_column():
    x = np.append(rng.normal(size=199), [1e9, np.inf])
    encoded = features(pd.DataFrame({"x": x}))["x"]
    assert encoded[:199].std() > 0.2 and encoded.max() < 15


def test_many_categories_give_few_features_and_an_unseen_one_is_rare():
    train = pd.DataFrame({"shop": [f"s{k}" for k in range(1200) for _ in range(4 + k // 100)]})
    encoded = features(train, pd.DataFrame({"shop": ["s1100", "s500", "s0", "new"]}))
    assert encoded.shape[1] == 51 and encoded["shop = s1100"].tolist() == [1, 0, 0, 0]
    assert encoded["shop, how common"].tolist() == pytest.approx([1, np.log(9) / np.log(15), 0, 0])


def test_a_code_is_the_same_category_as_an_integer_and_as_a_float():
    train, rows = pd.DataFrame({"zone": [1, 2] * 5}), pd.DataFrame({"zone": [2.0, np.nan]})
    assert features(train, rows, kinds={"zone": "category"}).values.tolist() == [[0, 1], [0, 0]]


def test_the_weekend_is_that_of_the_training_time_zone():
    train = TABLE[["zoned"]]
    encoded = features(train, train.assign(zoned=train["zoned"].dt.tz_convert("UTC")))
    assert encoded["zoned at a weekend"].eq(1).equals(train["zoned"].dt.day_of_week >= 5)


@pytest.mark.parametrize(
    "letters, space",
    [("abcdefghijkl", " "), ("कखगचजटतनपमरल", "ी "), ([chr(0x4E00 + k) for k in range(600)], "")],
    ids=["latin", "hindi", "chinese"],
)
def test_text_is_understood_beyond_its_commonest_words(letters, space):
    rng = np.random.default_rng(1)
    words = np.array(["".join(rng.choice(list(letters), 3 if space else 1)) for _ in range(460)])
    positive = rng.random(500) < 0.3
    texts = [
        space.join([*rng.choice(words[:60], 25), *rng.choice(words[60 + 200 * p :][:200], 12)])
        for p in positive
    ]
    y = positive & (rng.random(500) < 0.5)
    model = make_pipeline(TableEncoder(), LogisticRegression())
    scores = cross_val_predict(model, pd.DataFrame({"text": texts}), y, method="decision_function")
    assert roc_auc_score(positive, scores) > 0.85


@pytest.mark.parametrize(
    "X, kinds, message",
    [
        (TABLE, {"twon": "text"}, "'twon', which X does not have"),
        (TABLE, {"town": "words"}, "must be one of"),
        (TABLE[["town", "town"]], None, "two columns 'town'"),
        (TABLE[:0], None, "rows and columns"),
        (["a", "b"], None, "2D array"),
    ],
)
def test_bad_input_is_refused(X, kinds, message):
    with pytest.raises(ValueError, match=message):
        TableEncoder(kinds).fit(X)


def test_a_missing_column_is_named():
    with pytest.raises(ValueError, match=r"missing \['town'\]"):
        TableEncoder().fit(TABLE).transform(TABLE.drop(columns="town"))


def test_no_column_is_dropped_without_a_word():
    names = TABLE.assign(name=[f"person{k}" for k in range(N)])
    with pytest.warns(UserWarning, match=r"\['constant', 'empty', 'name'\] give no feature"):
        TableEncoder().fit(names)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "train, new, typed",
    [
        (["03/25/2004", "01/05/2004"], "02/03/2004", pd.Timestamp("2004-02-03")),
        (["25.03.2004", "01.05.2004"], "02.03.2004", pd.Timestamp("2004-03-02")),
        (["1,5", "2.000"], "1.250", 1250),
        (["1.500", "7"], "1.250", 1.25),
        (["3 kg", "9 kg"], "4kg", 4),
    ],
)
def test_new_rows_are_read_as_the_training_column_was(train, new, typed):
    encoder = TableEncoder().fit(pd.DataFrame({"x": train * 5}))
    ours, expected = (encoder.transform(pd.DataFrame({"x": [x]})) for x in (new, typed))
    assert ours.tolist() == expected.tolist()


@pytest.mark.parametrize("cells", [["01/02/2004", "03/04/2004"], ["1,234", "7"]])
def test_a_cell_with_two_readings_is_refused(cells):
    with pytest.raises(ValueError, match=cells[0]):
        TableEncoder().fit(pd.DataFrame({"x": cells}))


def test_a_cell_that_cannot_be_read_is_named():
    with pytest.warns(UserWarning, match="'refused'"):
        TableEncoder().fit(pd.DataFrame({"x": [*map(str, range(20)), "refused"]}))


@pytest.mark.filterwarnings("ignore")
def test_the_encoder_passes_the_checks_of_scikit_learn():
    check_estimator(TableEncoder())


def test_polars_gives_the_features_of_pandas():
    table = GAPPY[["float", "nullable", "moment", "town", "note"]]
    encoder = TableEncoder().fit(pl.from_pandas(table))
    assert np.array_equal(encoder.transform(pl.from_pandas(table)), features(table))


def test_no_two_features_have_one_name():
    table = pd.DataFrame({"a": GAPPY["float"], "a is missing": whole})
    encoded = features(table)
    assert encoded.shape[1] == 3 and encoded.columns.is_unique
    assert encoded["a is missing"].rank().equals(table["a is missing"].rank())


@pytest.mark.parametrize("code", [9999, -999, -99, -32768, np.float32(999.9), -3.4028235e38])
def test_a_far_code_for_no_data_is_a_gap_in_old_and_new_rows(code):
    clean = pd.DataFrame({"x": whole % 40 + 0.5})
    gappy, coded = (clean.mask(clean < 4, value) for value in (np.nan, code))
    with pytest.warns(UserWarning, match="'x'"):
        assert features(coded).equals(features(gappy))
        assert features(clean, coded).equals(features(clean, gappy))
    assert features(coded, kinds={"x": "number"}).shape[1] == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "x", [[99, *range(18, 60)], [999, *range(0, 500, 7)], [-99, *range(-50, 50)], [0, 99]]
)
def test_an_ordinary_value_is_no_code(x):
    assert features(pd.DataFrame({"x": x * 5}))["x"].nunique() == len(x)
