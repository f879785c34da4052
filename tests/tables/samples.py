"""Small tables to vary, cut from the simulated example."""

from pathlib import Path

import pandas as pd

from puc_lib.tables._problem import Problem

EXAMPLE = Path(__file__).parents[2] / "notebooks" / "example"
LABEL = "confirmed_worn"


def frames(n_train: int = 120, n_target: int = 60) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The first rows of the example as text, with an accent and some large and negative numbers."""

    def cut(name: str, n: int) -> pd.DataFrame:
        frame = pd.read_csv(EXAMPLE / name, dtype=str, keep_default_na=False, nrows=n)
        balance = (frame["vibration_mm_s"].astype(float) - 3) * 911.3
        frame.insert(2, "balance", balance.map("{:.2f}".format))
        return frame.replace("town", "Städte Süd")

    return cut("train.csv", n_train), cut("target.csv", n_target)


def save(path: Path, content: pd.DataFrame | str | bytes) -> Path:
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False, lineterminator="\n")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def load(folder: Path, train=None, target=None, **options) -> Problem:
    """Save and read two tables, by default those of ``frames``."""
    plain = frames()
    return Problem(
        save(folder / "train.csv", plain[0] if train is None else train),
        save(folder / "target.csv", plain[1] if target is None else target),
        options.pop("label", LABEL),
        **options,
    )


def assert_same(problem: Problem, expected: Problem) -> None:
    """The estimators would be given the same numbers."""
    assert problem.y.tolist() == expected.y.tolist()
    for ours, theirs in ((problem.X, expected.X), (problem.X_scored, expected.X_scored)):
        assert ours.to_numpy().tolist() == theirs.to_numpy().tolist()
