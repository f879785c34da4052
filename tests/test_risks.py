import subprocess
import sys

import array_api_strict as strict
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import norm

from puc_lib import risks
from tests.optional import import_torch

LOSSES = ["squared", "logistic", "sigmoid", "zero-one"]
# Equally spaced quantiles of N(0, 1), so that a sample mean is a quadrature.
Z = norm.ppf((np.arange(40_000) + 0.5) / 40_000)


def test_losses_at_known_margins():
    assert risks.squared_loss([1, 0, -1]).tolist() == [0, 0.25, 1]
    assert risks.zero_one_loss([2, 0, -2]).tolist() == [0, 0.5, 1]
    assert risks.logistic_loss([0, -800, 800]) == pytest.approx([np.log(2), 800, 0])
    assert risks.sigmoid_loss([0, -800, 800, np.log(3)]) == pytest.approx([0.5, 1, 0, 0.25])


@pytest.mark.parametrize("loss", [*LOSSES, lambda m: np.maximum(0, 1 - m)])
def test_pu_risks_equal_supervised_ones_when_u_is_the_exact_mixture(loss):
    rng = np.random.default_rng(0)
    (p, w_p), (n, w_n) = rng.normal(1, size=(2, 30)), rng.normal(size=(2, 70))
    w_p, w_n, u = w_p**2, w_n**2, np.r_[p, n]
    for pu, pn in [
        (risks.pu_risk, risks.pn_risk),
        (risks.puw_risk, risks.pnw_risk),
        (risks.puc_te_risk, risks.pnw_risk),
    ]:
        assert pu(p, u, 0.3, loss=loss) == pytest.approx(pn(p, n, 0.3, loss=loss))
    weighted = risks.puc_risk(p, u, 0.3, w_p, np.r_[w_p, w_n], loss=loss)
    assert weighted == pytest.approx(risks.pnc_risk(p, n, 0.3, w_p, w_n, loss=loss))


def test_weighted_risks_equal_the_target_error_in_closed_form():
    # N(0, 1) moves to N(0.5, 1), the class is x > 0, and the classifier cuts at 0.8.
    positives, truth = Z[Z > 0], norm.cdf(0.3) - norm.cdf(-0.5)
    w_p, w_u = np.exp(positives / 2 - 1 / 8), np.exp(Z / 2 - 1 / 8)
    g_p, g_u, options = positives - 0.8, Z - 0.8, {"loss": "zero-one"}
    assert risks.puc_risk(g_p, g_u, 0.5, w_p, w_u, **options) == pytest.approx(truth, abs=1e-3)
    at_target = risks.puc_target_risk(g_p, g_u + 0.5, 0.5, w_p, **options)
    assert at_target == pytest.approx(truth, abs=1e-3)
    assert abs(risks.pu_risk(g_p, g_u, 0.5, **options) - truth) > 0.01


@pytest.mark.parametrize("loss", LOSSES)
def test_only_the_unbiased_risk_goes_negative(loss):
    scores = np.full(10, 5.0), np.full(20, -5.0)
    assert risks.pu_risk(*scores, 0.9, loss=loss) < 0
    assert risks.pu_risk(*scores, 0.9, loss=loss, non_negative=True) >= 0


