"""RuLSIF against the densratio package, on the same grid and centres, with a known ratio."""

import numpy as np
from densratio import densratio

from benchmarks.common import report, timed
from puc_lib._common.basis import Model
from puc_lib._paper.ratio import RatioSearch
from puc_lib._paper.selection import Grid, Workspace

SEEDS = 20


def trial(alpha: float, seed: int) -> list[float]:
    """Their seconds, ours, their error and ours. N(0, I) moves by one half in each of 2 columns."""
    rng = np.random.default_rng(seed)
    source, target, fresh = rng.standard_normal((3, 700, 2))
    samples = {"source": source, "target": target + 0.5}
    widths = Workspace(samples, Grid(), seed).bandwidths
    grid = {"sigma_range": widths, "lambda_range": np.array(Grid().ridges), "kernel_num": 200}
    np.random.seed(seed)  # noqa: NPY002 - densratio draws its centres from the global generator
    theirs_time, theirs = timed(
        lambda: densratio(target + 0.5, source, method="RuLSIF", alpha=alpha, verbose=False, **grid)
    )

    def fit() -> Model:
        space = Workspace(samples, Grid(), seed)
        space.centres, space.bandwidths = np.asarray(theirs.kernel_info.centers), widths
        return RatioSearch(space, [alpha]).fit(alpha)

    ours_time, ours = timed(fit)
    plain = np.exp(0.5 * fresh.sum(axis=1) - 0.25)
    truth = plain / (1 - alpha + alpha * plain)
    estimates = theirs.compute_density_ratio(fresh), ours(fresh)
    return [theirs_time, ours_time, *(np.sqrt(np.mean((w - truth) ** 2)) for w in estimates)]


def compare(alpha: float) -> dict[str, str]:
    results = np.array([trial(alpha, seed) for seed in range(SEEDS)])
    means, gaps = results.mean(axis=0), results[:, 3] - results[:, 2]
    return {
        "α": f"{alpha:g}",
        "densratio (s)": f"{means[0]:.2f}",
        "Ours (s)": f"{means[1]:.3f}",
        "densratio's error": f"{means[2]:.3f}",
        "Our error": f"{means[3]:.3f}",
        "Difference (s.e.)": f"{gaps.mean():+.3f} ({gaps.std(ddof=1) / SEEDS**0.5:.3f})",
    }


if __name__ == "__main__":
    report("ratio", [compare(alpha) for alpha in (0, 0.5)])
