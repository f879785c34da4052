"""The README's figures are those of the records."""

import re

from bookkit import record
from puc_studies.published import published
from tests.book.pages import ROOT

README = (ROOT / "README.md").read_text("utf-8")


def table2_figures():
    theirs = published("table2")["mean"]
    code, text = record("code2"), record("table2").select(prior="km2")
    errors = 100 * code.frame.groupby("method")[["error", "error_unweighted"]].mean()
    return [
        f"{theirs[:, 'PU'].mean() - theirs[:, 'PUc'].mean():.1f}",
        f"{code.gains('PUc', 'PU')['mean'].mean():.1f}",
        f"{errors.loc['PU', 'error'] - errors.loc['PUc', 'error_unweighted']:.1f}",
        f"{-text.gains('PUc', 'PU')['mean'].mean():.1f}",
        f"{code.meta['trials']} trials",
        *(
            f"{(reading.summary()['mean'] - theirs).abs().mean():.1f}"
            for reading in (code, record("reconstructed2"))
        ),
    ]


def real_shift_figures():
    real = record("real_shifts")
    auc = real.frame.groupby("method")["auc"].mean()
    means = [f"{auc[method]:.3f}" for method in ("Auto", "booster", "average")]
    return [*means, f"{real.meta['trials']} trials"]


def prior_figures():
    runs = record("priors").select(method="roc", checks="none").frame
    miss = (runs["estimate"] - runs["truth"]).abs().groupby(runs["family"]).mean()
    unseen = runs.query("family == 'unseen'")
    return [
        f"{miss['unseen']:.3f}",
        f"{unseen['truth'].between(unseen['low'], unseen['high']).mean():.0%}",
        f"{(unseen['high'] - unseen['low']).mean():.2f}",
        f"{miss['real']:.3f}",
    ]


def test_the_readme_quotes_the_records():
    findings = README.split("## What we found")[1].split("## ")[0]
    figures = table2_figures() + real_shift_figures() + prior_figures()
    assert re.findall(r"\d+\.\d+|\d+%|\d+ trials", findings) == figures
