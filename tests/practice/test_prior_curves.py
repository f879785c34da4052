"""The prior from scores whose true classes are known."""

import numpy as np
import pytest
from scipy import stats

from puc_lib._common.sampling import SCENARIOS, Design
from puc_lib._practice.prior.interval import PriorInterval, percentages, prior_from_scores
from puc_lib._practice.prior.mixture import Scores


def interval_of(scores, s, design, checked=None, groups=None, weights=None):
    weights = np.ones(len(s)) if weights is None else weights
    groups = np.arange(len(s)) if groups is None else groups
    return prior_from_scores(Scores(scores, weights, groups), s.astype(bool), design, checked)


class Ranking:
    """Normal scores ``gap`` apart. A share ``lookalikes`` of the negatives score as positives."""

    def __init__(self, prior, gap, scenario="single-sample", n=3000, seed=0, lookalikes=0.0):
        self.rng = rng = np.random.default_rng(seed)
        self.y = rng.random(n) < prior
        self.s = self.y & (rng.random(n) < 0.4)
        if scenario == "case-control":
            self.y, self.s = np.append(np.ones(400, bool), self.y), np.arange(400 + n) < 400
        self.scores = rng.normal(gap * (self.y | (rng.random(len(self.y)) < lookalikes)))
        self.design = Design.of(self.s, scenario)

    def top(self, count, by=None):
        unlabelled = np.flatnonzero(~self.s)
        return unlabelled[np.argsort(-(self.scores if by is None else by)[unlabelled])[:count]]

    def checked(self, rows):
        checked = np.full(len(self.y), np.nan)
        checked[rows] = self.y[rows]
        return checked

    def interval(self, rows=None, **options):
        if rows is not None:
            options["checked"] = self.checked(rows)
        return interval_of(self.scores, self.s, self.design, **options)


def ends(found):
    return found.estimate, found.low, found.high


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize(
    ("prior", "gap", "n"), [(0.005, 6, 100_000), (0.05, 5, 8000), (0.3, 3, 3000), (0.7, 4, 3000)]
)
def test_separated_classes_are_identified(prior, gap, n, scenario):
    found = Ranking(prior, gap, scenario, n).interval()
    assert found.identified and found.low < prior < found.high
    assert found.estimate == pytest.approx(prior, rel=0.15)


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize(
    ("prior", "gap"), [(0.01, 1.5), (0.05, 1), (0.3, 0.5), (0.05, 0.25), (0.3, 0)]
)
def test_overlapping_classes_give_a_bound_and_say_what_would_settle_it(prior, gap, scenario):
    found = Ranking(prior, gap, scenario, n=6000).interval()
    assert not found.identified and found.low < prior < found.high
    assert f"at most {percentages(found.high)[0]}" in found.message
    assert percentages(found.low)[0] in found.message


def test_a_small_sample_is_enough_if_the_classes_part_cleanly():
    data = Ranking(0.2, 6, "case-control", n=400)
    found = data.interval()
    assert found.identified
    assert found.estimate == pytest.approx(data.y[~data.s].mean(), rel=0.05)


def test_the_interval_holds_the_truth_nine_times_in_ten():
    held = []
    for seed in range(30):
        prior, gap = (0.02, 0.1, 0.4)[seed % 3], 1 + seed % 5
        found = Ranking(prior, gap, SCENARIOS[seed % 2], seed=seed).interval()
        held.append(found.low <= prior <= found.high)
    assert np.mean(held) >= 0.9


def test_only_the_order_of_the_scores_matters():
    data = Ranking(0.2, 2)
    order = data.rng.permutation(len(data.s))
    again = interval_of(np.exp(data.scores[order]), data.s[order], data.design)
    assert ends(again) == pytest.approx(ends(data.interval()))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_tied_scores(scenario):
    data = Ranking(0.3, 8, scenario)
    data.scores = 1.0 * data.y
    assert data.interval().estimate == pytest.approx(0.3, abs=0.04)
    data.scores = np.zeros(len(data.y))
    assert not data.interval().identified


def test_one_labelled_row_identifies_nothing():
    s = np.arange(50) == 49
    found = interval_of(np.arange(50.0), s, Design.of(s, "case-control"))
    assert not found.identified and 0 < found.low < found.estimate < found.high < 1


