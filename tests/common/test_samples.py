"""Where an estimator's arguments meet scikit-learn's conventions."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils import get_tags

import puc_lib
from puc_lib import (
    PUAdapter,
    PUClassifier,
    PUcTeClassifier,
    PULogisticRegression,
    TableEncoder,
    diagnose_shift,
    metrics,
)
from puc_lib._common.inputs import as_table, read_groups, read_propensity
from tests.samples import two_normals

X, y = two_normals()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scoring", ["roc_auc", "neg_log_loss", "neg_brier_score"])
def test_scikit_learns_scorers_are_right_when_the_positive_sorts_first(scoring):
    plain = PULogisticRegression(0.4, ridge=0.01).fit(X, y)
    flipped = PULogisticRegression(0.4, ridge=0.01, pos_label=0).fit(X, 1 - y)
    assert get_scorer(scoring)(flipped, X, 1 - y) == pytest.approx(get_scorer(scoring)(plain, X, y))


@pytest.mark.parametrize("scorer", [get_scorer("roc_auc"), metrics.scorer("pu_auc")])
def test_words_are_scored_as_numbers_are(scorer):
    words = np.where(y, "positive", "unlabelled")
    model = make_pipeline(PULogisticRegression(0.4, ridge=0.01, pos_label="positive"))
    plain = PULogisticRegression(0.4, ridge=0.01).fit(X, y)
    assert scorer(model.fit(X, words), X, words) == pytest.approx(scorer(plain, X, y))


def test_a_tool_that_recodes_words_cannot_swap_the_classes():
    model = PULogisticRegression(0.4, ridge=0.01, pos_label="positive")
    with pytest.raises(ValueError, match="as 0 and 1"):
        cross_val_predict(model, X, np.where(y, "positive", "unlabelled"), method="predict_proba")


@pytest.mark.parametrize(("convert", "fault"), [(pd.DataFrame, "text"), (pl.from_pandas, "gaps")])
def test_a_frame_is_encoded_if_only_the_target_needs_it(convert, fault):
    old, new = pd.DataFrame(X, columns=["a", "b"]), pd.DataFrame(X + [0, 1], columns=["a", "b"])
    new["a"] = new["a"].mask(new.index % 50 == 0) if fault == "gaps" else new["a"].map(str)
    found = diagnose_shift(convert(old), y, X_target=convert(new), prior=0.4, random_state=0)
    assert found.moved_columns.index[0] == "b"


def test_polars_columns_can_be_named():
    frame = pd.DataFrame(X, columns=["a", "b"])
    model = PULogisticRegression(0.58, scenario="single-sample", propensity_columns="b", ridge=0.01)
    expected = model.fit(frame, y).coef_
    np.testing.assert_array_equal(model.fit(pl.from_pandas(frame), pl.Series(y)).coef_, expected)


def test_long_integers_with_gaps_keep_every_digit():
    ids = [None, 10**18 + 1, 10**18 + 2]
    assert as_table(pl.DataFrame({"id": ids}))["id"].tolist() == ids


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_target_of_documents_may_come_in_a_tuple(kind):
    documents = kind(["good fine", "good day", "fine day", "bad day"] * 10)
    labels = [1, 0, 0, 0] * 10

    def scores(target):
        model = PUcTeClassifier(0.5, preprocessor=CountVectorizer(), random_state=0)
        return model.fit(documents, labels, X_target=target).decision_function(documents)

    np.testing.assert_array_equal(scores((documents[:30],)), scores(documents[:30]))


@pytest.mark.filterwarnings("ignore:There are too few")
def test_a_tuple_of_one_row_is_a_target_of_one_row():
    assert PUClassifier(0.4).fit(X, y, X_target=((0.5, 0.1),)).centres_.tolist() == [[0.5, 0.1]]


@pytest.mark.parametrize(
    ("preprocessor", "allowed"),
    [
        (None, False),
        (PolynomialFeatures(), False),
        (SimpleImputer(), True),
        (make_pipeline(SimpleImputer(), PolynomialFeatures()), True),
    ],
)
def test_the_nan_tag_follows_the_preprocessor(preprocessor, allowed):
    assert get_tags(PUClassifier(preprocessor=preprocessor)).input_tags.allow_nan == allowed


def test_rows_with_no_group_are_not_one_group():
    assert read_groups(["a", None, "a", np.nan, 7], np.zeros(5)).tolist() == [0, 2, 0, 3, 1]


@pytest.mark.parametrize(
    ("values", "cause"),
    [([0, 0.5], "0 in a labelled row"), ([50, 20], "between 0 and 1"), ([0.5], "each of the 2")],
)
def test_a_bad_propensity_names_its_cause(values, cause):
    with pytest.raises(ValueError, match=cause):
        read_propensity(values, np.array([True, False]))


def fitted(rows=X, labels=y, target=None, **settings):
    model = PUClassifier(0.4, basis="linear", random_state=0, **settings)
    return model.fit(rows, labels, X_target=target)


def test_masked_cells_are_missing():
    gaps = np.random.default_rng(0).random(X.shape) < 0.1
    masked, holed = np.ma.masked_equal(np.where(gaps, -9999, X), -9999), np.where(gaps, np.nan, X)
    ours, theirs = (
        fitted(rows, target=rows, preprocessor=SimpleImputer()).decision_function(rows)
        for rows in (masked, holed)
    )
    np.testing.assert_array_equal(ours, theirs)
    with pytest.raises(ValueError, match="masked cells"):
        fitted(masked)
    with pytest.raises(ValueError, match="y contains NaN"):
        fitted(labels=np.ma.masked_array(y, gaps[:, 0]))


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas], ids=["polars", "arrow"])
def test_any_frame_reads_as_one_of_pandas(convert):
    frame = pd.DataFrame({"a": np.where(X[:, 1] > 2, np.nan, X[:, 0]), "b": X[:, 1] > 0})
    frame["kind"] = np.where(X[:, 0] > 0, "up", "down")
    adapter = PUAdapter(make_pipeline(TableEncoder(), LogisticRegression()), 0.4, random_state=0)
    for model in (adapter, PUClassifier(0.4, preprocessor=TableEncoder(), random_state=0)):
        expected = model.fit(frame, y, X_target=frame).decision_function(frame)
        model.fit(convert(frame), y, X_target=convert(frame))
        np.testing.assert_array_equal(
            model.decision_function(convert(frame.iloc[:, ::-1])), expected
        )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"target": X[:1]}, "rows in X_target to learn from: 1"),
        ({"target": X[[0] * 50]}, "rows in X_target to learn from: 1"),
        ({"labels": np.arange(len(y)) < 1}, "positives to learn from: 1"),
        ({"labels": np.arange(len(y)) > 2}, "other rows to learn from: 3"),
    ],
)
def test_a_sample_too_small_to_learn_from_is_warned_of(change, cause):
    with pytest.warns(UserWarning, match=cause):
        fitted(**change)


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_a_target_that_skipped_a_pipelines_transformer_is_sent_to_the_preprocessor(output):
    frame = pd.DataFrame(X, columns=["a", "b"])
    model = make_pipeline(PolynomialFeatures().set_output(transform=output), PUClassifier(0.4))
    with pytest.raises(ValueError, match="skips the earlier steps.*preprocessor="):
        model.fit(frame, y, puclassifier__X_target=frame)


@pytest.mark.parametrize("name", ["PUClassifier", "AutoPUClassifier", "PULogisticRegression"])
def test_a_warning_names_the_line_that_called_the_library(name):
    X = np.random.default_rng(0).normal(size=(200, 2))
    with pytest.warns(UserWarning) as raised:
        getattr(puc_lib, name)(random_state=0).fit(X, np.arange(200) < 50)
    (warning,) = (w for w in raised if "cannot be identified" in str(w.message))
    assert warning.filename == __file__
