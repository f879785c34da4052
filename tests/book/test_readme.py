"""The README's numbers are those of the records, and its picture is the chapter's."""

import base64
import re

from bookkit import record
from puc_studies.published import published
from tests.book.pages import ROOT, cells, shown

README = (ROOT / "README.md").read_text("utf-8")


def table2_figures():
    theirs = published("table2")["mean"]
    hinted, text = record("code2"), record("table2").select(prior="km2")
    return [
        f"{theirs[:, 'PU'].mean() - theirs[:, 'PUc'].mean():.1f}",
        f"{hinted.gains('PUc', 'PU')['mean'].mean():.1f}",
        f"{-text.gains('PUc', 'PU')['mean'].mean():.1f}",
    ]


def gain_of_a_line():
    lines = record("gains").select(model="line").frame
    usual = lines[lines["dataset"].str.endswith("/3/1000")]
    return f"{100 * (usual['pu'] - usual['puc']).mean():.1f}"


def real_shift_figures():
    auc = record("real_shifts").frame.groupby("method")["auc"].mean()
    return [f"{auc[method]:.3f}" for method in ("Auto", "booster")]


def prior_figures():
    runs = record("priors").select(method="roc", checks="none", family="unseen").frame
    covered = runs["truth"].between(runs["low"], runs["high"])
    worst = covered.groupby(runs["dataset"]).mean().min()
    return ["95%", f"{covered.mean():.0%}", f"{worst:.0%}"]  # the first is the interval's level


def test_the_readme_quotes_the_records():
    findings = README.split("## What we found")[1].split("## ")[0]
    figures = [*table2_figures(), gain_of_a_line(), *real_shift_figures(), *prior_figures()]
    assert re.findall(r"\d+\.\d+|\d+%", findings) == figures


def test_the_readme_shows_the_chapters_picture():
    chapter = cells(ROOT / "notebooks" / "when_weights_help.ipynb", "code")
    picture = next(data for cell in chapter for data in shown(cell) if "image/png" in data)
    is_same = (ROOT / "book" / "readme.png").read_bytes() == base64.b64decode(picture["image/png"])
    assert is_same, (
        "Build the site, and copy _build/figures/fig-weights-gains.png to book/readme.png."
    )