def test_calling_everything_positive_errs_on_every_negative():
    assert risks.pu_risk([1], [1, 1], 0.3, loss="zero-one") == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"positives": []}, "non-empty"),
        ({"unlabelled": [np.nan]}, "NaN"),
        ({"prior": 1.2}, "between 0 and 1"),
        ({"positive_weights": [1, 2, 3]}, "weights of the positives"),
        ({"positives": [[1, 2], [3, 4]]}, "positives"),
        ({"unlabelled_weights": [-1]}, "not negative"),
        ({"loss": "hinge"}, "loss must be"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    good = {"positives": [1, 2], "unlabelled": [0], "prior": 0.5}
    good |= {"positive_weights": [1, 1], "unlabelled_weights": [1]}
    with pytest.raises(ValueError, match=cause):
        risks.puc_risk(**good | change)


class TestRobustRisk:
    """Rows at evenly spaced quantiles make every mean an integral."""

    ranks = (np.arange(100_000) + 0.5) / 100_000
    # The source is uniform on (0, 1), the target's density is 2x, and the posterior is x^2.
    P, U, T, prior = ranks ** (1 / 3), ranks, ranks**0.5, 1 / 3

    @staticmethod
    def score(x):
        return 3 * x - 2

    def estimate(self, weight, chance, loss):
        scores = [self.score(x) for x in (self.P, self.U, self.T)]
        guesses = weight(self.P), weight(self.U), chance(self.U), chance(self.T)
        return risks.robust_risk(*scores, self.prior, *guesses, loss=loss)

    @pytest.mark.parametrize("loss", [risks.squared_loss, risks.logistic_loss, risks.zero_one_loss])
    @pytest.mark.parametrize("weight", [lambda x: 2 * x, lambda x: 1.5 - x], ids=["w", "wrong w"])
    @pytest.mark.parametrize("chance", [np.square, np.cos], ids=["eta", "wrong eta"])
    def test_its_bias_is_the_product_of_the_two_errors(self, loss, weight, chance):
        def risk_at(x):
            return 2 * x * (x**2 * loss(self.score(x)) + (1 - x**2) * loss(-self.score(x)))

        def bias_at(x):
            contrast = loss(self.score(x)) - loss(-self.score(x))
            return (weight(x) - 2 * x) * (x**2 - chance(x)) * contrast

        exact, bias = (quad(f, 0, 1, points=[2 / 3])[0] for f in (risk_at, bias_at))
        assert (abs(bias) > 0.01) == (weight(0) != 0 and chance is np.cos)
        assert self.estimate(weight, chance, loss) == pytest.approx(exact + bias, abs=1e-4)

    @pytest.mark.parametrize("chances", [1.5, -0.1, np.nan, [0.5, 0.5, 0.5]])
    def test_bad_chances_are_refused(self, chances):
        with pytest.raises(ValueError, match="target_chances"):
            risks.robust_risk([1], [1, -1], [1, -1], 0.5, 1, 1, 0.5, chances)


def every_risk(convert, loss):
    """Each risk of the same random scores, weights and chances, which ``convert`` has wrapped."""
    rng = np.random.default_rng(0)
    P, U, T = (convert(rng.normal(size=size)) for size in (5, 7, 6))
    w_P, w_U, e_U, e_T = (convert(rng.random(size)) for size in (5, 7, 7, 6))
    return [
        risks.pn_risk(P, U, 0.4, loss=loss),
        risks.pnc_risk(P, U, 0.4, w_P, w_U, loss=loss),
        risks.pnw_risk(P, U, 0.4, loss=loss),
        risks.pu_risk(P, U, 0.4, loss=loss),
        risks.puc_risk(P, U, 0.4, w_P, w_U, loss=loss),
        risks.puc_risk(P, U, 0.99, w_P + 3, w_U, loss=loss, non_negative=True),
        risks.puc_target_risk(P, T, 0.4, w_P, loss=loss),
        risks.puc_te_risk(P, T, 0.4, loss=loss),
        risks.puw_risk(P, T, 0.4, loss=loss),
        risks.robust_risk(P, U, T, 0.4, w_P, w_U, e_U, e_T, loss=loss),
    ]


@pytest.mark.parametrize("loss", LOSSES)
def test_numpy_gives_floats_and_a_column_is_a_vector(loss):
    found = every_risk(lambda values: values[:, None], loss)
    assert found == every_risk(np.asarray, loss)
    assert {type(risk) for risk in found} == {float}


@pytest.mark.parametrize("loss", LOSSES)
def test_array_api_arrays_keep_their_device(loss):
    device = strict.Device("device1")
    found = every_risk(lambda values: strict.asarray(values[:, None], device=device), loss)
    assert all(risk.device == device and risk.shape == () for risk in found)
    assert [float(risk) for risk in found] == pytest.approx(every_risk(np.asarray, loss))


def test_numpy_weights_and_priors_join_the_scores():
    scores = strict.asarray([1, -1], device=strict.Device("device1"))
    risk = risks.puc_risk(scores, scores, np.float64(0.5), np.array([1, 3]), [2, 0])
    assert risk.device == scores.device
    assert float(risk) == risks.puc_risk([1, -1], [1, -1], 0.5, [1, 3], [2, 0])


def test_importing_the_risks_does_not_import_pytorch():
    code = (
        "import sys, puc_lib.risks as r; r.pu_risk([1], [1], 0.5); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


class TestTensors:
    SLOPES = {
        "squared": lambda m: (m - 1) / 2,
        "logistic": lambda m: -expit(-m),
        "sigmoid": lambda m: -expit(m) * expit(-m),
    }

    @pytest.mark.parametrize("loss", LOSSES)
    def test_every_risk_has_numpys_value_and_a_gradient(self, loss):
        torch = import_torch()
        found = every_risk(lambda values: torch.tensor(values, requires_grad=True), loss)
        assert all(risk.requires_grad for risk in found)
        assert [risk.item() for risk in found] == pytest.approx(every_risk(np.asarray, loss))

    @pytest.mark.parametrize("loss", SLOPES)
    @pytest.mark.parametrize("is_cut_off", [False, True])
    def test_the_gradient_is_that_of_the_equation(self, loss, is_cut_off):
        torch = import_torch()
        g_P, g_U = np.array([-200, 0, 0.5, 200]), np.array([-200, -1, 0, 2, 200])
        w_P, w_U = np.array([2, 1, 3, 0.5]), np.array([5, 4, 3, 2, 6])[::-1]
        w_U = w_U / 1000 if is_cut_off else w_U
        P, U = (
            torch.tensor(g[:, None], dtype=torch.float32, requires_grad=True) for g in (g_P, g_U)
        )
        risk = risks.puc_risk(P, U, 0.4, w_P, w_U, loss=loss, non_negative=True)
        risk.backward()

        slope = self.SLOPES[loss]
        by_P, by_U = 0.4 * w_P * slope(g_P) / 4, np.zeros(5)
        if not is_cut_off:
            by_P += 0.4 * w_P * slope(-g_P) / 4
            by_U -= w_U * slope(-g_U) / 5
        assert risk.dtype == torch.float32
        assert P.grad[:, 0].tolist() == pytest.approx(by_P, rel=1e-4, abs=1e-6)
        assert U.grad[:, 0].tolist() == pytest.approx(by_U, rel=1e-4, abs=1e-6)

    def test_gradients_reach_the_weights_and_chances_too(self):
        torch = import_torch()
        values = torch.tensor(
            np.random.default_rng(0).uniform(0.1, 0.9, (7, 3)), requires_grad=True
        )

        def risk(rows):
            return risks.robust_risk(*rows[:3], 0.4, *rows[3:], loss="sigmoid")

        assert torch.autograd.gradcheck(risk, values)

    def test_a_network_that_has_diverged_is_refused(self):
        torch = import_torch()
        with pytest.raises(ValueError, match="positives"):
            risks.pu_risk(torch.tensor([np.nan]), torch.zeros(2), 0.5)