def test_copies_in_a_group_count_once_and_so_does_a_weight():
    data = Ranking(0.2, 2, n=1000)
    rows, checked = np.arange(1000).repeat(3), data.checked(data.top(60))
    thrice = data.scores[rows], data.s[rows], data.design
    once = ends(data.interval(checked=checked))
    grouped = interval_of(*thrice, checked=checked[rows], groups=rows)
    assert ends(grouped) == pytest.approx(once)
    assert ends(data.interval(checked=checked, weights=np.full(1000, 3.0))) == pytest.approx(once)
    assert interval_of(*thrice, checked=checked[rows]).high < once[2]


def test_groups_of_unrelated_rows_cost_little():
    scores = np.random.default_rng(0).normal(size=4000)
    counts = Scores(scores, np.ones(4000), np.arange(4000) // 10).counts(np.array([1.0, 0.0]))
    assert 3400 < counts.sum() <= 4000 + 1e-6


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize("noise", [0, 0.5])
def test_checks_at_the_top_of_this_ranking_or_another_settle_the_prior(scenario, noise):
    misses = []
    for seed in range(5):
        data = Ranking(0.1, 2, scenario, seed=seed)
        found = data.interval(data.top(100, data.rng.normal(data.scores, noise)))
        assert found.warning is None and found.n_checked == 100
        assert found.low < 0.1 < found.high < 2.2 * found.low
        misses.append(abs(found.estimate / 0.1 - 1))
    assert np.mean(misses) < 0.15  # the share of 300 positives is itself noisy


def test_checks_expose_negatives_that_look_like_positives():
    data = Ranking(0.1, 6, lookalikes=0.2)
    assert data.interval().low > 0.15
    found = data.interval(data.top(200))
    assert found.low < 0.1 < found.high < 0.15


def test_random_checks_of_a_useless_ranking_give_the_binomial_interval():
    data = Ranking(0.3, 0, "case-control")
    rows = data.rng.choice(np.flatnonzero(~data.s), 400, replace=False)
    exact = stats.binomtest(int(data.y[rows].sum()), 400).proportion_ci()
    assert ends(data.interval(rows))[1:] == pytest.approx(exact, abs=0.03)


def test_the_labelled_rows_entries_are_not_used():
    data = Ranking(0.1, 2)
    assert data.interval(np.append(data.top(50), np.flatnonzero(data.s))) == data.interval(
        data.top(50)
    )


@pytest.mark.parametrize(
    ("choose", "complaint"),
    [
        (lambda data: np.flatnonzero(data.s), "None is of an unlabelled row"),
        (lambda data: data.top(100, -data.scores), "ranked too low"),
        (lambda data: data.top(400)[data.y[data.top(400)]], "only the hits"),
        (lambda data: data.top(100, data.rng.normal(2.0 * data.y)), "knowledge of the answer"),
    ],
)
def test_checks_that_cannot_be_used_are_left_out(choose, complaint):
    data = Ranking(0.08, 1.8)
    found = data.interval(choose(data))
    assert complaint in found.warning and found.warning in found.message
    assert found.n_checked == 0 and ends(found) == ends(data.interval())


def test_too_few_checks_and_checks_without_a_hit_identify_nothing():
    data = Ranking(0.1, 1.5)
    few = data.interval(data.top(5))
    assert "of the 5 checked rows" in few.warning and not few.identified
    none = data.interval(data.top(150)[~data.y[data.top(150)]])
    assert "Only 0 of" in none.warning and not none.identified


def test_an_unbroken_run_of_hits_is_believed():
    data = Ranking(0.3, 2.5, "case-control")
    found = data.interval(data.top(40))
    assert data.y[data.top(40)].all() and found.warning is None and found.n_checked == 40


def test_a_printed_prior_lies_inside_its_printed_interval():
    shares = np.sort(10 ** np.random.default_rng(0).uniform(-5, 0, 2000))
    printed = np.array([float(text[:-1]) for text in percentages(*shares)]) / 100
    assert (np.diff(printed) >= 0).all() and printed == pytest.approx(shares, rel=0.05)
    assert percentages(0.0052, 0.0999, 0.316, 0) == ["0.52%", "10%", "32%", "0%"]


def test_a_prior_above_the_interval_may_be_biased_labelling():
    found = PriorInterval(0.1, 0.05, 0.15, False, "")
    assert found.objection(0.15) is None and found.objection(0.151) is None
    assert "at most 15%" in found.objection(0.3) and "biased" in found.objection(0.3)
