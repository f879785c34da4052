"""The audit: its arithmetic on lists whose truth is known, and its way through a data frame."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import binomtest

from puc_lib.tables import score_table
from puc_lib.tables._audit import Count, Z, draw_audit

pytestmark = pytest.mark.usefixtures("linear_model")

DEPTH = np.arange(2000) / 2000
LOG_ODDS = 3 - 9 * DEPTH
SURE = np.where(DEPTH < 0.05, 5, -6) - DEPTH
LISTS = {  # the model's log-odds, and the true chances
    "right": (LOG_ODDS, expit(LOG_ODDS)),
    "hits that the marks missed": (LOG_ODDS, 0.15 + 0.85 * expit(LOG_ODDS)),
    "rows that only look like hits": (LOG_ODDS, 0.1 * expit(LOG_ODDS)),
    "the order reversed": (LOG_ODDS, expit(LOG_ODDS[::-1])),
    "2% hide anywhere": (SURE, np.where(DEPTH < 0.05, 1, 0.02)),
    "2% hide in the lower half": (SURE, np.where(DEPTH < 0.05, 1, 0.04 * (DEPTH > 0.5))),
}


@pytest.mark.parametrize("size", [1, 10, 100, 1900, 2000])
def test_the_rows_of_an_audit_stand_for_the_whole_list(size):
    audit = draw_audit(expit(LOG_ODDS), size, np.random.default_rng(0))
    assert np.sum(audit >= 1) == size and audit.sum() == 2000


def test_a_row_is_drawn_once_in_as_many_audits_as_it_stands_for():
    rng = np.random.default_rng(0)
    audits = [draw_audit(expit(LOG_ODDS[::40]), 10, rng) for _ in range(600)]
    assert np.mean(audits, axis=0) == pytest.approx(np.ones(50), abs=0.35)


@pytest.mark.parametrize("model", LISTS)
def test_the_count_is_fair_and_its_ranges_hold_however_wrong_the_model(model):
    log_odds, chances = LISTS[model]
    rng = np.random.default_rng(0)
    errors, held = [], []
    for worked in [0, 500] * 20:
        truth = rng.random(2000) < chances
        audit = draw_audit(expit(log_odds), 100, rng)
        checked = (audit > 0) | (np.arange(2000) < worked)
        count = Count(log_odds, np.where(checked, truth, np.nan), audit)
        listed = truth[~checked]
        whole, top = count.gain().iloc[[-1, 99]].itertuples()
        error = count.error(200)
        wrong = np.mean(listed != (np.arange(len(listed)) < 200))
        errors.append((whole.estimate - listed.sum()) / 2000)
        held.append(
            [
                whole.low <= listed.sum() <= whole.high,
                top.low <= listed[:100].sum() <= top.high,
                error.low <= wrong <= error.high,
            ]
        )
    assert abs(np.mean(errors)) < 0.015 and np.mean(held, axis=0).min() >= 0.9


def plain_sample(log_odds, answers):
    """One row in every thousand is audited."""
    audit = np.where(np.arange(100_000) % 1000 == 500, 1000.0, 0)
    found = np.full(100_000, np.nan)
    found[audit > 0] = answers
    return Count(log_odds, found, audit)


@pytest.mark.parametrize("n_hits", [3, 20, 50])
def test_without_a_ranking_the_range_is_wilson_s(n_hits):
    answers = np.random.default_rng(0).permutation(100) < n_hits
    whole = plain_sample(np.zeros(100_000), answers).gain().iloc[-1] / 99_900
    wilson = binomtest(n_hits, 100).proportion_ci(method="wilson")
    assert [whole.low, whole.high] == pytest.approx(list(wilson), abs=0.002)


def test_the_upper_end_solves_the_score_equation():
    log_odds = np.linspace(4, -8, 100_000)
    count = plain_sample(log_odds, np.arange(100) < 30)
    p = count.chances

    def gap(d):
        q = p + d * (1 - p)
        return np.sum(q - p) - Z * np.sqrt(1000 * q @ (1 - q))

    d = brentq(gap, 0, 0.5)
    assert count.gain()["high"].iloc[-1] == pytest.approx(np.sum(p + d * (1 - p)), rel=0.002)


def table(n, seed, shift=0.0):
    """Rows that are positive more often as x rises, of which most of those above 1 are marked."""
    rng = np.random.default_rng(seed)
    x, z = rng.normal([[0], [shift]], size=(2, n)).round(3)
    truth = rng.random(n) < expit(2 * x)
    return pd.DataFrame({"x": x, "z": z, "hit": truth & (x > 1) & (rng.random(n) < 0.8)}), truth


ROWS, TRUTH = table(900, 0)


@pytest.fixture(scope="module")
def drawn(linear_model):
    return score_table(ROWS, label="hit", audit=100)


@pytest.fixture(scope="module")
def counted(drawn):
    return rescore(answered(drawn.scores, drawn.scores["audit"].notna()))


def answered(scores, rows, truth=TRUTH):
    return scores.assign(found=np.where(rows, np.where(truth, "yes", "no"), ""))


def rescore(*tables, **options):
    return score_table(*tables, label="hit", checked="found", **options)


def assert_no_count(result):
    assert result.total is result.hits is result.random_hits is result.gain is result.error is None
    words = str(result) + result.report.partition("<body>")[2]
    assert not re.search(r"(?i)\b(prior|probab\w+|chances?)\b|<svg", words)


def test_marks_alone_give_no_count_even_with_a_prior_or_checks_at_the_top(drawn):
    assert_no_count(drawn)
    assert_no_count(score_table(ROWS, label="hit", prior=0.5))
    top = answered(drawn.scores.drop(columns="audit"), drawn.scores["rank"].fillna(999) <= 100)
    assert_no_count(rescore(top))


def test_rare_hits_with_fair_marks_and_weak_columns_are_counted_only_by_an_audit():
    rng = np.random.default_rng(0)
    truth = rng.random(3000) < 0.035
    rows = pd.DataFrame({"x": rng.normal(truth), "hit": truth & (rng.random(3000) < 0.5)})
    first = score_table(rows, label="hit", audit=100)
    assert_no_count(first)
    total = rescore(answered(first.scores, first.scores["audit"].notna(), truth)).total
    assert total.low <= truth.sum() <= total.high


def test_an_audit_overrules_marks_that_favour_the_obvious(drawn):
    audit = drawn.scores["audit"]
    assert audit.count() == 100 and audit.sum() == (~ROWS["hit"]).sum()
    sheet = answered(drawn.scores, audit.notna() | (drawn.scores["rank"].fillna(999) <= 60))
    result = rescore(sheet.sort_values("rank"))
    assert result.total.low <= TRUTH.sum() <= result.total.high < result.total.low + 0.2 * 900
    assert result.hits.low <= TRUTH[result.top_rows.index].sum() <= result.hits.high
    assert result.scores["audit"].sort_index().equals(audit)


def test_the_figures_agree_with_the_scores_and_the_page(counted):
    chances = counted.scores.dropna(subset="rank").sort_values("rank")["score"].to_numpy()
    assert counted.total.estimate == pytest.approx(counted.scores["score"].sum())
    assert counted.prior == pytest.approx(counted.total.estimate / 900)
    assert counted.hits.estimate == pytest.approx(chances[: counted.top].sum())
    assert counted.random_hits == pytest.approx(counted.top * chances.mean())
    assert counted.error.estimate == pytest.approx(np.minimum(chances, 1 - chances).mean())
    assert counted.n_called == np.sum(chances > 0.5)
    for figure in (counted.total, counted.hits):
        for text in (str(counted), counted.report):
            assert f"{figure.low:.0f} to {figure.high:.0f}" in text


def test_an_audit_is_kept_when_asked_for_again_and_can_be_enlarged(drawn, counted):
    same = rescore(counted.scores, audit=100)
    assert same.scores["audit"].equals(drawn.scores["audit"])
    larger = rescore(counted.scores, audit=250)
    assert larger.scores["audit"].count() == 250 and larger.total == counted.total
    assert larger.scores["audit"].sum() == pytest.approx(drawn.scores["audit"].sum(), abs=2)
    second = rescore(answered(larger.scores, larger.scores["audit"].notna()))
    assert second.total.low <= TRUTH.sum() <= second.total.high
    assert np.ptp(second.total) < 0.75 * np.ptp(counted.total)


def test_an_audit_that_is_half_done_or_cut_short_gives_no_count(drawn):
    audit = drawn.scores["audit"]
    rank = drawn.scores["rank"].fillna(0)
    done = audit.notna() & (rank <= rank[audit.notna()].median())
    assert_no_count(rescore(answered(drawn.scores, done)))
    assert_no_count(rescore(answered(drawn.scores.assign(audit=audit.where(done)), done)))


def test_the_range_allows_for_any_answer_to_a_few_rows_that_were_not_checked(drawn):
    rows = drawn.scores["audit"].notna()
    blank = rows & (rows.cumsum() <= 4)
    nearly = rescore(answered(drawn.scores, rows & ~blank)).total
    all_no = rescore(answered(drawn.scores, rows, TRUTH & ~blank)).total
    all_yes = rescore(answered(drawn.scores, rows, TRUTH | blank)).total
    assert nearly.low <= all_no.low + 3 and all_yes.high - 3 <= nearly.high


def test_hits_that_were_written_down_without_their_misses_do_not_mislead(drawn):
    rows = drawn.scores["audit"].notna() | (TRUTH & (drawn.scores["rank"].fillna(999) <= 300))
    result = rescore(answered(drawn.scores, rows))
    assert result.total.low <= TRUTH.sum() <= result.total.high
    assert result.hits.low <= TRUTH[result.top_rows.index].sum() <= result.hits.high
    assert any("write no" in text for text in result.warnings)


def test_only_checks_since_the_draw_that_leave_gaps_above_them_widen_the_ranges():
    scattered = ROWS.assign(found=np.where((ROWS.index % 4 == 0) & ~ROWS["hit"], TRUTH, ""))
    scores = rescore(scattered, audit=100).scores
    rows = (scores["found"] != "") | scores["audit"].notna() | (scores["rank"].fillna(999) <= 60)
    assert not any("widened" in text for text in rescore(answered(scores, rows)).warnings)
    result = rescore(answered(scores, rows), ignore=["x"])
    assert any("widened" in text for text in result.warnings)
    assert result.total.low <= TRUTH.sum() <= result.total.high


@pytest.mark.parametrize("method", ["auto", "pu"])
def test_an_audit_counts_a_target_that_is_unlike_the_source(method):
    target, truth = table(600, 1, shift=20)
    train = ROWS[:400]
    first = score_table(train, target[["x", "z"]], label="hit", audit=80, method=method)
    checked = answered(first.scores, first.scores["audit"].notna(), truth)
    result = rescore(train, checked, method=method)
    assert result.total.low <= truth.sum() <= result.total.high and result.hits and result.error


@pytest.mark.parametrize("size", [3, 12.5, -1])
def test_an_audit_of_an_impossible_size(size):
    with pytest.raises(ValueError, match="audit"):
        score_table(ROWS[:200], label="hit", audit=size)
